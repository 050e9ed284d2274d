package e2e

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gavel/store/disk"
	"gavel/web/servertest"
)

// storedPath is where a server keeps the file with that content.
func storedPath(s *servertest.Server, content string) string {
	return filepath.Join(s.Data, disk.HashPath(fmt.Sprintf("%x", sha256.Sum256([]byte(content)))))
}

func overwrite(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.Chmod(path, 0o600))
	check(t, os.WriteFile(path, []byte(content), 0o600))
}

func TestADamagedTestFileIsNeverAVerdict(t *testing.T) {
	s, ada := start(t, unlimited)
	verdict := func() string { return string(ada.Wait(ada.Submit("sum", "python", adder)).Verdict) }
	equal(t, "at first", verdict(), "AC")

	overwrite(t, storedPath(s, "42\n"), "43\n")
	equal(t, "with an altered answer", verdict(), "JE")
	s.Admin.Get(submission(2)).Want(http.StatusOK, "2.out", "missing or altered")
	awaitText(t, s.Admin, "/api/v1/admission", "run gavel check")
	run(t, s.Command("check"), 1, "problem sum: 2.out is missing or altered", "Import its package again")
	s.Admin.Get(problems+"/sum/export").Want(http.StatusInternalServerError, "damaged")
	file := filepath.Join(t.TempDir(), "backup")
	run(t, s.Command("backup", file), 2, "was written", "lacks 1")
	run(t, s.Command("restore", "--data", t.TempDir(), file), 2, "nothing was restored", "--partial")
	run(t, s.Command("restore", "--data", t.TempDir(), "--partial", file), 0, "lacked 1")

	s.AddProblem("sum", sumTests)
	equal(t, "after the package came again", verdict(), "AC")
	servertest.Eventually(t, "the alert ends", func() bool { return !strings.Contains(string(s.Admin.Get("/api/v1/admission").Body), "gavel check") })

	backUpNow(t, s)
	overwrite(t, storedPath(s, "42\n"), "43\n")
	check(t, os.RemoveAll(filepath.Dir(storedPath(s, "1 2\n"))))
	equal(t, "with a backup at hand", verdict(), "AC")
	check(t, os.Remove(storedPath(s, "3\n")))
	run(t, s.Command("check"), 0, "replaced from a backup: 1", "sound")
}

func TestAFileThatChangesDuringJudgingVoidsTheResult(t *testing.T) {
	s, ada := start(t, unlimited+"judge.slots = 1\n")
	backUpNow(t, s)
	id := ada.Submit("sum", "python", sleeper)
	ada.Get(submission(id) + "?wait=30s&seen=1")
	overwrite(t, storedPath(s, "42\n"), "43\n")
	equal(t, "verdict", ada.Wait(id).Verdict, "AC")
}

func TestADamagedDatabaseIsNamedAndRestored(t *testing.T) {
	s, ada := start(t, unlimited)
	pause(s, true)
	id := ada.Submit("sum", "python", adder)
	backUpNow(t, s)
	s.Stop()
	path := filepath.Join(s.Data, disk.Database)
	sound, err := os.ReadFile(path)
	check(t, err)

	for _, content := range [][]byte{{}, sound[:5000], sound[:3*os.Getpagesize()], bytes.Repeat([]byte("garbage "), 9000), append(sound[:8192:8192], make([]byte, len(sound))...)} {
		check(t, os.WriteFile(path, content, 0o600))
		run(t, s.Command("serve", "--listen", "127.0.0.1:0"), 2, "damaged", "gavel restore")
		run(t, s.Command("check"), 1, "damaged")
	}

	// A time limit of 1 s turns into 1 ns, and no page looks amiss.
	altered := regexp.MustCompile(`("limits":\{"time":1)000000000([^}]*\},"tests")`).ReplaceAll(sound, []byte("${1}         ${2}"))
	if bytes.Equal(altered, sound) {
		t.Fatal("the database no longer holds that text")
	}
	check(t, os.WriteFile(path, altered, 0o600))
	s.Start()
	awaitText(t, ada, submissions, `"verdict":"JE"`)
	awaitText(t, s.Admin, "/api/v1/admission", "checksum")
	run(t, s.Command("check"), 1, "versions", "checksum")
	run(t, s.Command("backup", filepath.Join(t.TempDir(), "backup")), 2, "no backup was written", "damaged")
	backUpNow(t, s)
	equal(t, "backups", schedules(s).Schedules[0].Kept, 1)
	s.Stop()

	run(t, s.Command("restore", "--force", filepath.Join(s.Data, "backups")), 0, "The earlier data is in")
	s.Start()
	equal(t, "verdict", ada.Wait(id).Verdict, "AC")
}

// A power cut keeps only what was synced, so the order of the system calls is the evidence.
func TestAFileIsSyncedBeforeItsRecord(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	trace, pack := filepath.Join(dir, "trace"), filepath.Join(dir, "sum.zip")
	check(t, os.WriteFile(pack, servertest.Zip(t, map[string]string{"1.in": "5\n", "1.out": "5\n"}), 0o600))
	s := servertest.New(t, servertest.Options{Wrap: []string{"strace", "-fqqy", "-e", "trace=fsync,fdatasync,linkat,pwrite64", "-s", "0", "-o", trace}})
	run(t, s.Command("import", pack), 0)
	calls, err := os.ReadFile(trace)
	check(t, err)
	stored := regexp.QuoteMeta(storedPath(s, "5\n"))
	order := regexp.MustCompile(`(?s)fsync\(\d+<[^>]*/scratch/.*?linkat\([^\n]*` + stored + `(.*?)pwrite64\(\d+<[^>]*gavel\.db>.*?fdatasync\(\d+<[^>]*gavel\.db>`)
	between := order.FindSubmatch(calls)
	if between == nil {
		t.Fatalf("want the file's sync, its link, and then the commit, in\n%s", calls)
	}
	for _, folder := range []string{filepath.Dir(storedPath(s, "5\n")), filepath.Join(s.Data, disk.Files)} {
		if !bytes.Contains(between[1], []byte("<"+folder+">")) {
			t.Errorf("%s was not synced between the link and the commit:\n%s", folder, between[1])
		}
	}
}

func TestBackupsLeaveRoomOnAFullDisk(t *testing.T) {
	s := startOnASmallDisk(t)
	backUpNow(t, s)
	s.Admin.Get("/api/v1/backups").Want(http.StatusOK, "too little room")
	equal(t, "verdict", s.Admin.Wait(s.Admin.Submit("sum", "python", adder)).Verdict, "AC")

	// With no byte left, the data can still be checked and taken out.
	inside := fmt.Sprintf("/proc/%d/root%s", s.PID(), s.Data)
	if os.WriteFile(inside+"/filler", make([]byte, 8<<20), 0o600) == nil {
		t.Fatal("the disk is not full")
	}
	outside := servertest.New(t, servertest.Options{Data: inside})
	run(t, outside.Command("check"), 0, "sound")
	run(t, outside.Command("backup", filepath.Join(t.TempDir(), "backup")), 0, "Saved and verified")
	run(t, outside.Command("backup", inside+"/backup"), 2, "no backup was written", "no space left")
}
