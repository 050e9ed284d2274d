package api

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"gavel/judge"
	"gavel/web/route"
	"gavel/web/service"
)

var errTooManyFiles = service.Errorf(service.TooLarge, "Send fewer than %d files. Outputs can go in one zip.", route.MaxFiles)

// draft is the body of a submission or a custom run.
type draft struct {
	Problem      problemID  `json:"problem"`
	Language     string     `json:"language"`
	Source       string     `json:"source"`
	SourceBase64 []byte     `json:"source_base64"`
	Filename     string     `json:"filename"`
	Files        draftFiles `json:"files"`
	Entry        string     `json:"entry"`
	Input        string     `json:"input"`
}

type draftFile struct {
	Name          string `json:"name"`
	Content       string `json:"content"`
	ContentBase64 []byte `json:"content_base64"`
}

type draftFiles []draftFile

// UnmarshalJSON counts first, since millions of empty objects would take twenty times their size.
func (files *draftFiles) UnmarshalJSON(data []byte) error {
	var count []struct{}
	if json.Unmarshal(data, &count) == nil && len(count) >= route.MaxFiles {
		return errTooManyFiles
	}
	return strictDecoder(data).Decode((*[]draftFile)(files))
}

// problemID is a string that may be written as a number, as many banks' ids are.
type problemID string

func (id *problemID) UnmarshalJSON(data []byte) error {
	if '0' <= data[0] && data[0] <= '9' {
		*id = problemID(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(id))
}

func readDraft(r *route.Request) (d draft, source judge.Source, err error) {
	if boundary := r.Request().Header.MultipartFormBoundary(); len(boundary) > 0 {
		d, err = readForm(r.Request().Body(), boundary)
	} else {
		d, err = decode[draft](r)
	}
	if err != nil {
		return d, source, err
	}
	if len(d.Files) == 0 {
		d.Files = []draftFile{{d.Filename, d.Source, d.SourceBase64}}
	} else if d.Source != "" || d.SourceBase64 != nil {
		return d, source, service.Errorf(service.Invalid, "Send either a source or files, not both.")
	}
	source = judge.Source{Language: d.Language, Entry: d.Entry}
	for _, f := range d.Files {
		data := f.ContentBase64
		if f.Content != "" {
			if data != nil {
				return d, source, service.Errorf(service.Invalid, "Send a file either as text or in base64, not both.")
			}
			if mangled(f.Content, r.Request().Body()) {
				return d, source, errNotUTF8
			}
			data = []byte(f.Content)
		}
		source.Files = append(source.Files, judge.SourceFile{Name: f.Name, Data: data})
	}
	return d, source, nil
}

// mangled reports whether decoding made up a replacement character, as it does
// for the half surrogates in which Python writes bytes that are not UTF-8.
func mangled(text string, body []byte) bool {
	const replacement = string(utf8.RuneError)
	return strings.Contains(text, replacement) &&
		!bytes.Contains(body, []byte(replacement)) && !bytes.Contains(bytes.ToLower(body), []byte(`\ufffd`))
}

func readForm(body, boundary []byte) (d draft, err error) {
	fields := map[string]*string{"problem": (*string)(&d.Problem), "language": &d.Language, "entry": &d.Entry, "input": &d.Input}
	err = route.ReadForm(body, boundary, errTooManyFiles, func(name, fileName string, data []byte) bool {
		switch {
		case fields[name] != nil:
			*fields[name] = string(data)
		case name == "source":
			d.Files = append(d.Files, draftFile{Name: fileName, ContentBase64: data})
		default:
			return false
		}
		return true
	})
	return d, err
}
