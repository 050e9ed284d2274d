package judge0_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gavel/web/judge0"
	"gavel/web/servertest"
)

func TestReplies(t *testing.T) {
	t.Parallel()
	robot := start(t, "")
	echo := program(bash, "cat", object{"stdin": "héllo\n"})
	exactly(t, robot.post(submissions, echo), 201, `{"token":"?"}`)
	exactly(t, robot.post(submissions+"?wait=true", echo), 201,
		`{"stdout":"héllo\n","time":"?","memory":?,"stderr":null,"token":"?","compile_output":null,"message":null,"status":{"id":3,"description":"Accepted"}}`)
	exactly(t, robot.post(submissions+"?wait=true&fields=*", object{"language_id": "46", "source_code": "exit 3", "cpu_time_limit": "1.5", "memory_limit": 64000.0, "stdin": nil, "other": []int{1}}), 201,
		`{"additional_files":null,"callback_url":null,"command_line_arguments":null,"compile_output":null,"compiler_options":null,"cpu_extra_time":"1.0","cpu_time_limit":"1.5",`+
			`"created_at":"?","enable_network":false,"enable_per_process_and_thread_memory_limit":false,"enable_per_process_and_thread_time_limit":false,"exit_code":3,"exit_signal":null,`+
			`"expected_output":null,"finished_at":"?","language":{"id":46,"name":"Bash (5.0.0)"},"language_id":46,"max_file_size":1024,"max_processes_and_or_threads":60,"memory":?,`+
			`"memory_limit":64000,"message":"Exited with error status 3","number_of_runs":1,"redirect_stderr_to_stdout":false,"source_code":"exit 3","stack_limit":64000,`+
			`"status":{"id":11,"description":"Runtime Error (NZEC)"},"status_id":11,"stderr":null,"stdin":null,"stdout":null,"time":"?","token":"?","wall_time":"?","wall_time_limit":"10.0"}`)
	exactly(t, robot.do(http.MethodPost, submissions+"?wait=true&fields=stdout", []byte("language_id=46&source_code=echo+a;echo+b"), "Content-Type", "application/x-www-form-urlencoded"),
		201, `{"stdout":"a\nb\n"}`)

	binary := object{"language_id": bash, "source_code": "Y2\nF0", "stdin": base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{255}, 46))}
	exactly(t, robot.post(submissions+"?wait=true&base64_encoded=true&fields=stdout,source_code", binary), 201, `{"stdout":"`+strings.Repeat("/", 60)+`\n/w==\n","source_code":"Y2F0\n"}`)
	const notText = `"error":"some attributes for %s cannot be converted to UTF-8, use base64_encoded=true query parameter"`
	reply := robot.post(submissions+"?wait=true", program(bash, `printf '\377'`))
	exactly(t, reply, 201, "{"+fmt.Sprintf(notText, "this submission")+`,"token":"?"}`)
	var run struct{ Token string }
	reply.Decode(&run)
	exactly(t, robot.get(submissions+"/"+run.Token), 400, "{"+fmt.Sprintf(notText, "this submission")+"}")
	exactly(t, robot.get(batch+"?tokens="+run.Token), 400, "{"+fmt.Sprintf(notText, "one or more submissions")+"}")
	exactly(t, robot.do(http.MethodGet, batch+"?fields=status_id", nil, "tokens", "unknown,"+run.Token), 200, `{"submissions":[null,{"status_id":3}]}`)
	exactly(t, robot.get(submissions+"?fields=source_code&per_page=2&page=2"), 200,
		`{"submissions":[{"source_code":"echo a;echo b"},{"source_code":"exit 3"}],"meta":{"current_page":2,"next_page":3,"prev_page":1,"total_pages":3,"total_count":6}}`)
	exactly(t, robot.do(http.MethodDelete, submissions+"/"+run.Token+"?fields=stdout", nil), 200, `{"stdout":"/w==\n"}`)
	exactly(t, robot.get(submissions+"/"+run.Token), 404, `{"error":"Not Found","status":404}`)

	const unknown = `{"language_id":["language with id 999 doesn't exist"]}`
	exactly(t, robot.post(batch, object{"submissions": []object{program(999, "x"), echo}}), 201, `[`+unknown+`,{"token":"?"}]`)
	exactly(t, robot.post(batch, object{"submissions": []object{program(999, "x")}}), 422, `[`+unknown+`]`)
	exactly(t, robot.post(submissions, nil), 422, `{"language_id":["can't be blank","language with id  doesn't exist"],"source_code":["can't be blank"]}`)

	robot.pause()
	waiting := submissions + "/" + robot.queue(echo)[0]
	exactly(t, robot.get(waiting), 200, `{"stdout":null,"time":null,"memory":null,"stderr":null,"token":"?","compile_output":null,"message":null,"status":{"id":1,"description":"In Queue"}}`)
	const tooMany, tooFew = "number of submissions in a batch should be less than or equal to 20", "there should be at least one submission in a batch"
	for _, c := range []struct {
		reply servertest.Reply
		text  string
	}{
		{robot.do(http.MethodDelete, waiting, nil), "submission cannot be deleted because its status is 1 (In Queue)"},
		{robot.get(waiting + "?fields=a,time,b"), "invalid fields: [a, b]"},
		{robot.get(submissions + "?page=0"), "invalid page: 0"},
		{robot.get(submissions + "?per_page=-1"), "invalid per_page: -1"},
		{robot.get(batch), tooFew},
		{robot.post(batch, object{}), tooFew},
		{robot.get(batch + "?tokens=" + strings.Repeat("a,", 21)), tooMany},
		{robot.post(batch, object{"submissions": slices.Repeat([]object{echo}, 30)}), tooMany},
		{robot.post(batch, object{"submissions": []int{1}}), "submission 1 of the batch is not a JSON object"},
		{robot.post(submissions, []byte("{")), "the body is not JSON: unexpected end of JSON input"},
		{robot.post(submissions, []byte("{\"stdin\": \"\xe9\"}")), "the body is not UTF-8; send text in another encoding with base64_encoded=true"},
	} {
		exactly(t, c.reply, 400, `{"error":"`+c.text+`"}`)
	}
}

