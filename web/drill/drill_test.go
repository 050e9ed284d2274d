package drill

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gavel/admit"
	"gavel/systemd/version"
	"gavel/web/drill/envelope"
	"gavel/web/drill/scratch"
	"gavel/web/servertest"
)

// smallScript is a storm that any machine gets through, however busy.
var smallScript = script{
	readers: 32, maxPending: 1,
	protected: timeline{alone: second / 2, storm: 4500 * millisecond, join: second, recovery: 2 * time.Minute},
	overload: admit.Thresholds{
		TurnWait: 200 * millisecond, EnterAfter: tickEvery, ExitAfter: tickEvery, StageEvery: tickEvery,
		CPUDelay: time.Minute, CommitLatency: time.Minute,
	},
}

func TestThePromisesThatNeedNoTiming(t *testing.T) {
	t.Parallel()
	redis, err := exec.LookPath("redis-server")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	d := &run{script: smallScript, Options: Options{Options: scratch.Options{Binary: servertest.Binary(t), Folder: folder, Redis: redis}, Progress: t.Output()}}
	d.envelope.Healthy.RequestsPerSecond = 300
	recommend(&d.envelope)
	if err := d.onStage(t.Context(), redis, d.overload); err != nil {
		t.Fatal(err)
	}
	e := &d.protected
	for _, f := range []Finding{keptSubmissions(e), keptAttempts(e), keptRejudge(e)} {
		if t.Log(f); !f.Held {
			t.Fail()
		}
	}
	// The age that a reply states also has the time that it took to make.
	if p := e.probes; p.stale == 0 || p.unmarked > 0 || p.stalest >= 5*second {
		t.Error(keptMarks(e))
	}
	if e.audit.changed > 0 {
		t.Error(keptVerdicts(e))
	}

	bound := 41 * ((e.record[0].Slots + 1) / 2) * smallScript.maxPending // for each of the cast's authors
	if backlog := most(e.record, unjudged); backlog > bound || sum(e.record, refused) == 0 {
		t.Errorf("the backlog reached %d with its bound of %d, after %d refusals", backlog, bound, sum(e.record, refused))
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

func gavel(t *testing.T, s *servertest.Server, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, complaint bytes.Buffer
	command := s.Command(args...)
	command.Stdout, command.Stderr = &out, &complaint
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), complaint.String(), command.ProcessState.ExitCode()
}

func TestARehearsalUsesThePackagesOwnSolutions(t *testing.T) {
	t.Parallel()
	bank := t.TempDir()
	for _, name := range []string{"maze", "guess"} {
		if err := os.CopyFS(filepath.Join(bank, name), os.DirFS("../../assets/examples/"+name)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(bank, "maze/submissions/accepted/broken.c"), []byte("int main("), 0o600); err != nil {
		t.Fatal(err)
	}
	live := servertest.New(t, servertest.Options{})
	stdout, stderr, status := gavel(t, live, "drill", "--short", "--json", "--teams", "60", "--problems", bank, "--scratch", t.TempDir())
	var r Rehearsal
	if err := json.Unmarshal([]byte(stdout), &r); err != nil || status != 0 {
		t.Fatal(status, err, stderr)
	}
	if r.Problems != 2 || r.Solutions != 4 || r.Played.Submissions != 5 || r.WaitSeconds <= 0 || len(r.Notes) != 1 || !strings.Contains(r.Notes[0], "broken.c: it gets CE") {
		t.Errorf("got %+v", r)
	}
	if _, err := os.Stat(live.Data); err == nil {
		t.Error("the configured data folder was made")
	}
}

func TestMistakesAreToldAtOnce(t *testing.T) {
	t.Parallel()
	s, empty := servertest.New(t, servertest.Options{}), t.TempDir()
	for want, args := range map[string][]string{
		"--problems":                {"drill", "--teams", "3"},
		"from 1 to 5000 teams":      {"drill", "--teams", "0", "--problems", empty},
		"find the problems":         {"drill", "--teams", "3", "--problems", empty + "/none"},
		"can't be used together":    {"drill", "--save", "--teams", "3", "--problems", empty},
		"cannot write to " + empty:  {"drill", "--report", empty + "/none/report.html"},
		"make a scratch folder":     {"drill", "--scratch", empty + "/none"},
		"needs a new data folder: ": {scratch.Command, "--data", empty},
	} {
		if _, stderr, status := gavel(t, s, args...); status != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%v: status %d, %s", args, status, stderr)
		}
	}
}

func TestTheAdminPageSaysWhenTheEnvelopeIsOutOfDate(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{SkipExamples: true, Config: "judge.slots = 3\n"})
	shows := func(wanted string, outdated bool) {
		t.Helper()
		page := string(s.Admin.Get("/admin/load").Want(http.StatusOK).Body)
		if !strings.Contains(page, wanted) || strings.Contains(page, "out of date") != outdated {
			t.Errorf("want %q, out of date: %t, in %s", wanted, outdated, page)
		}
	}
	shows("This has not been measured", false)
	for wanted, change := range map[string]func(*envelope.Envelope){
		"requests = 1234":       func(e *envelope.Envelope) { e.Machine.MemoryMB += 10 },
		"version has changed":   func(e *envelope.Envelope) { e.Version = "0.0.1" },
		"processor has changed": func(e *envelope.Envelope) { e.Machine.Processor = "6502" },
		"cores has changed":     func(e *envelope.Envelope) { e.Machine.Cores++ },
		"memory has changed":    func(e *envelope.Envelope) { e.Machine.MemoryMB *= 2 },
		"slots has changed":     func(e *envelope.Envelope) { e.Machine.Slots-- },
	} {
		e := envelope.Envelope{Version: version.String(), Machine: envelope.ThisMachine(3), Requests: 1234}
		change(&e)
		if err := e.Save(s.Data); err != nil {
			t.Fatal(err)
		}
		shows(wanted, strings.HasSuffix(wanted, "changed"))
	}
	if err := os.WriteFile(filepath.Join(s.Data, "envelope.json"), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	shows("cannot be read", true)
}
