package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gavel/web/servertest"
	"gavel/web/service"
)

// documents reads paths of the API. Those that are JSON are decoded, less what differs between two starts of a server.
func documents(c *servertest.Client, paths []string) map[string]any {
	all := map[string]any{}
	for _, path := range paths {
		reply := c.Get(path, "Cache-Control", "no-cache").Want(http.StatusOK)
		if all[path] = string(reply.Body); strings.Contains(reply.Header.Get("Content-Type"), "json") {
			var document object
			reply.Decode(&document)
			if strings.HasSuffix(path, "/standings") || strings.HasSuffix(path, "/gradebook") {
				delete(document, "version")
			}
			all[path] = document
		}
	}
	return all
}

// serve starts a server on a prepared data folder, and calls it with a token from there.
func serve(t *testing.T, data, authorization string) *servertest.Server {
	t.Helper()
	s := servertest.New(t, servertest.Options{Data: data, Config: unlimited, SkipExamples: true})
	s.Start()
	s.Admin = s.Anonymous()
	s.Admin.Authorization = authorization
	return s
}

func ownerOnly(t *testing.T, root string) {
	t.Helper()
	check(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestARestoredBackupServesTheSame(t *testing.T) {
	f := furnish(t)
	want := documents(f.Admin, f.paths)
	dir := t.TempDir()
	file, data := filepath.Join(dir, "gavel.zip"), filepath.Join(dir, "restored")
	run(t, f.Command("backup", file), 0, "Saved and verified")
	run(t, f.Command("backup", file), 2, "--force")
	run(t, f.Command("backup", dir), 2, "name the file")
	run(t, f.Command("backup", "--data", dir, filepath.Join(dir, "other.zip")), 2, "not gavel's data folder")
	run(t, f.Command("check", file), 0, "The backup is sound")
	ownerOnly(t, file)
	run(t, f.Command("restore", file), 2, "Stop its server")
	run(t, f.Command("restore", "--data", data, servertest.Binary(t)), 2, "not a gavel backup")
	run(t, f.Command("restore", "--data", data, file), 0, "Restored")
	run(t, f.Command("restore", "--data", data, file), 2, "already holds data", "--force")
	f.Stop()
	run(t, f.Command("backup", "--force", file), 0, "Saved and verified")

	// Reclaiming changes nothing that is served either.
	run(t, f.Command("reclaim", "--data", data), 0, "Removed 0 files")
	s := serve(t, data, f.Admin.Authorization)
	got := documents(s.Admin, f.paths)
	for _, path := range f.paths {
		if !strings.Contains(path, "/audit") && !reflect.DeepEqual(got[path], want[path]) {
			t.Errorf("%s is now\n%v\nand was\n%v", path, got[path], want[path])
		}
	}
	equal(t, "the verdict of what was waiting", s.Admin.Wait(f.waiting).Verdict, "AC")
	again := s.Admin.TokenFor("bob").Send("sum", "python", adder, "Idempotency-Key", "kept")
	equal(t, "a repeat of that submission", again.Want(http.StatusAccepted).Submission().ID, f.waiting)
	run(t, s.Command("check"), 0, "The data is sound")
}

func schedules(s *servertest.Server) (found service.Backups) {
	s.Admin.Get("/api/v1/backups").Want(http.StatusOK).Decode(&found)
	return found
}

// backUpNow returns once the daily backup has ended.
func backUpNow(t *testing.T, s *servertest.Server) {
	t.Helper()
	s.Admin.Do(post, "/api/v1/backups", nil).Want(http.StatusAccepted, `"running":true`)
	servertest.Eventually(t, "the backup ends", func() bool { return !schedules(s).Schedules[0].Running })
}

func TestAnotherMachineCarriesOnFromTheSecondDisk(t *testing.T) {
	usb := filepath.Join(t.TempDir(), "usb")
	s, _ := start(t, unlimited+fmt.Sprintf("backup.contest_folder = %q\nbackup.contest_every = '100ms'\n", usb))
	s.Admin.Get("/admin/backups").Want(http.StatusOK, "None yet", filepath.Join(s.Data, "backups"), usb)
	r := newRound(t, s, nil)
	awaitText(t, s.Admin, "/api/v1/admission", "mount its disk")
	s.Admin.Get("/admin/backups").Want(http.StatusOK, "Failed")
	check(t, os.Mkdir(usb, 0o700))
	servertest.Eventually(t, "the alert ends", func() bool { return !strings.Contains(string(s.Admin.Get("/api/v1/admission").Body), "backups") })

	r.try(r.red, adder)
	pause(s, true)
	r.send(r.blue, adder).Want(http.StatusAccepted)
	sent := time.Now()
	servertest.Eventually(t, "a later backup is taken", func() bool { return schedules(s).Schedules[1].Last.After(sent) })
	s.Kill()

	data := t.TempDir()
	run(t, s.Command("restore", "--data", data, usb), 0, "Restored")
	spare := serve(t, data, s.Admin.Authorization)
	r.jury, r.red = spare.Admin, spare.Anonymous()
	r.settle()
	r.want(r.jury, "1 blue +1", "1 red +1")
	ownerOnly(t, usb)
}

func TestDailyBackupsAreTakenAndThinned(t *testing.T) {
	s, _ := start(t, "backup.every = '100ms'\nbackup.keep = 2\nbackup.keep_weeks = 1\n")
	servertest.Eventually(t, "four backups are taken", func() bool { return strings.Count(s.Log(), "took a backup") >= 4 })
	servertest.Eventually(t, "two are kept", func() bool { return schedules(s).Schedules[0].Kept == 2 })
	s.Stop()
	run(t, s.Command("check", filepath.Join(s.Data, "backups")), 0, "The backup is sound")
	ownerOnly(t, filepath.Join(s.Data, "backups"))
}

func TestSpaceIsReclaimed(t *testing.T) {
	s, ada := start(t, unlimited)
	id := ada.Wait(ada.Submit("sum", "python", adder)).ID
	s.AddProblem("sum", map[string]string{"1.in": "1 2\n", "1.out": "3\n"})
	s.AddProblem("spare", map[string]string{"problem.yaml": "name: A\n", "problem_statement/problem.en.md": "First words", ".timelimit": "1", "data/secret/1.in": "7\n", "data/secret/1.ans": "8\n"})
	s.Admin.Get("/problems/spare").Want(http.StatusOK, "First words")
	s.Admin.Do(remove, problems+"/spare", nil).Want(http.StatusConflict, "Hide")
	for _, problem := range []string{"sum", "spare"} {
		s.Admin.Do(patch, problems+"/"+problem, object{"published": false}).Want(http.StatusOK)
	}
	s.Admin.Do(remove, problems+"/sum", nil).Want(http.StatusConflict, "has submissions")
	s.Admin.Do(remove, problems+"/spare", nil).Want(http.StatusNoContent)
	s.Admin.Get(problems + "/spare").Want(http.StatusNotFound)

	run(t, s.Command("reclaim", "--dry-run"), 0, "would remove 5 files")
	s.Admin.Get(problems + "/sum/export?version=1").Want(http.StatusOK)
	run(t, s.Command("reclaim"), 0, "Removed 5 files")
	equal(t, "files left", storedFiles(t, s), 2)
	s.Admin.Get(problems+"/sum/export?version=1").Want(http.StatusConflict, "reclaim")
	s.Admin.Get(submission(id)).Want(http.StatusOK, `"verdict":"AC"`, `"version":1`)
	equal(t, "verdict", s.Admin.Wait(s.Admin.Submit("sum", "python", adder)).Verdict, "AC")
	run(t, s.Command("check"), 0, "2 submissions and 2 files")
	s.AddProblem("spare", map[string]string{"problem.yaml": "name: A\n", "problem_statement/problem.en.md": "Other words", ".timelimit": "1", "data/secret/1.in": "7\n", "data/secret/1.ans": "8\n"})
	s.Admin.Get("/problems/spare").Want(http.StatusOK, "Other words")
}

var record = flag.String("record", "", "write a sample of the current format to this folder of store/testdata, such as format-2")

// sample lies beside a sample data folder, and says what a server showed of it.
type sample struct {
	Authorization string         `json:"authorization"`
	Waiting       uint64         `json:"waiting"`
	Documents     map[string]any `json:"documents"`
}

const samples = "../../store/testdata"

func recordSample(t *testing.T) {
	f := furnish(t)
	text, err := json.MarshalIndent(sample{f.Admin.Authorization, f.waiting, documents(f.Admin, f.paths)}, "", " ")
	check(t, err)
	f.Stop()
	file, dir := filepath.Join(t.TempDir(), "backup"), filepath.Join(samples, *record)
	run(t, f.Command("backup", file), 0)
	dir, err = filepath.Abs(dir)
	check(t, err)
	run(t, f.Command("restore", "--data", dir, file), 0)
	check(t, os.WriteFile(dir+".json", append(text, '\n'), 0o600))
}

// TestEveryFormatOpensWhole serves each sample folder, which is never changed once its format is released.
func TestEveryFormatOpensWhole(t *testing.T) {
	if *record != "" {
		recordSample(t)
		return
	}
	t.Parallel()
	found, err := filepath.Glob(samples + "/format-*.json")
	if err != nil || len(found) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for _, path := range found {
		var want sample
		text, err := os.ReadFile(path)
		check(t, err)
		check(t, json.Unmarshal(text, &want))
		data := t.TempDir()
		check(t, os.CopyFS(data, os.DirFS(strings.TrimSuffix(path, ".json"))))
		s := serve(t, data, want.Authorization)
		for path, document := range documents(s.Admin, slices.Collect(maps.Keys(want.Documents))) {
			for _, loss := range lostFrom(want.Documents[path], document, path) {
				t.Error(loss)
			}
		}
		equal(t, "the verdict of what was waiting", s.Admin.Wait(want.Waiting).Verdict, "AC")
		s.WithPassword("ada", "ada's password").Get("/api/v1/me").Want(http.StatusOK)
		run(t, s.Command("check"), 0, "The data is sound")
	}
}

// lostFrom lists where a JSON document no longer says what it did. It may have gained fields.
func lostFrom(was, is any, at string) (losses []string) {
	switch was := was.(type) {
	case object:
		is, _ := is.(object)
		for name, value := range was {
			if name != "languages" { // those are the machine's
				losses = append(losses, lostFrom(value, is[name], at+" "+name)...)
			}
		}
		return losses
	case []any:
		if is, _ := is.([]any); len(is) == len(was) {
			for i := range was {
				losses = append(losses, lostFrom(was[i], is[i], fmt.Sprint(at, " ", i))...)
			}
			return losses
		}
	default:
		if was == is {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %v, and is %v", at, was, is)}
}
