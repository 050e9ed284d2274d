package bench

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"testing"
)

// goJudge is the address of a running go-judge, or empty.
var goJudge = os.Getenv("GAVEL_BENCH_GO_JUDGE")

type object = map[string]any

var peerClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

type peerResult struct {
	Status         string
	Files, FileIDs map[string]string
}

func peerCall(b *testing.B, method, path string, body, reply any) {
	text, _ := json.Marshal(body)
	request, err := http.NewRequest(method, goJudge+path, bytes.NewReader(text))
	if err != nil {
		b.Error(err)
		return
	}
	request.Header.Set("Content-Type", "application/json")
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

func peerRun(b *testing.B, stdin string, command object) peerResult {
	command["env"] = []string{"PATH=/usr/bin:/bin"}
	command["files"] = []object{{"content": stdin}, {"name": "stdout", "max": 10240}, {"name": "stderr", "max": 10240}}
	command["cpuLimit"], command["memoryLimit"], command["procLimit"] = int64(30e9), 1<<30, 50
	results := make([]peerResult, 1)
	if peerCall(b, http.MethodPost, "/run", object{"cmd": []object{command}}, &results); results[0].Status != "Accepted" {
		b.Errorf("go-judge: %+v", results)
	}
	return results[0]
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
	return runTest, func() { peerCall(b, http.MethodDelete, "/file/"+id, nil, nil) }
}
