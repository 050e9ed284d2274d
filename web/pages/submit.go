package pages

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"gavel/judge"
	"gavel/judge/language"
	"gavel/web/route"
	"gavel/web/service"
)

const (
	// A form is sent to its problem's page with one of these endings.
	submitEnding, runEnding = "/submit", "/run"

	languageCookie = "gavel_language"
	usualLanguage  = "cpp"
)

type submitForm struct {
	Problem, Key string
	// Action is where the form is sent: the path of its page, and submitEnding.
	Action string
	// Draft names the draft that the browser keeps.
	Draft                 string
	Languages             []*language.Language
	Language, Code, Entry string
	OutputOnly            bool
	// Starters is the code to begin with, by family.
	Starters map[string]string
	// Input is the author's own, and Trial what the last run gave.
	Input string
	Trial *trial
	// HadFiles and SignedOut describe a refusal.
	HadFiles, SignedOut bool
}

// Text is the author's code, or else the code to begin with in the language that the menu shows.
func (f submitForm) Text() string {
	if f.Code != "" || len(f.Languages) == 0 {
		return f.Code
	}
	shown := max(0, slices.IndexFunc(f.Languages, func(l *language.Language) bool { return l.ID == f.Language }))
	return f.Starters[f.Languages[shown].Family]
}

// Back is the page that the form belongs to.
func (f submitForm) Back() string { return strings.TrimSuffix(f.Action, submitEnding) }

func newSubmitForm(r *route.Request, problemID string, languages []*language.Language) submitForm {
	return submitForm{
		Problem: problemID, Key: rand.Text(), Action: problemPath(problemID) + submitEnding, Draft: problemID,
		Languages: languages, Language: r.Cookies(languageCookie, usualLanguage),
	}
}

// sentForm gives an author's code back. It reads nothing from the store, since
// it may follow a refusal for overload.
func (p *Pages) sentForm(r *route.Request) submitForm {
	form := newSubmitForm(r, cmp.Or(r.Params("id"), r.FormValue("problem")), p.service.Languages())
	if strings.HasSuffix(r.Route().Path, submitEnding) {
		form.Action = escapedPath(r)
	} else if r.Query("next") != "" {
		form.Action = nextPath(r) + submitEnding
	}
	// After a failure of ours the code may have been stored, so the key stays.
	form.Key = cmp.Or(r.Query("key"), form.Key)
	form.Language, form.Draft = cmp.Or(r.FormValue("language"), form.Language), cmp.Or(r.FormValue("draft"), form.Draft)
	form.Code, form.Entry, form.Input = r.FormValue("code"), r.FormValue("entry"), r.FormValue("input")
	form.OutputOnly, form.HadFiles = r.FormValue("outputs") != "", len(chosenFiles(r)) > 0
	return form
}

func escapedPath(r *route.Request) string { return (&url.URL{Path: r.Path()}).EscapedPath() }

func (p *Pages) submit(r *route.Request) error {
	return p.submitWith(r, func(source judge.Source) (service.Submission, error) {
		return p.service.Submit(r.Scope(), r.Caller, r.Params("id"), source)
	})
}

// submitWith reads the form, hands it in, and leads on to the submission.
func (p *Pages) submitWith(r *route.Request, handIn func(judge.Source) (service.Submission, error)) error {
	source, err := p.readSource(r)
	if err != nil {
		return err
	}
	sub, err := handIn(source)
	if e, ok := errors.AsType[*service.Error](err); ok && e.Reason == service.KeyReused {
		// The author went back and changed the code. The browser sends the form
		// again, under a key that a double click would arrive at too.
		key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", r.Caller.Key, source.Language, source.Entry, source.Files))
		return r.Redirect(fmt.Sprintf("%s?key=%x", escapedPath(r), key[:16]), http.StatusTemporaryRedirect)
	}
	if err != nil {
		return err
	}
	if sub.Language != "" {
		remember(r, languageCookie, sub.Language)
	}
	if scripted(r) {
		return r.Status(http.StatusAccepted).JSON(sub)
	}
	return seeOther(r, fmt.Sprint("/submissions/", sub.ID))
}

func chosenFiles(r *route.Request) []*multipart.FileHeader {
	if form, err := r.MultipartForm(); err == nil {
		return form.File["files"]
	}
	return nil
}

// readSource takes the chosen files, or else the typed code.
func (p *Pages) readSource(r *route.Request) (judge.Source, error) {
	source := judge.Source{Language: r.FormValue("language"), Entry: strings.TrimSpace(r.FormValue("entry"))}
	for _, header := range chosenFiles(r) {
		file, err := header.Open()
		if err != nil {
			return source, err
		}
		data, err := io.ReadAll(file)
		if err = errors.Join(err, file.Close()); err != nil {
			return source, err
		}
		source.Files = append(source.Files, judge.SourceFile{Name: header.Filename, Data: data})
	}
	if len(source.Files) > 0 {
		source.Language = languageFor(source, p.service.Languages())
		return source, nil
	}
	code := formText(r, "code")
	if strings.TrimSpace(code) == "" {
		return source, mistake(r, "empty")
	}
	source.Files = []judge.SourceFile{{Data: []byte(code)}}
	return source, nil
}

// formText reads a textarea, whose every line end a form sends as CRLF.
func formText(r *route.Request, name string) string {
	return strings.ReplaceAll(r.FormValue(name), "\r\n", "\n")
}

// languageFor leaves the language to be guessed when the files are plainly not in
// the one that the menu was left at.
func languageFor(source judge.Source, languages []*language.Language) string {
	other := false
	for _, f := range source.Files {
		for _, l := range languages {
			if slices.Contains(l.Extensions, strings.ToLower(path.Ext(f.Name))) {
				if l.ID == source.Language {
					return l.ID
				}
				other = true
			}
		}
	}
	if other {
		return ""
	}
	return source.Language
}
