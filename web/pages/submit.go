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
	"path"
	"slices"
	"strings"

	"gavel/judge"
	"gavel/judge/language"
	"gavel/web/route"
	"gavel/web/service"
)

const (
	submitPath     = "/problems/:id/submit"
	languageCookie = "gavel_language"
	usualLanguage  = "cpp"
)

type submitForm struct {
	Problem, Key          string
	Languages             []*language.Language
	Language, Code, Entry string
	OutputOnly            bool
	// HadFiles and SignedOut describe a refusal.
	HadFiles, SignedOut bool
}

func newSubmitForm(r *route.Request, problemID string, languages []*language.Language) submitForm {
	return submitForm{Problem: problemID, Key: rand.Text(), Languages: languages, Language: r.Cookies(languageCookie, usualLanguage)}
}

// refusedForm gives an author's code back. It reads nothing from the store, since
// the refusal may be for overload.
func (p *Pages) refusedForm(r *route.Request, f *route.Failure) submitForm {
	form := newSubmitForm(r, r.Params("id"), p.service.Languages())
	// After a failure of ours the code may have been stored, so the key stays.
	form.Key = cmp.Or(r.Query("key"), form.Key)
	form.Language = cmp.Or(r.FormValue("language"), form.Language)
	form.Code, form.Entry = r.FormValue("code"), r.FormValue("entry")
	form.OutputOnly = r.FormValue("outputs") != ""
	form.HadFiles, form.SignedOut = len(chosenFiles(r)) > 0, f.Status == http.StatusUnauthorized
	return form
}

func (p *Pages) submit(r *route.Request) error {
	source, err := p.readSource(r)
	if err != nil {
		return err
	}
	id := r.Params("id")
	sub, err := p.service.Submit(r.Scope(), r.Caller, id, source)
	if e, ok := errors.AsType[*service.Error](err); ok && e.Reason == service.KeyReused {
		// The author went back and changed the code. The browser sends the form
		// again, under a key that a double click would arrive at too.
		key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", r.Caller.Key, source.Language, source.Entry, source.Files))
		return r.Redirect(fmt.Sprintf("%s/submit?key=%x", problemPath(id), key[:16]), http.StatusTemporaryRedirect)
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
	code := strings.ReplaceAll(r.FormValue("code"), "\r\n", "\n") // a form sends every line end as CRLF
	if strings.TrimSpace(code) == "" {
		return source, mistake(r, "empty")
	}
	source.Files = []judge.SourceFile{{Data: []byte(code)}}
	return source, nil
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
