package e2e

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"sync"
	"testing"

	"gavel/web/servertest"
)

func TestVerdictsAndLists(t *testing.T) {
	s, ada := start(t, unlimited)
	accepted := ada.Send("sum", "c", `#include <stdio.h>
int main(void) { int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + b); }`).Want(http.StatusAccepted, `"status":"queued"`)
	right := ada.Wait(accepted.Submission().ID)
	equal(t, "location", accepted.Header.Get("Location"), submission(right.ID))
	equal(t, "result", fmt.Sprint(right.Verdict, right.Version, len(right.Tests)), "AC1 2")

	wrong := ada.Wait(ada.Submit("sum", "python", "print(3)"))
	equal(t, "verdict", wrong.Verdict, "WA")
	equal(t, "a hidden test's detail", wrong.Tests[1].Detail, "")
	equal(t, "the detail for an admin", strings.Contains(s.Admin.Wait(wrong.ID).Tests[1].Detail, "42"), true)
	ada.Get(submission(ada.Submit("sum", "c", "int main( {"))+"?wait=60").Want(http.StatusOK, `"verdict":"CE"`, `"tests":[]`, "error")

	equal(t, "filtered", listed(ada, "?problem=sum&verdict=wa")[0].ID, wrong.ID)
	ada.Get(submissions+"?limit=2").Want(http.StatusOK, `"next":2`)
	equal(t, "last page", len(listed(s.Admin, "?user=ada&before=2")), 1)
	ada.Get(problems).Want(http.StatusOK, `"solved":true`)
}

func TestSourcesAreKeptByteForByte(t *testing.T) {
	s, ada := start(t, unlimited)
	gbk := "// \xc4\xe3\xba\xc3\x95\\\r\n#include <stdio.h>\r\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b); }\r\n"
	var form bytes.Buffer
	parts := multipart.NewWriter(&form)
	file, err := parts.CreateFormFile("source", "a.c")
	check(t, err)
	_, err = io.WriteString(file, gbk)
	check(t, errors.Join(err, parts.WriteField("problem", "sum"), parts.Close()))
	for _, reply := range []servertest.Reply{
		ada.Do(post, submissions, object{"problem": "sum", "language": "c", "source_base64": []byte(gbk)}),
		ada.Do(post, submissions, &form, "Content-Type", parts.FormDataContentType()),
	} {
		done := ada.Wait(reply.Want(http.StatusAccepted).Submission().ID)
		equal(t, "result", fmt.Sprint(done.Verdict, " ", done.Language), "AC c")
		equal(t, "download", string(ada.Get(submission(done.ID)+"/source").Body), gbk)
	}

	files := []object{{"name": "main.py", "content": "import add"}, {"name": "add.py", "content": adder}}
	id := ada.Do(post, submissions, object{"problem": "sum", "files": files, "entry": "main.py"}).Want(http.StatusAccepted).Submission().ID
	equal(t, "verdict of two files", ada.Wait(id).Verdict, "AC")
	equal(t, "one of them", string(ada.Get(submission(id)+"/source?file=add.py").Body), adder)
	both := ada.Get(submission(id) + "/source").Body
	archive, err := zip.NewReader(bytes.NewReader(both), int64(len(both)))
	check(t, err)
	equal(t, "files in the zip", len(archive.File), 2)

	long := strings.Repeat("7\n", 1<<20)
	s.AddProblem("answers", map[string]string{
		"problem.yaml":     "problem_format_version: 2025-09\nname: Answers\ntype: submit-answer\nlimits: {time_limit: 1}\n",
		"data/secret/1.in": "", "data/secret/1.ans": long,
	})
	outputs := object{"problem": "answers", "files": []object{{"name": "1.out", "content": long}}}
	id = ada.Do(post, submissions, outputs).Want(http.StatusAccepted).Submission().ID
	equal(t, "verdict of outputs", ada.Wait(id).Verdict, "AC")
	equal(t, "the output is kept", string(ada.Get(submission(id)+"/source").Body) == long, true)
}

