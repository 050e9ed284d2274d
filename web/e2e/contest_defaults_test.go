package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gavel/web/servertest"
)

func importContest(t *testing.T, s *servertest.Server, more string) servertest.Reply {
	t.Helper()
	return s.Admin.Do(post, contestsPath+"/import", servertest.Zip(t, map[string]string{"contest.yaml": "name: Final\nduration: 1:00:00\n" + more}))
}

func TestLockdownIsOnUnlessTurnedOff(t *testing.T) {
	s, _ := start(t, unlimited)
	session := strings.Join(cookiesOf(signIn(s, "admin", servertest.AdminPassword, "")), "; ")
	ticked := func(path string) bool {
		return s.Anonymous().Get(path, "Cookie", session).Want(http.StatusOK).Has(`name="lockdown" checked`)
	}
	s.Admin.Do(post, contestsPath, object{"name": "A", "length": "1h"}).Want(http.StatusCreated)
	importContest(t, s, "").Want(http.StatusCreated)
	s.Admin.Do(post, contestsPath, object{"name": "B", "length": "1h", "lockdown": false}).Want(http.StatusCreated)
	importContest(t, s, "lockdown: false").Want(http.StatusCreated)
	equal(t, "on the form for a new contest", ticked("/contests/new"), true)
	for i, want := range []bool{true, true, false, false} {
		s.Admin.Get(fmt.Sprint(contestsPath, "/", i+1)).Want(http.StatusOK, fmt.Sprint(`"lockdown":`, want))
		equal(t, fmt.Sprint("on the form of contest ", i+1), ticked(fmt.Sprint("/contests/", i+1, "/settings")), want)
	}
}

func TestAMistypedProblemLeavesTheListWhole(t *testing.T) {
	s, _ := start(t, unlimited)
	importContest(t, s, "problems: [{id: smu}]").Want(http.StatusUnprocessableEntity, "smu")
	s.Admin.Get(problems).Want(http.StatusOK, `"id":"sum"`)
}
