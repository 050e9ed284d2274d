package e2e

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gavel/judge/contest/clics"
	"gavel/web/servertest"
)

// ccs is the round's address in the Contest API.
func (r *round) ccs() string { return strings.Replace(r.path, "/v1", "", 1) }

func zipped(tb testing.TB, language, source string) object {
	files := map[string]string{"a.py": source, "__MACOSX/._a.py": "junk", ".DS_Store": "junk"}
	return object{"problem_id": "A", "language_id": language, "files": []object{{"data": servertest.Zip(tb, files)}}}
}

// everything joins all that a caller can read of the round, but for the scoreboard's clock.
func (r *round) everything(c *servertest.Client) string {
	r.tb.Helper()
	var all bytes.Buffer
	for _, kind := range slices.Concat(clics.Collections, []clics.Kind{"", "state", "runs", "access"}) {
		all.Write(c.Get(r.ccs() + "/" + string(kind)).Body)
	}
	_, board, _ := strings.Cut(string(c.Get(r.ccs()+"/scoreboard").Body), `"state"`)
	return all.String() + board
}

func has(tb testing.TB, text string, wanted bool, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) != wanted {
			tb.Errorf("want %s there: %t, in %s", part, wanted, text)
		}
	}
}

// follower reads an event feed as it grows.
type follower struct {
	tb    testing.TB
	lines *bufio.Reader
	token string
}

func (r *round) follow(c *servertest.Client, token string) *follower {
	r.tb.Helper()
	request, err := http.NewRequestWithContext(r.tb.Context(), http.MethodGet, r.URL+r.ccs()+"/event-feed?since_token="+token, nil)
	check(r.tb, err)
	if c.Authorization != "" {
		request.Header.Set("Authorization", c.Authorization)
	}
	reply, err := (&http.Client{Timeout: 3 * time.Minute}).Do(request)
	check(r.tb, err)
	r.tb.Cleanup(func() { _ = reply.Body.Close() })
	equal(r.tb, "the feed", fmt.Sprint(reply.StatusCode, " ", reply.Header.Get("Content-Type")), "200 application/x-ndjson")
	return &follower{tb: r.tb, lines: bufio.NewReader(reply.Body)}
}

// until returns the events up to the first that holds the text.
func (f *follower) until(text string) (events string) {
	f.tb.Helper()
	for {
		line, err := f.lines.ReadString('\n')
		if err != nil {
			f.tb.Fatalf("%v, with no %s in %s", err, text, events)
		}
		if line == "\n" {
			continue
		}
		var event struct{ Token string }
		check(f.tb, json.Unmarshal([]byte(line), &event))
		if f.token, events = event.Token, events+line; strings.Contains(line, text) {
			return events
		}
	}
}

// rest waits for the server to end the feed.
func (f *follower) rest() string {
	f.tb.Helper()
	rest, err := io.ReadAll(f.lines)
	check(f.tb, err)
	return strings.TrimSpace(string(rest))
}

