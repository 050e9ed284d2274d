package browser

import (
	"net/http"
	"strings"
	"testing"

	"gavel/web/servertest"
)

func TestCollectedFoldersOutliveAKill(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{SkipExamples: true})
	s.AddProblem("sum", map[string]string{"1.in": "1 2\n", "1.out": "3\n"})
	round := servertest.Zip(t, map[string]string{
		"day/<b>ann/sum/sum.sh": "read a b < sum.in; echo $((a + b)) > sum.out",
		"day/bo/sum.sh":         "read a b; echo $((a + b))",
		"day/cy/Sum.sh":         "true",
		"day/dee.zip":           "",
	})
	s.Admin.Do(http.MethodPost, "/api/v1/collections?problems=sun", round).Want(http.StatusUnprocessableEntity, "sun")
	s.Admin.Do(http.MethodPost, "/api/v1/collections?problems=sum", []byte("Rar!")).Want(http.StatusUnprocessableEntity)
	pauseJudging(s, true)
	s.Admin.Do(http.MethodPost, "/api/v1/collections?problems=sum&name=Day", round).Want(http.StatusAccepted)
	s.Admin.Get("/collections/1/results/csv").Want(http.StatusConflict)
	s.Kill()
	s.Start()
	pauseJudging(s, false)
	servertest.Eventually(t, "all are judged", func() bool { return strings.Contains(string(s.Admin.Get("/collections/1").Body), "3 of 3") })
	s.Admin.Get("/collections/1").Want(http.StatusOK, "&lt;b&gt;ann", "Missing file I/O", "Wrong letter case", "day/dee.zip")
	s.Admin.Get("/collections/1/results/csv").Want(http.StatusOK, "1,<b>ann,100,100,", "2,cy,0,0,wrong letter case: Sum.sh")
	s.NewUser("other", "teacher").Get("/collections/1").Want(http.StatusNotFound)
	s.Admin.Do(http.MethodPost, "/collections/1/remove", nil)
	s.Admin.Get("/collections/1").Want(http.StatusNotFound)
}
