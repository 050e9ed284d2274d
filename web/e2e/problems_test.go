package e2e

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"gavel/web/servertest"
)

// kattis is a small package in a folder.
func kattis(folder, title, input, answer string) map[string]string {
	return map[string]string{
		folder + "/problem.yaml":     "problem_format_version: 2025-09\nname: " + title + "\nlimits: {time_limit: 1}\n",
		folder + "/data/secret/1.in": input, folder + "/data/secret/1.ans": answer,
	}
}

func merged(packages ...map[string]string) map[string]string {
	files := map[string]string{}
	for _, p := range packages {
		maps.Copy(files, p)
	}
	return files
}

func TestABankImportsProblemByProblem(t *testing.T) {
	s, ada := start(t, unlimited)
	upload := func(files map[string]string) servertest.Reply {
		return s.Admin.Do(post, problems, servertest.Zip(t, files))
	}
	broken := kattis("c", "Broken", "lost input\n", "")
	delete(broken, "c/data/secret/1.ans")
	uncompiled := merged(kattis("d", "Uncompiled", "other input\n", "0\n"), map[string]string{"d/output_validator/v.c": "int main( {"})
	bank := merged(kattis("a", "First", "5 6\n", "11\n"), kattis("b", "Second", "7 8\n", "15\n"), broken, uncompiled)

	upload(bank).Want(http.StatusCreated, `"id":"a"`, `"id":"b"`, `"change":"created"`, `{"name":"c","reason":"`, "1.in", `{"name":"d","reason":"`)
	equal(t, "files", storedFiles(t, s), len(sumTests)+4)
	upload(bank).Want(http.StatusCreated, `"change":"unchanged"`)
	s.Admin.Do(post, problems+"?problem=sum", servertest.Zip(t, bank)).Want(http.StatusUnprocessableEntity, "several")
	s.Admin.Get(problems).Want(http.StatusOK, `"total":3`)
	ada.Get(problems).Want(http.StatusOK, `"total":1`)
	ada.Send("a", "python", adder).Want(http.StatusNotFound)

	s.Admin.Do(patch, problems+"/a", object{"published": true}).Want(http.StatusOK)
	before := ada.Wait(ada.Submit("a", "python", adder))
	upload(kattis("a", "First", "1 1\n", "3\n")).Want(http.StatusCreated, `"id":"a"`, `"version":2`, `"published":true`, `"change":"updated"`)
	ada.Get(submission(ada.Submit("a", "python", adder))+"?wait=60s").Want(http.StatusOK, `"verdict":"WA"`, `"version":2`)
	ada.Get(submission(before.ID)).Want(http.StatusOK, `"verdict":"AC"`, `"version":1`)

	upload(kattis("b", "Second, retitled", "7 8\n", "15\n")).Want(http.StatusCreated, `"id":"b"`, `"version":2`)
	upload(kattis("a", "Another contest's A", "9 9\n", "81\n")).Want(http.StatusCreated, `"id":"a-2"`, `"change":"created"`)
	for _, change := range []string{"created", "unchanged"} {
		upload(map[string]string{"1.in": "1 2\n", "1.out": "2\n"}).Want(http.StatusCreated, `"id":"problem"`, change)
	}
	upload(map[string]string{"1.in": "1 2\n", "1.out": "-1\n"}).Want(http.StatusCreated, `"id":"problem-2"`)

	exported := s.Admin.Get(problems + "/a/export?version=1").Want(http.StatusOK).Body
	s.Admin.Do(post, problems+"?problem=copy&publish=true", exported).Want(http.StatusCreated)
	equal(t, "verdict after a round trip", ada.Wait(ada.Submit("copy", "python", adder)).Verdict, "AC")
	s.Admin.Get(problems + "/a/export?version=9").Want(http.StatusNotFound)
}

func TestBadPackagesNameTheirCauseAndStoreNothing(t *testing.T) {
	s, _ := start(t, unlimited)
	whole := servertest.Zip(t, map[string]string{"1.in": "5", "1.out": "5"})
	for cause, body := range map[string][]byte{
		"zip":     whole[:len(whole)-30],
		"neither": []byte("hello"),
		"2.in":    servertest.Zip(t, map[string]string{"1.in": "5", "1.out": "5", "2.in": "6"}),
		"../1.in": servertest.Zip(t, map[string]string{"../1.in": "5", "1.out": "5"}),
	} {
		s.Admin.Do(post, problems, body).Want(http.StatusUnprocessableEntity, cause)
	}
	s.Admin.Do(post, problems+"?publish=maybe", whole).Want(http.StatusBadRequest, "maybe")
	s.Admin.Do(post, problems+"?problem=a/b", whole).Want(http.StatusUnprocessableEntity, "a-b")
	s.Admin.Get(problems).Want(http.StatusOK, `"total":1`)
	equal(t, "files", storedFiles(t, s), len(sumTests))
}

func TestImportAndExportWorkWithAndWithoutAServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	files := fstest.MapFS{}
	for name, content := range merged(kattis("a", "First", "5 6\n", "11\n"), kattis("b", "Second", "7 8\n", "15\n")) {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	check(t, os.CopyFS(dir, files))
	a, b := filepath.Join(dir, "a"), filepath.Join(dir, "b")
	for _, name := range []string{"1.in", "1.ans"} {
		check(t, os.Symlink(name, filepath.Join(a, "data/secret", "linked"+name)))
	}
	// The folder's path is longer than a socket's may be.
	data := filepath.Join(t.TempDir(), "a-data-folder-whose-path-goes-on-for-so-long-that-no-socket-address-could-ever-hold-all-of-it")
	s := servertest.New(t, servertest.Options{Data: data, SkipExamples: true, Config: unlimited})

	run(t, s.Command("import", a, "--publish"), 0, "created", "published")
	run(t, s.Command("export", "a", filepath.Join(dir, "offline.zip")), 0)
	s.Start()
	socket, err := os.Stat(filepath.Join(data, "gavel.sock"))
	check(t, err)
	equal(t, "the socket's mode", socket.Mode().Perm(), 0o600)
	run(t, s.Command("import", a, b, filepath.Join(dir, "absent")), 1, "unchanged a", "created   b", "skipped")
	run(t, s.Command("export", "a", filepath.Join(dir, "online.zip")), 0)
	run(t, s.Command("export", "a", filepath.Join(dir, "online.zip")), 2, "exists")
	run(t, s.Command("export", "z"), 2, `no problem "z"`)
	run(t, s.Command("import", "--json", "--problem", "copy", filepath.Join(dir, "online.zip")), 0, `"id":"copy"`)

	check(t, os.RemoveAll(dir))
	admin := s.WithPassword("admin", servertest.AdminPassword)
	done := admin.Wait(admin.Submit("a", "python", adder))
	equal(t, "verdict once the package is gone", done.Verdict, "AC")
	equal(t, "tests", len(done.Tests), 2)
	s.Kill()
	run(t, s.Command("export", "copy"), 0, ".zip")
}
