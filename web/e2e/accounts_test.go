package e2e

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gavel/web/servertest"
)

const formType = "application/x-www-form-urlencoded"

func TestFirstStart(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{NoAdmin: true})
	link := regexp.MustCompile(`/setup\?token=(\w+)`).FindStringSubmatch(s.Log())
	if link == nil {
		t.Fatal("no set-up link was printed")
	}
	setUp := func(token string) servertest.Reply {
		form := url.Values{"token": {token}, "password": {"a long password"}, "again": {"a long password"}}
		return s.Anonymous().Do(post, "/setup?token="+token, []byte(form.Encode()), "Content-Type", formType)
	}
	setUp("guess").Want(http.StatusForbidden)
	setUp(link[1]).Want(http.StatusSeeOther)
	setUp(link[1]).Want(http.StatusConflict)
	admin := s.WithPassword("admin", "a long password")
	s.WaitReady()
	admin.Get(problems).Want(http.StatusOK, `"id":"sum"`, `"id":"guess"`, `"total":4`)
	equal(t, "verdict", admin.Wait(admin.Submit("sum", "python", adder)).Verdict, "AC")

	admin.Do(patch, problems+"/sum", object{"published": false}).Want(http.StatusOK)
	s.Stop()
	s.Start()
	s.WaitReady()
	admin.Get(problems+"/sum").Want(http.StatusOK, `"published":false`, `"version":1`)
	equal(t, "a second set-up link", strings.Contains(s.Log(), "token"), false)
	db, err := os.ReadFile(filepath.Join(s.Data, "gavel.db"))
	check(t, err)
	equal(t, "Argon2id", strings.Contains(string(db), "$argon2id$v=19$m=19456,t=2,p=1$"), true)
}

func TestAccountsAndTokens(t *testing.T) {
	s, ada := start(t, unlimited)
	users := "/api/v1/users"
	s.Admin.Do(post, users, object{"name": "李雷", "password": "pä:ss"}).Want(http.StatusCreated, `"role":"student"`)
	s.Admin.Do(post, users, object{"name": "ADA"}).Want(http.StatusConflict, "taken")
	s.Admin.Do(post, users, object{"name": "a/b"}).Want(http.StatusUnprocessableEntity, "letters")
	s.Admin.Do(post, users, object{"name": "bo", "role": "king"}).Want(http.StatusUnprocessableEntity, "king")
	s.Admin.Do(post, users, object{"name": "bo", "password": ""}).Want(http.StatusUnprocessableEntity, "password")
	s.Admin.Do(post, users, object{"name": "bo", "pasword": "x"}).Want(http.StatusBadRequest, "pasword")
	s.Admin.Do(patch, users+"/admin", object{"role": "student"}).Want(http.StatusConflict)

	lei := s.WithPassword("李雷", "pä:ss")
	lei.TokenFor("李雷").Get("/api/v1/me").Want(http.StatusOK, "李雷")
	s.WithPassword("李雷", "wrong").Get("/api/v1/me").Want(http.StatusUnauthorized)
	s.WithPassword("ada", "").Get("/api/v1/me").Want(http.StatusUnauthorized)
	s.Admin.Do(patch, users+"/李雷", object{"password": "new"}).Want(http.StatusOK)
	lei.Get("/api/v1/me").Want(http.StatusUnauthorized) // although it was remembered

	var list struct{ Tokens []struct{ ID, Token string } }
	ada.Get(users + "/ada/tokens").Want(http.StatusOK).Decode(&list)
	equal(t, "a listed token's secret", list.Tokens[0].Token, "")
	ada.Do(http.MethodDelete, users+"/ada/tokens/"+list.Tokens[0].ID, nil).Want(http.StatusNoContent)
	ada.Get("/api/v1/me").Want(http.StatusUnauthorized, "revoked")
}

