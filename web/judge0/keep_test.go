package judge0_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"gavel/web/servertest"
)

func TestRunsOutliveACrashAndThenExpire(t *testing.T) {
	t.Parallel()
	robot := start(t, "")
	s := robot.server
	done := robot.await(robot.queue(program(bash, "echo $RANDOM$RANDOM"))...)[0]
	robot.pause()
	tokens := append(robot.queue(distinct(2)...), done["token"].(string))
	s.Kill()
	files := func(pattern string) []string {
		found, _ := filepath.Glob(filepath.Join(s.Data, "runs", pattern))
		return found
	}
	// A loss of power can leave a file's name without its content.
	if err := os.Truncate(files("*" + tokens[0] + "*")[0], 0); err != nil {
		t.Fatal(err)
	}
	s.Start()
	for i, result := range robot.await(tokens[1:]...) {
		holds(t, "after the crash", result, []object{{"stdout": "1\n"}, done}[i])
	}
	robot.get(submissions+"/"+tokens[0]).Want(http.StatusOK, "Internal Error", "Submit it again")

	s.Stop()
	s.Configure("judge0.keep = '1s'")
	s.Start()
	robot.queue(distinct(1)...)
	servertest.Eventually(t, "all runs have expired", func() bool { return len(files("*")) == 0 })
	robot.get(submissions + "/" + tokens[2]).Want(http.StatusNotFound)
}

func TestCallbacks(t *testing.T) {
	t.Parallel()
	var strays, tries atomic.Int32
	unlisted := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	defer unlisted.Close()
	calls := make(chan string, 10)
	listed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/away":
			http.Redirect(w, r, unlisted.URL, http.StatusTemporaryRedirect)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/here", http.StatusTemporaryRedirect)
		case tries.Add(1) == 1:
			panic(http.ErrAbortHandler)
		default:
			body, _ := io.ReadAll(r.Body)
			calls <- strings.Join([]string{r.Method, r.URL.Path, r.Header.Get("Content-Type"), steady(string(body))}, " ")
		}
	}))
	defer listed.Close()
	host := listed.Listener.Addr().String()
	robot := start(t, "judge0.callback_hosts = ['"+host+"', '127.0.0.1']")
	calling := func(address string) object { return program(bash, "echo hi", object{"callback_url": address}) }

	for _, address := range []string{unlisted.URL, "http://" + host + "@" + unlisted.Listener.Addr().String(), "ftp://" + host, host} {
		robot.post(submissions, calling(address)).Want(http.StatusUnprocessableEntity, `{"callback_url":[`)
	}
	robot.queue(calling(listed.URL+"/away"), calling(listed.URL+"/moved"))
	servertest.Eventually(t, "one callback is made and one stopped", func() bool {
		return len(calls) > 0 && strings.Contains(robot.server.Log(), "redirect was not followed")
	})
	const want = `PUT /here application/json {"stdout":"aGkK\n","time":"?","memory":?,"stderr":null,"token":"?","compile_output":null,"message":null,"status":{"id":3,"description":"Accepted"}}`
	if got := <-calls; got != want || len(calls) > 0 || strays.Load() > 0 {
		t.Errorf("got %s, %d more, and %d at the unlisted host", got, len(calls), strays.Load())
	}
}