func TestTheContestAPIKeepsAContestsSecrets(t *testing.T) {
	s, ada := start(t, unlimited)
	s.AddProblem("sum", map[string]string{"problem.yaml": "name: SECRET-TITLE", ".timelimit": "2", "data/secret/1.in": "1 2\n", "data/secret/1.ans": "3\n"})
	r := newRound(t, s, object{"start": in(time.Hour)})
	outsiders := []*servertest.Client{s.Anonymous(), ada, r.runner, r.blue}
	for _, c := range append(outsiders, r.feeder) {
		has(t, r.everything(c), false, "SECRET-TITLE", `"A"`)
		c.Get(r.ccs() + "/problems/A").Want(http.StatusNotFound)
	}
	has(t, r.everything(r.jury), true, "SECRET-TITLE")
	r.red.Do(post, r.ccs()+"/submissions", zipped(t, "python3", adder)).Want(http.StatusForbidden, `"code":403`, "not started")
	public, blue, feeder := r.follow(s.Anonymous(), ""), r.follow(r.blue, ""), r.follow(r.feeder, "")
	for _, f := range []*follower{public, blue, feeder} {
		has(t, f.until(`"type":"state"`), false, `"problems"`)
	}

	r.act("start").Want(http.StatusOK)
	has(t, public.until(`"started":"`), true, `"label":"A","name":"A"`)
	blue.until("SECRET-TITLE")
	early := r.try(r.red, misadder)
	has(t, public.until(`"judgement_type_id":"WA"`), false, "href", "max_run_time")
	r.freeze()
	r.jury.Do(patch, r.path+"/problems/A", object{"held": true}).Want(http.StatusNoContent)
	r.red.Do(post, r.path+"/submissions", object{"problem": "A", "filename": "guess.py", "source": garbage}).Want(http.StatusAccepted)
	right := r.send(r.red, adder).Want(http.StatusAccepted).Submission().ID
	seen := func() (all []string) {
		for _, c := range outsiders {
			all = append(all, r.everything(c))
		}
		return all
	}
	before := seen()
	has(t, before[0], true, `"num_judged":1,"num_pending":2`)
	sent := fmt.Sprintf(`"type":"submissions","id":"%d"`, right)
	public.until(sent)
	blue.until(sent)
	r.jury.Do(patch, r.path+"/problems/A", object{"held": false}).Want(http.StatusNoContent)
	r.settle()
	r.red.Do(post, r.ccs()+"/clarifications", object{"text": "PRIVATE"}).Want(http.StatusCreated)
	r.jury.Do(post, r.ccs()+"/clarifications", object{"text": "PRIVATE", "reply_to_id": "1", "to_team_id": "1"}).Want(http.StatusCreated)
	r.send(r.jury, adder).Want(http.StatusAccepted)
	r.settle()
	equal(t, "what outsiders see after judging", strings.Join(seen(), "\n"), strings.Join(before, "\n"))
	const accepted = `"judgement_type_id":"AC"`
	has(t, feeder.until(`"ordinal":1,`+accepted), false, "PRIVATE", "href")
	has(t, r.everything(r.red), true, accepted, "PRIVATE", "href")
	has(t, r.everything(r.red), false, `"solved":true,"time"`, "run_time", `"username":"blue"`)
	has(t, r.everything(r.jury), true, accepted, `"solved":true,"time"`, `"username":"blue"`)
	for _, c := range outsiders {
		c.Get(fmt.Sprint(r.ccs(), "/judgements/", early)).Want(http.StatusOK)
		c.Get(fmt.Sprint(r.ccs(), "/judgements/", right)).Want(http.StatusNotFound)
		equal(t, "a filter", string(c.Get(r.ccs()+"/judgements?judgement_type_id=AC").Body), "[]")
	}

	// Neither the end, nor finalizing, nor a crash lifts the freeze.
	r.act("end").Want(http.StatusOK)
	r.act("finalize").Want(http.StatusOK)
	for _, f := range []*follower{public, blue} {
		if events := f.until(`"finalized":"`); !regexp.MustCompile(`^(\{"type":"(contest|state)".*\n)+$`).MatchString(events) {
			t.Errorf("an outsider was sent %s", events)
		}
	}
	has(t, feeder.until(`"finalized":"`), true, `"id":"winner"`)
	s.Kill()
	s.Start()
	s.Anonymous().Get(r.ccs()+"/event-feed?since_token="+public.token).Want(http.StatusBadRequest, `"code":400`)
	for _, all := range seen() {
		has(t, all, false, accepted, `"judgement_type_id":"CE"`, "winner", "PRIVATE", `"solved":true,"time"`)
	}
	public = r.follow(s.Anonymous(), "")
	has(t, public.until(`"finalized":"`), false, accepted, "winner", "SECRET-TITLE")
	r.act("thaw").Want(http.StatusOK)
	has(t, public.until(`"end_of_updates":"`), true, accepted, `"id":"winner"`)
	equal(t, "what follows the end", public.rest(), "")
	has(t, r.everything(s.Anonymous()), false, "PRIVATE", "href", "run_time")

	r.act("reopen").Want(http.StatusOK)
	has(t, r.follow(r.feeder, "").until(`"thawed":"`), false, `"end_of_updates":"`)
}

func TestTheContestAPITellsNoTeamItsOIResult(t *testing.T) {
	s, _ := start(t, unlimited)
	r := newRound(t, s, object{"rules": "oi"})
	r.try(r.red, adder)
	has(t, r.everything(r.red), false, `"judgement_type_id":"AC"`, `"score":100`)
	r.red.Get(r.ccs() + "/scoreboard").Want(http.StatusForbidden)
	has(t, r.everything(r.feeder), true, `"score":100`)
	live := r.follow(r.red, "")
	r.act("end").Want(http.StatusOK)
	live.until(`"judgement_type_id":"AC","score":100`)
}

