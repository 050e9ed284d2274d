package judge0_test

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"gavel/web/judge0"
	"gavel/web/servertest"
)

type object = servertest.Object

const (
	bash, c, cpp, java, python, multiFile = 46, 50, 54, 62, 71, 89

	submissions = judge0.Prefix + "/submissions"
	batch       = submissions + "/batch"
)

// caller uses the API as a Judge0 client does.
type caller struct {
	tb     testing.TB
	server *servertest.Server
	token  string
}

// start gives a server's service account.
func start(tb testing.TB, config string) caller {
	tb.Helper()
	return caller{tb: tb, server: servertest.Start(tb, servertest.Options{Config: config, SkipExamples: true})}.add("robot", "service")
}

func (c caller) as(client *servertest.Client) caller {
	c.token = strings.TrimPrefix(client.Authorization, "Bearer ")
	return c
}

func (c caller) add(name, role string) caller { return c.as(c.server.NewUser(name, role)) }

func (c caller) do(method, path string, body any, headers ...string) servertest.Reply {
	c.tb.Helper()
	return c.server.Anonymous().Do(method, path, body, append([]string{"X-Auth-Token", c.token}, headers...)...)
}

func (c caller) get(path string) servertest.Reply {
	c.tb.Helper()
	return c.do(http.MethodGet, path, nil)
}

func (c caller) post(path string, body any) servertest.Reply {
	c.tb.Helper()
	return c.do(http.MethodPost, path, body)
}

func (c caller) pause() {
	c.server.Admin.Do(http.MethodPut, "/api/v1/admission", object{"paused": true}).Want(http.StatusOK)
}

func program(language int, source string, more ...object) object {
	request := object{"language_id": language, "source_code": source}
	for _, attributes := range more {
		maps.Copy(request, attributes)
	}
	return request
}

func zipped(tb testing.TB, files map[string]string) object {
	return object{"additional_files": base64.StdEncoding.EncodeToString(servertest.Zip(tb, files))}
}

// run waits for a request's result, with all fields.
func (c caller) run(request object) (result object) {
	c.tb.Helper()
	c.post(submissions+"?wait=true&fields=*", request).Want(http.StatusCreated).Decode(&result)
	return result
}

// queue posts a batch, and returns its tokens.
func (c caller) queue(requests ...object) (tokens []string) {
	c.tb.Helper()
	var replies []struct{ Token string }
	c.post(batch, object{"submissions": requests}).Want(http.StatusCreated).Decode(&replies)
	for _, reply := range replies {
		tokens = append(tokens, reply.Token)
	}
	return tokens
}

// await polls until a batch has finished.
func (c caller) await(tokens ...string) []object {
	c.tb.Helper()
	var reply struct{ Submissions []object }
	servertest.Eventually(c.tb, "the runs finish", func() bool {
		got := c.get(batch + "?fields=*&tokens=" + strings.Join(tokens, ",")).Want(http.StatusOK)
		got.Decode(&reply)
		return !strings.Contains(string(got.Body), `"finished_at":null`)
	})
	return reply.Submissions
}

var volatile = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z|("(?:wall_)?time":")\d+\.\d{1,3}|("memory":)[1-9]\d*`)

// steady puts a ? for each well-formed token, timestamp, time and memory.
func steady(reply string) string { return volatile.ReplaceAllString(reply, "$1$2?") }

// exactly holds a reply to its status and every byte of its steady body.
func exactly(tb testing.TB, reply servertest.Reply, status int, body string) {
	tb.Helper()
	if got := steady(string(reply.Body)); reply.Status != status || got != body {
		tb.Errorf("got  %d %.1500s\nwant %d %s", reply.Status, got, status, body)
	}
}

// holds checks some fields of a result. A wanted *regexp.Regexp must match the field's text.
func holds(tb testing.TB, what string, result, want object) {
	tb.Helper()
	for field, value := range want {
		got, _ := json.Marshal(result[field])
		wanted, _ := json.Marshal(value)
		pattern, loose := value.(*regexp.Regexp)
		if text, _ := result[field].(string); loose && !pattern.MatchString(text) || !loose && string(got) != string(wanted) {
			tb.Errorf("%s: %s is %.300s, want %s (%v, %.300v, %.300v)", what, field, got, wanted, result["message"], result["stderr"], result["compile_output"])
		}
	}
}
