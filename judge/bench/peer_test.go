package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"testing"
	"time"
)

// goJudge is the address of a running go-judge, or empty.
var goJudge = os.Getenv("GAVEL_BENCH_GO_JUDGE")

type object = map[string]any

var peerClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

type peerResult struct {
	Status         string
	Time           time.Duration
	Files, FileIDs map[string]string
}

func peerCall(b *testing.B, method, path, kind string, body []byte, reply any) {
	request, err := http.NewRequest(method, goJudge+path, bytes.NewReader(body))
	if err != nil {
		b.Error(err)
		return
	}
	request.Header.Set("Content-Type", kind)
	response, err := peerClient.Do(request)
	if err != nil {
		b.Error(err)
		return
	}
	defer response.Body.Close()
	if reply != nil {
		if err := json.NewDecoder(response.Body).Decode(reply); err != nil {
			b.Error(err)
		}
	}
}

func peerUpload(b *testing.B, content string) (id string) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", "input")
	must(b, err)
	_, err = io.WriteString(file, content)
	must(b, errors.Join(err, form.Close()))
	peerCall(b, http.MethodPost, "/file", form.FormDataContentType(), body.Bytes(), &id)
	return id
}

func peerForget(b *testing.B, id string) { peerCall(b, http.MethodDelete, "/file/"+id, "", nil, nil) }

func peerTry(b *testing.B, stdin, command object) peerResult {
	command["env"] = []string{"PATH=/usr/bin:/bin"}
	command["files"] = []object{stdin, {"name": "stdout", "max": 64 << 20}, {"name": "stderr", "max": 1 << 20}}
	command["cpuLimit"], command["memoryLimit"], command["stackLimit"], command["procLimit"] = int64(30e9), 1<<30, 1<<30, 50
	results := make([]peerResult, 1)
	body, _ := json.Marshal(object{"cmd": []object{command}})
	peerCall(b, http.MethodPost, "/run", "application/json", body, &results)
	return results[0]
}

func peerRun(b *testing.B, stdin string, command object) peerResult {
	result := peerTry(b, object{"content": stdin}, command)
	if result.Status != "Accepted" {
		b.Errorf("go-judge: %+v", result)
	}
	return result
}

// peerCompile compiles in the usual way, and returns functions that run a test and forget the program.
func peerCompile(b *testing.B, source string) (runTest, forget func()) {
	id := peerRun(b, "", object{
		"args": []string{"/usr/bin/g++", "-O2", "a.cc", "-o", "a"}, "copyIn": object{"a.cc": object{"content": source}}, "copyOutCached": []string{"a"},
	}).FileIDs["a"]
	runTest = func() {
		if result := peerRun(b, "1 2\n", object{"args": []string{"a"}, "copyIn": object{"a": object{"fileId": id}}}); result.Files["stdout"] != "3\n" {
			b.Errorf("go-judge: %+v", result)
		}
	}
	return runTest, func() { peerForget(b, id) }
}