func domjudgeForm(tb testing.TB, problem, language, source string) (body []byte, headers []string) {
	var form bytes.Buffer
	w := multipart.NewWriter(&form)
	check(tb, w.WriteField("problem", problem))
	check(tb, w.WriteField("language", language))
	file, err := w.CreateFormFile("code[]", "a.py")
	check(tb, err)
	_, err = io.WriteString(file, source)
	check(tb, err)
	check(tb, w.Close())
	return form.Bytes(), []string{"Content-Type", w.FormDataContentType()}
}

func TestSubmittingThroughTheContestAPI(t *testing.T) {
	s, _ := start(t, "admit.rules.judging = {rate = 1, per = '1h', burst = 12}\n")
	r := newRound(t, s, nil)
	s.Admin.Do(post, contestsPath, object{"name": "Another", "length": "1h", "public": true}).Want(http.StatusCreated)
	r.red.Get("/api/contests").Want(http.StatusOK, "Regional", "Another")
	lacks(t, r.red.Get("/api/contests", "User-Agent", "domjudge-submit-client (python-requests/2)").Want(http.StatusOK, `"shortname":"1"`), "Another")
	s.Admin.Get("/metrics").Want(http.StatusOK, `gavel_requests_total{class="critical",event="completed",operation="read"} 2`)

	const gbk = "# coding: gbk\r\n# \xc4\xe3\r\n" + adder
	at := r.ccs() + "/submissions"
	form, headers := domjudgeForm(t, "A", "python3", gbk)
	for i, reply := range []servertest.Reply{r.red.Do(post, at, zipped(t, "python3", gbk)), r.red.Do(post, at, form, headers...)} {
		reply.Want(http.StatusCreated, fmt.Sprintf(`{"id":"%d","language_id":"python3","problem_id":"A","team_id":"1"`, i+1))
		equal(t, "the verdict", r.red.Wait(uint64(i+1)).Verdict, "AC")
		equal(t, "the stored object", string(r.red.Get(reply.Header.Get("Location")).Body), string(reply.Body))
		packed := r.jury.Get(fmt.Sprint(at, "/", i+1, "/files")).Want(http.StatusOK, gbk).Body
		archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
		check(t, err)
		equal(t, "files", fmt.Sprint(len(archive.File), archive.File[0].Name), "1a.py")
	}
	s.Admin.Get("/metrics").Want(http.StatusOK, `gavel_requests_total{class="critical",event="completed",operation="submit"} 2`)
	equal(t, "the printed link", r.red.Get("/team/submission/2").Header.Get("Location"), "/submissions/2")
	r.red.Do(post, "/api/printing/team", []byte("original_name=src%2Fa.py&file_contents=aGk%3D&language=C"), "Content-Type", "application/x-www-form-urlencoded").Want(http.StatusOK, `"success":true`)
	r.runner.Get(r.path+"/prints").Want(http.StatusOK, `"name":"a.py","size":2`)

	for _, bad := range []struct {
		property string
		value    any
		status   int
		cause    string
	}{
		{"team_id", "1", http.StatusForbidden, "another"},
		{"time", time.Now().Add(-time.Minute), http.StatusBadRequest, "the server sets"},
		{"problem_id", "Z", http.StatusNotFound, "Z"},
		{"problem_id", 1, http.StatusBadRequest, "problem_id"},
		{"language_id", "cobol", http.StatusUnprocessableEntity, "cobol"},
		{"files", []object{}, http.StatusBadRequest, "one zip"},
		{"files", []object{{"data": []byte("no zip")}}, http.StatusUnprocessableEntity, "zip"},
		{"files", []object{{"data": servertest.Zip(t, map[string]string{"a.py": strings.Repeat("#", 17<<20)})}}, http.StatusUnprocessableEntity, "cannot be read"},
	} {
		body := zipped(t, "python3", adder)
		body[bad.property] = bad.value
		r.blue.Do(post, at, body).Want(bad.status, fmt.Sprint(`"code":`, bad.status), bad.cause)
	}
	r.blue.Do(post, at, form[:len(form)-20], headers...).Want(http.StatusBadRequest)
	equal(t, "blue's submissions", string(r.jury.Get(at+"?team_id=2&problem_id=A").Body), "[]")
	servertest.Eventually(t, "the quota refuses", func() bool {
		reply := r.red.Do(post, at, form, headers...)
		return reply.Status == http.StatusTooManyRequests && reply.Header.Get("Retry-After") != "" && bytes.Contains(reply.Body, []byte(`"code":429`))
	})
	has(t, s.Anonymous().Do(post, at, form, headers...).Want(http.StatusUnauthorized).Header.Get("WWW-Authenticate"), true, "Basic")
}

