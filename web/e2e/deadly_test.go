package e2e

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"gavel/store"
	"gavel/store/disk"
	"gavel/web/judge0"
	"gavel/web/servertest"
)

// Each kind of work that a start takes up again is counted in a crash, and given up after too many.
func TestNoStoredWorkKeepsKillingTheServer(t *testing.T) {
	s, _ := start(t, unlimited)
	r := newRound(t, s, nil)
	const sleeper = "import time; a, b = map(int, input().split()); time.sleep(a * (a == 999)); print(a + b)"
	r.try(r.red, sleeper)
	s.AddProblem("sum", map[string]string{
		"problem.yaml":     "problem_format_version: 2025-09\nname: Sum\nlimits: {time_limit: 30}\n",
		"data/secret/1.in": "999 1\n", "data/secret/1.ans": "1000\n",
	})
	pause(s, true)
	r.jury.Do(post, r.path+"/rejudges", object{}).Want(http.StatusAccepted)
	folders := servertest.Zip(t, map[string]string{"ann/sum.py": sleeper, "ben/sum.py": adder})
	s.Admin.Do(post, "/api/v1/collections?problems=sum&io=standard", folders).Want(http.StatusAccepted)
	var run struct{ Token string }
	s.Admin.Do(post, judge0.Prefix+"/submissions", object{"language_id": 71, "source_code": "pass"}).Want(http.StatusCreated).Decode(&run)

	begun := []string{"submission 1 in rejudge 1", "sum by contestant 1 (ann) of collection 1"}
	for _, work := range begun {
		servertest.Eventually(t, work+" is counted", func() bool {
			database, _ := os.ReadFile(filepath.Join(s.Data, disk.Database))
			return bytes.Contains(database, []byte(work))
		})
	}
	s.NewUser("later", "student") // its commit follows theirs
	s.Kill()
	st, err := store.Open(s.Data)
	check(t, err)
	for _, work := range begun {
		deaths, err := st.Deaths(work)
		check(t, err)
		equal(t, "deaths of "+work, deaths, 1)
	}
	for _, work := range append(begun, "Judge0 run "+run.Token) {
		check(t, st.SetDeaths(work, 4))
	}
	check(t, st.Close())

	s.Start()
	pause(s, false)
	awaitText(t, r.jury, r.path+"/rejudges/1", `"done":1,"failed":1`)
	awaitText(t, s.Admin, judge0.Prefix+"/submissions/"+run.Token, "Internal Error")
	awaitText(t, s.Admin, "/api/v1/collections/1", `"done":2`)
	s.Admin.Get("/api/v1/collections/1").Want(http.StatusOK, `"verdict":"JE"`, "died again and again", `"verdict":"AC"`)
}
