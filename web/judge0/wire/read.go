package wire

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"

	"gavel/judge/language"
	"gavel/judge/problem/tree"
)

// Rules say what a server takes.
type Rules struct {
	Bounds
	// Installed finds one of gavel's languages.
	Installed func(id string) (*language.Language, error)
	// CheckCallback says why an address may not be called.
	CheckCallback func(address string) error
}

// Faults are what is wrong with a request, by attribute. They are the body of a 422.
type Faults map[string][]string

const (
	blank       = "can't be blank"
	maxPathName = 255
)

// reading is one request being read.
type reading struct {
	Rules
	given  Attributes
	faults Faults
}

// Read checks a request and fills in its defaults. It gives the request or its faults.
func (rules Rules) Read(given Attributes, base64 bool) (*Request, Faults) {
	r := reading{rules, given, Faults{}}
	request := &Request{
		Source: r.text("source_code", base64), Stdin: r.text("stdin", base64), Expected: r.text("expected_output", base64),
		Options: r.words("compiler_options"), Arguments: r.words("command_line_arguments"),
		Zip: r.text("additional_files", true), Callback: r.callback(),
		Limits: map[string]float64{}, Switches: map[string]bool{},
	}
	for name, l := range limits {
		request.Limits[name] = r.limit(name, l)
	}
	for _, name := range switches {
		if value := strings.ToLower(string(r.text(name, false))); !slices.Contains([]string{"", "false", "f", "0", "off"}, value) {
			request.Switches[name] = true
		}
	}
	if request.Switches[network] {
		r.fault(network, "enabling network is not allowed")
	}
	r.language(request)
	r.program(request)
	if len(r.faults) > 0 {
		return nil, r.faults
	}
	return request, nil
}

func (r reading) fault(name, text string) { r.faults[name] = append(r.faults[name], text) }

func (r reading) check(name string, err error) {
	if err != nil {
		r.fault(name, err.Error())
	}
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

func (r reading) text(name string, base64 bool) []byte {
	value, err := text(r.given[attribute(name)])
	if base64 && value != nil {
		value, err = decode64(value)
	}
	r.check(name, err)
	return value
}

// Split cuts options or arguments into words by a shell's rules of quoting. Nothing is expanded or run.
func Split(words []byte) ([]string, error) {
	if bytes.ContainsRune(words, 0) {
		return nil, errors.New("can't hold a zero byte")
	}
	split, err := shellquote.Split(strings.TrimSpace(string(words)))
	if err != nil {
		return nil, errors.New("has a quote or a backslash that is not closed")
	}
	return split, nil
}

func (r reading) words(name string) []byte {
	words := r.text(name, false)
	if utf8.RuneCount(words) > maxWords {
		r.fault(name, tooLong(maxWords))
	} else {
		_, err := Split(words)
		r.check(name, err)
	}
	return words
}

func tooLong(most int) string { return fmt.Sprintf("is too long (maximum is %d characters)", most) }

func (r reading) callback() []byte {
	const name = "callback_url"
	address := bytes.TrimSpace(r.text(name, false))
	if len(address) > maxURL {
		r.fault(name, tooLong(maxURL))
	} else if len(address) > 0 {
		r.check(name, r.CheckCallback(string(address)))
	}
	return address
}

func (r reading) limit(name string, l limit) float64 {
	given := bytes.TrimSpace(r.text(name, false))
	if len(given) == 0 {
		return r.usual(name)
	}
	value, err := strconv.ParseFloat(string(given), 64)
	switch {
	case err != nil || math.IsNaN(value):
		r.fault(name, "is not a number")
	case value < 1 && (name == Processes || name == Repeats):
		r.fault(name, "must be greater than 0")
	case value < l.least:
		r.fault(name, fmt.Sprint("must be greater than or equal to ", l.least))
	case value > r.Most(name):
		r.fault(name, "must be less than or equal to "+l.format(r.Most(name)))
	case !l.seconds:
		return math.Trunc(value)
	}
	return value
}

func (r reading) language(request *Request) {
	const name = "language_id"
	given := bytes.TrimSpace(r.text(name, false))
	if len(given) == 0 {
		r.fault(name, blank)
	}
	request.Language, _ = strconv.Atoi(strings.TrimSuffix(string(given), ".0")) // No language has the id 0.
	own, err := r.Installed(LanguageOf(request.Language).Own)
	if err != nil {
		r.fault(name, fmt.Sprintf("language with id %.40s doesn't exist", given))
	} else if own.Compiler == "" && !isBlank(request.Options) {
		r.fault("compiler_options", "setting compiler options is only allowed for compiled languages")
	}
}

// program checks the source and the files, without unpacking any.
func (r reading) program(request *Request) {
	const source, zip = "source_code", "additional_files"
	multiFile := request.Language == MultiFile
	if multiFile && !isBlank(request.Source) {
		r.fault(source, "must be blank")
	} else if !multiFile && isBlank(request.Source) && r.faults[source] == nil {
		r.fault(source, blank)
	}
	if len(request.Zip) == 0 {
		if multiFile && r.faults[zip] == nil {
			r.fault(zip, blank)
		}
		return
	}
	files, err := tree.Index(request.Zip, MaxZipEntries, MaxUnzipped)
	switch {
	case err != nil:
		r.fault(zip, fmt.Sprintf("%.400s", err))
	case slices.ContainsFunc(files, func(f *tree.Entry) bool { return len(f.Path) > maxPathName }):
		r.fault(zip, fmt.Sprintf("holds a path of more than %d bytes", maxPathName))
	case multiFile && !slices.ContainsFunc(files, func(f *tree.Entry) bool { return f.Path == language.RunScript }):
		r.fault(zip, `must hold a script named "run" at its root, outside any folder`)
	}
}