func TestListsHoldOnlyWhatTheCallerMaySee(t *testing.T) {
	s, ada := start(t, unlimited)
	s.Admin.Submit("sum", "python", adder)
	s.Admin.Do(patch, problems+"/sum", object{"published": false}).Want(http.StatusOK)
	ada.Get(problems).Want(http.StatusOK, `"problems":[]`)
	for _, query := range []string{"", "?problem=sum"} {
		equal(t, "another's submissions in the list "+query, len(listed(ada, query)), 0)
	}
	s.Anonymous().Get(submissions).Want(http.StatusUnauthorized, `"retry":false`)
	ada.Get(submissions + "?user=admin").Want(http.StatusForbidden)
}

func TestGuessingLocksOutNeitherTheRoomNorTheOwner(t *testing.T) {
	s, _ := start(t, "[admit.rules]\nsign-in = {rate = 2, per = '1h'}\nsign-in-new-devices = {rate = 2, per = '1h'}\n")
	for _, name := range []string{"bo", "cy"} {
		s.Admin.Do(post, "/api/v1/users", object{"name": name, "password": "right"}).Want(http.StatusCreated)
	}
	signIn := func(name, password string, headers ...string) servertest.Reply {
		form := url.Values{"name": {name}, "password": {password}}
		return s.Anonymous().Do(post, "/sign-in", []byte(form.Encode()), append(headers, "Content-Type", formType)...)
	}
	cookies := map[string]string{}
	for _, cookie := range (&http.Response{Header: signIn("bo", "right").Want(http.StatusSeeOther).Header}).Cookies() {
		cookies[cookie.Name] = cookie.Name + "=" + cookie.Value
	}
	script := s.WithPassword("bo", "right")
	script.Get("/api/v1/me").Want(http.StatusOK)
	for range 2 {
		s.WithPassword("bo", "wrong").Get("/api/v1/me").Want(http.StatusUnauthorized)
	}
	s.WithPassword("BO", "wrong").Get("/api/v1/me").Want(http.StatusTooManyRequests, "sign-in", `"retry":true`)
	script.Get("/api/v1/me").Want(http.StatusOK)
	for range 200 {
		s.WithPassword("bo", "wrong").Get("/api/v1/me").Want(http.StatusTooManyRequests)
	}
	script.Get("/api/v1/me").Want(http.StatusTooManyRequests) // or a right guess would stand out
	signIn("cy", "right").Want(http.StatusSeeOther)
	signIn("bo", "right", "Cookie", cookies["gavel_device"]).Want(http.StatusSeeOther)

	create := func(header, value string) servertest.Reply {
		return s.Anonymous().Do(post, "/api/v1/users/bo/tokens", nil, "Cookie", cookies["gavel_session"], header, value)
	}
	create("Origin", s.URL).Want(http.StatusCreated)
	create("Referer", s.URL+"/account").Want(http.StatusCreated)
	create("Origin", "http://127.0.0.1:1").Want(http.StatusForbidden, "another site")
	create("Referer", "http://127.0.0.1:1/").Want(http.StatusForbidden, "another site")
	create("Sec-Fetch-Site", "cross-site").Want(http.StatusForbidden, "another site")
}

func TestAResetEndsSessionsAndTheWaitAfterFailures(t *testing.T) {
	s, _ := start(t, "[admit.rules]\nsign-in = {rate = 2, per = '1h'}\nsign-in-new-devices = {rate = 2, per = '1h'}\n")
	s.Admin.Do(patch, "/api/v1/users/ada", object{"password": "forgotten"}).Want(http.StatusOK)
	session := signIn(s, "ada", "forgotten", "home").Want(http.StatusSeeOther)
	for range 2 {
		signIn(s, "ada", "wrong", "lab")
	}
	signIn(s, "ada", "forgotten", "lab").Want(http.StatusTooManyRequests)
	var reset struct{ Password string }
	s.Admin.Do(post, "/api/v1/users/ada/reset-password", nil).Want(http.StatusOK).Decode(&reset)
	browse(s, session).Want(http.StatusUnauthorized)
	signIn(s, "ada", reset.Password, "lab").Want(http.StatusSeeOther)
}