func TestInformation(t *testing.T) {
	t.Parallel()
	robot := start(t, "judge.slots = 2\njudge0.max.cpu_time_limit = 3\njudge0.default.memory_limit = 9000")
	holds(t, "configured limits", robot.run(program(bash, "true")), object{"cpu_time_limit": "3.0", "memory_limit": 9000})
	for path, texts := range map[string][]string{
		"/languages":     {`[{"id":46,"name":"Bash (5.0.0)"},`, `{"id":113,"name":"Python (3.14.0)"}`, `{"id":89,"name":"Multi-file program"}`},
		"/languages/all": {`[{"id":46,"name":"Bash (5.0.0)","is_archived":false},`},
		"/languages/71":  {`{"compile_cmd":null,"id":71,"is_archived":false,"name":"Python (3.8.1)","run_cmd":"python3 ./script.py","source_file":"script.py"}`},
		"/languages/105": {`"compile_cmd":"g++ `, `%s main.cpp`},
		"/statuses":      {`[{"id":1,"description":"In Queue"},`, `{"id":14,"description":"Exec Format Error"}]`},
		"/about":         {`"version":"1.13.1"`, `"homepage"`, `"source_code"`, `"maintainer"`},
		"/version":       {"1.13.1"},
		"/config_info":   {`"cpu_time_limit":3,`, `"max_cpu_time_limit":3,`, `"allow_enable_network":false`, `"enable_callbacks":false`, `"max_max_file_size":4096`},
		"/system_info":   {`"CPU(s)"`, `"Mem"`},
		"/workers":       {`[{"available":2,"failed":0,"idle":`, `"queue":"1.13.1","size":0,"working":`},
		"/statistics":    {`"total":1`, `"languages":[{"count":1,"language":{"id":46,"name":"Bash (5.0.0)"}}]`, `"statuses":[{"count":1,"status":{"id":3,"name":"Accepted"}}]`},
	} {
		robot.get(judge0.Prefix+path).Want(http.StatusOK, texts...)
	}
	var config object
	if robot.get(judge0.Prefix + "/config_info").Decode(&config); len(config) != 39 {
		t.Errorf("config_info has %d keys, and clients need all 39", len(config))
	}
	for _, path := range []string{"/languages/72", "/languages/x", "/nothing"} {
		exactly(t, robot.get(judge0.Prefix+path), 404, `{"error":"Not Found","status":404}`)
	}
}

// TestTheManual runs the page's sessions in one shell, and compares what they print.
func TestTheManual(t *testing.T) {
	t.Parallel()
	const manual = "../../docs/judge0.md"
	page, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	settings := regexp.MustCompile("(?s)```toml\n(.*?)```").FindSubmatch(page)[1]
	s := servertest.Start(t, servertest.Options{Config: strings.Replace(string(settings), ":2358", ":0", 1), SkipExamples: true})
	if got, want := s.RunManual(manual, "PASSWORD="+servertest.AdminPassword); steady(got) != steady(want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