func TestBadSubmissionsNameTheirCauseAndStoreNothing(t *testing.T) {
	_, ada := start(t, unlimited)
	ada.Send("sum", "cobol", adder).Want(http.StatusUnprocessableEntity, "cobol")
	ada.Send("sum", "", adder).Want(http.StatusUnprocessableEntity, "language")
	ada.Send("sum", "python", " \n").Want(http.StatusUnprocessableEntity, "empty")
	ada.Send("sum", "python", strings.Repeat("#", 600<<10)).Want(http.StatusUnprocessableEntity, "limit")
	ada.Send("product", "python", adder).Want(http.StatusNotFound, "product")
	ada.Send("sum", "python", adder, "Content-Encoding", "gzip").Want(http.StatusUnsupportedMediaType)
	ada.Send("sum", "python", adder, "Request-Timeout", "soon").Want(http.StatusBadRequest, "soon")
	ada.Do(post, submissions, object{"problem": "sum", "files": make([]struct{}, 2000)}).Want(http.StatusRequestEntityTooLarge, "2000 files")
	ada.Do(post, submissions, object{"problem": "sum", "source": adder, "filename": strings.Repeat("a", 300) + ".py"}).Want(http.StatusUnprocessableEntity, "255")
	huge := make([]byte, 33<<20)
	ada.Do(post, submissions, huge).Want(http.StatusRequestEntityTooLarge, "32 MiB")
	ada.Do(post, submissions, io.MultiReader(bytes.NewReader(huge))).Want(http.StatusRequestEntityTooLarge, "32 MiB")
	for body, cause := range map[string]string{
		``: "JSON", `{"problem": "sum"`: "JSON", `[]`: "JSON", `{} {}`: "more follows", `{"source": 1}`: "source",
		"{\"source\": \"\xc4\xe3\"}": "source_base64", `{"source": "#\udcc4"}`: "source_base64",
	} {
		reply := ada.Do(post, submissions, []byte(body)).Want(http.StatusBadRequest, cause, `"retry":false`, `"status":400`)
		equal(t, "type", reply.Header.Get("Content-Type"), "application/problem+json")
	}
	ada.Get("/api/v1/nothing").Want(http.StatusNotFound, `"reason":"not_found"`)
	equal(t, "stored", len(listed(ada, "")), 0)
}

func TestTestsAreSeenAsTheyEnd(t *testing.T) {
	s, ada := start(t, unlimited)
	s.AddProblem("slow", map[string]string{"config.yaml": "time: 30s\n", "1.in": "0", "1.out": "0", "2.in": "600", "2.out": "0"})
	pause(s, true)
	id := ada.Submit("slow", "python", "import time; time.sleep(int(input())); print(0)")
	ada.Get(submission(id)+"?wait=10ms").Want(http.StatusOK, `"status":"queued"`, `"position":1`, "expected_wait_ms", `"test_count":2`)
	pause(s, false)
	var live servertest.Submission
	for len(live.Tests) == 0 {
		live = ada.Get(submission(id) + "?wait=30s&seen=0").Want(http.StatusOK).Submission()
	}
	equal(t, "progress", fmt.Sprint(live.Status, len(live.Tests), live.Tests[0].Verdict), "judging1AC")
}

func TestAnIdempotencyKeySubmitsOnceAndSpendsNoQuota(t *testing.T) {
	s, ada := start(t, "[admit.rules]\njudging = {rate = 3, per = '1h'}\n")
	send := func(c *servertest.Client, source string) servertest.Reply {
		return c.Send("sum", "python", source, "Idempotency-Key", "k")
	}
	send(ada, "").Want(http.StatusUnprocessableEntity, "empty") // leaves the key free
	var repeats sync.WaitGroup
	for range 80 {
		repeats.Go(func() { send(ada, adder).Want(http.StatusAccepted, `"id":1,`) })
	}
	repeats.Wait()
	s.Kill()
	s.Start()
	send(ada, adder).Want(http.StatusAccepted, `"id":1,`)
	send(ada, sleeper).Want(http.StatusUnprocessableEntity, "key_reused")
	ada.Get(submissions+"/by-key?key=k").Want(http.StatusOK, `"id":1,`)
	s.Admin.Get(submissions + "/by-key?key=k").Want(http.StatusNotFound)
	send(s.Admin, adder).Want(http.StatusAccepted, `"id":2,`)
	equal(t, "with the quota that is left", ada.Submit("sum", "python", adder), 3)
}

func TestRunOnSamples(t *testing.T) {
	s := servertest.Start(t, servertest.Options{SkipExamples: true})
	s.AddProblem("sum", map[string]string{"sample1.in": "1 2\n", "sample1.out": "3\n", "1.in": "2 2\n", "1.out": "4\n"})
	result := s.NewUser("ada", "student").Do(http.MethodPost, "/api/v1/runs/samples",
		servertest.Object{"problem": "sum", "language": "python", "source": "print(4)"}).Want(http.StatusOK).Submission()
	if result.Verdict != "WA" || len(result.Tests) != 1 || result.Tests[0].Detail == "" {
		t.Errorf("%+v", result)
	}
}