func TestAnEventFeedLivesAsLongAsItsReadersRight(t *testing.T) {
	s, _ := start(t, unlimited)
	r := newRound(t, s, nil)
	first, revoked := r.follow(r.feeder, ""), r.follow(r.blue, "")
	first.until(`"type":"state"`)
	revoked.until(`"type":"state"`)
	var tokens struct{ Tokens []struct{ ID string } }
	r.blue.Get("/api/v1/users/blue/tokens").Decode(&tokens)
	s.Admin.Do(http.MethodDelete, "/api/v1/users/blue/tokens/"+tokens.Tokens[0].ID, nil).Want(http.StatusNoContent)
	line, err := first.lines.ReadString('\n')
	check(t, err)
	equal(t, "the keep-alive", line, "\n")
	equal(t, "a revoked token's feed", revoked.rest(), "")

	id := r.try(r.red, adder)
	resumed := r.follow(r.feeder, first.token)
	has(t, resumed.until(`"type":"judgements"`), false, `"type":"teams"`)
	r.jury.Do(patch, fmt.Sprint(r.path, "/submissions/", id), object{"ignored": true}).Want(http.StatusNoContent)
	has(t, resumed.until(`"type":"submissions","id":"1","data":null`), true, `"type":"runs","id":"1-2","data":null`)

	r.freeze()
	s.Admin.Do(put, r.path+"/members/feeder", object{"role": "balloon"}).Want(http.StatusNoContent)
	r.try(r.red, adder)
	has(t, resumed.rest(), false, "judgements")
	r.feeder.Get(r.ccs() + "/event-feed?since_token=" + resumed.token).Want(http.StatusBadRequest)

	for range 64 {
		r.follow(s.Anonymous(), "")
	}
	s.Anonymous().Get(r.ccs()+"/event-feed").Want(http.StatusServiceUnavailable, "64 feeds")
	r.follow(r.red, "").until(`"type":"state"`)
}

func TestTheContestAPIShowsARejudgeOnlyOnceItIsApplied(t *testing.T) {
	s, _ := start(t, unlimited)
	r := newRound(t, s, nil)
	r.try(r.red, misadder)
	live := r.follow(r.feeder, "")
	live.until(`"ordinal":1,"judgement_type_id":"WA"`)
	s.AddProblem("sum", map[string]string{"1.in": "0 0\n", "1.out": "0\n"})
	var rejudge struct{ ID int }
	r.jury.Do(post, r.path+"/rejudges", object{"problem": "A"}).Decode(&rejudge)
	at := fmt.Sprint(r.path, "/rejudges/", rejudge.ID)
	servertest.Eventually(t, "the preview is ready", func() bool { return bytes.Contains(r.jury.Get(at).Want(http.StatusOK).Body, []byte(`"done":1`)) })
	has(t, r.everything(r.feeder), false, `"judgement_type_id":"AC"`)
	r.jury.Do(post, at+"/apply", nil).Want(http.StatusOK)
	has(t, live.until(`"ordinal":1,"judgement_type_id":"AC"`), true, `"submission_id":"1","judgement_type_id":"AC"`, `"test_data_count":1`)
	s.Anonymous().Get(r.ccs()+"/scoreboard").Want(http.StatusOK, `"num_solved":1`)
}

// TestTheContestAPIsManual runs the page's session, and compares what it prints but for times and tokens.
func TestTheContestAPIsManual(t *testing.T) {
	s, _ := start(t, unlimited)
	newRound(t, s, nil)
	s.Admin.Do(patch, "/api/v1/users/red", object{"password": "secret"}).Want(http.StatusOK)
	varying := regexp.MustCompile(`"(\d{4}-\d\d-\d\dT)?\d+:\d\d:\d\d\.\d{3}([+-]\d\d:\d\d)?"|"token":"[\w-]{22}"`)
	got, want := s.RunManual("../../docs/contest-api.md", "PASSWORD=secret")
	equal(t, "the session", varying.ReplaceAllString(got, ""), varying.ReplaceAllString(want, ""))
}
