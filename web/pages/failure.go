package pages

import (
	"net/http"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gofiber/fiber/v2"

	"gavel/web/route"
	"gavel/web/service"
)

// notice is a failure in the reader's language.
type notice struct{ Title, Detail string }

// text is the notice as a script gets it.
func (n *notice) text() string { return n.Title + "\n" + n.Detail }

func noticeOf(r *route.Request, f *route.Failure) *notice {
	l := localeOf(r)
	n := &notice{Title: l.term("failure", f.Reason), Detail: sentence(l.say(f.Detail))}
	switch {
	case f.Rule != "":
		n.Detail, _ = l.translate("error.retry", "Count", f.RetryAfter, "Rule", f.Rule)
	case f.Status == http.StatusUnauthorized && r.Route().Path == "/sign-in":
		n = &notice{Title: l.term("error", "password")}
	case f.Status == http.StatusUnauthorized:
		n.Detail = l.term("error", "session")
	case f.Status == http.StatusNotFound:
		n.Detail = l.term("error", "missing")
	}
	return n
}

func sentence(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if size == 0 {
		return ""
	}
	if last, _ := utf8.DecodeLastRuneInString(s); !strings.ContainsRune(".。?？", last) {
		if strings.ContainsFunc(s, func(r rune) bool { return unicode.Is(unicode.Han, r) }) && first >= utf8.RuneSelf {
			s += "。"
		} else {
			s += "."
		}
	}
	return string(unicode.ToUpper(first)) + s[size:]
}

// Error shows a failure of any route that is not the API's.
func (p *Pages) Error(r *route.Request, f *route.Failure) error {
	if f.Rule != "" && r.Method() == http.MethodGet {
		return p.refusal(r, f)
	}
	n := noticeOf(r, f)
	switch path, posted := r.Route().Path, r.Method() == http.MethodPost; {
	case scripted(r):
		return r.Type("txt", "utf-8").SendString(n.text())
	case posted && (strings.HasSuffix(path, submitEnding) || strings.HasSuffix(path, runEnding)):
		form := p.sentForm(r)
		form.SignedOut = f.Status == http.StatusUnauthorized
		return p.renderWith(r, "resubmit", form, n)
	case posted && path == "/sign-in":
		return p.renderWith(r, "sign-in", signInPage{Name: r.FormValue("name"), Next: nextPath(r), Registration: p.service.RegistrationOpen()}, n)
	case posted && path == "/register":
		return p.renderWith(r, "register", registerPage{Open: true}, n)
	case f.Status == http.StatusUnauthorized:
		next := r.OriginalURL()
		if posted || next == "/" {
			next = ""
		}
		return seeOther(r, withQuery("/sign-in", "next", next))
	}
	return p.renderWith(r, "error", errorPage{f.Status, f.Retry && r.Method() == http.MethodGet}, n)
}

type errorPage struct {
	Status int
	Retry  bool
}

// refuse shows a form's page again, with the reason that it was refused.
func (p *Pages) refuse(r *route.Request, name string, page any, err error) error {
	f := route.Explain(err)
	if r.Status(f.Status); f.Retry {
		r.Set(fiber.HeaderRetryAfter, strconv.Itoa(f.RetryAfter))
	}
	return p.renderWith(r, name, page, noticeOf(r, f))
}

// mistake is a refusal by a form's own check.
func mistake(r *route.Request, name string) error {
	return service.Errorf(service.Invalid, "%s", localeOf(r).term("error", name))
}
