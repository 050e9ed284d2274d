package judge

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gavel/judge/language"
	"gavel/judge/problem"
)

// The limits on any source; a problem or a server may set lower ones.
const (
	MaxSourceFiles = 200
	MaxSourceSize  = 16 << 20
	maxNameLength  = 255
	maxFolderDepth = 16
)

// SourceFile is one submitted file. A lone one needs no name.
type SourceFile struct {
	Name string
	Data []byte
}

// Source is what an author submits: code, or for an output-only problem the outputs.
type Source struct {
	// Language is an id. Without one, the files' extensions give a family, and
	// the source gets the first of its versions that compiles it.
	Language string
	// Fallbacks are further ids of Language's family, tried in order if it does not compile the source.
	Fallbacks []string
	Files     []SourceFile
	// Entry names the file or class to start, where there is a choice.
	Entry string

	// candidates replace Language for a package's own solutions.
	candidates []*language.Language
}

// Check says why a source cannot be submitted to a problem, in words fit for its author.
// For a run without a problem, p is nil.
func (j *Judge) Check(p *problem.Problem, s Source) error {
	if p == nil {
		p = &problem.Problem{}
	}
	if len(s.Files) == 0 {
		return errors.New("the source is empty")
	}
	if p.OutputOnly {
		_, err := matchOutputs(p, s.Files)
		return err
	}
	if err := checkFiles(s.Files, cmp.Or(p.Limits.Source, MaxSourceSize)); err != nil {
		return err
	}
	_, err := j.candidates(p, s)
	return err
}

func checkFiles(files []SourceFile, limit int64) error {
	if len(files) > MaxSourceFiles {
		return fmt.Errorf("the source has %d files; the limit is %d", len(files), MaxSourceFiles)
	}
	size, blank := 0, true
	for i, f := range files {
		size, blank = size+len(f.Data), blank && len(bytes.TrimSpace(f.Data)) == 0
		if len(files) == 1 {
			break // Its name serves only to tell the language.
		}
		if !validName(f.Name) {
			return fmt.Errorf("%.80q cannot be the name of a source file", f.Name)
		}
		if slices.ContainsFunc(files[:i], func(other SourceFile) bool { return namesClash(f.Name, other.Name) }) {
			return fmt.Errorf("the source has two files or folders named %q", f.Name)
		}
	}
	if blank {
		return errors.New("the source is empty")
	}
	if int64(size) > limit {
		return fmt.Errorf("the source has %d bytes; the limit is %d", size, limit)
	}
	return nil
}

func validName(name string) bool {
	return fs.ValidPath(name) && len(name) <= maxNameLength && strings.Count(name, "/") <= maxFolderDepth &&
		name[0] != '.' && !strings.ContainsFunc(name, unicode.IsControl)
}

func namesClash(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

// candidates are the languages to try on a source, all of one family.
func (j *Judge) candidates(p *problem.Problem, s Source) (languages []*language.Language, err error) {
	switch {
	case s.candidates != nil:
		return s.candidates, nil
	case s.Language != "":
		l, getErr := j.languages.Get(s.Language)
		languages, err = []*language.Language{l}, getErr
		for _, id := range s.Fallbacks {
			if other, missing := j.languages.Get(id); missing == nil {
				languages = append(languages, other)
			}
		}
	case len(s.Files) == 1 && s.Files[0].Name == "":
		return nil, errors.New("the source names no language")
	default:
		var names []string
		for _, f := range s.Files {
			names = append(names, f.Name)
		}
		languages, err = j.languages.Guess(names...)
	}
	if err == nil && len(p.Languages) > 0 && !slices.Contains(p.Languages, languages[0].Family) {
		err = fmt.Errorf("this problem does not take %s; it takes %s", languages[0].Name, strings.Join(p.Languages, ", "))
	}
	return languages, err
}

// assemble puts a source together with the code that the problem adds to it.
func (j *Judge) assemble(p *problem.Problem, s Source) (language.Source, error) {
	languages, err := j.candidates(p, s)
	if err != nil {
		return language.Source{}, err
	}
	l := languages[0]
	include := includeFor(p, l)
	jury, err := readFiles(include.Files)
	if err != nil {
		return language.Source{}, err
	}
	whole := language.Source{Languages: languages, Entry: s.Entry, GBKData: func() bool { return hasNonUTF8Tests(p) }}
	whole.Flags = map[string][]string{}
	for id, terms := range p.LanguageTerms {
		whole.Flags[id] = terms.Flags
	}
	for _, f := range s.Files {
		own := language.File{Name: f.Name, Data: f.Data}
		if len(s.Files) == 1 {
			own.Name, own.Before, own.After = loneName(p, l, f.Name, jury), include.Prepend, include.Append
		} else if include.Prepend+include.Append != "" && l.Reads(f.Name) {
			own.Before, own.After, include = include.Prepend, include.Append, problem.Include{}
		}
		if !slices.ContainsFunc(jury, func(other SourceFile) bool { return namesClash(own.Name, other.Name) }) {
			whole.Files = append(whole.Files, own)
		}
	}
	for _, f := range jury {
		whole.Files = append(whole.Files, language.File{Name: f.Name, Data: f.Data, Jury: true})
	}
	return whole, nil
}

func includeFor(p *problem.Problem, l *language.Language) problem.Include {
	if include, own := p.Includes[l.Family]; own {
		return include
	}
	return p.Includes[""]
}

// loneName names a source of one file. A jury's driver calls it by a name,
// which the package's own solutions or the driver's imports show, and must not replace it.
func loneName(p *problem.Problem, l *language.Language, given string, jury []SourceFile) string {
	if !slices.ContainsFunc(jury, func(f SourceFile) bool { return l.Reads(f.Name) }) {
		if path.Ext(given) == ".mjs" && l.Reads(given) {
			return "main.mjs" // The extension makes it a module.
		}
		return ""
	}
	var names []string
	for _, s := range p.Solutions {
		if len(s.Files) == 1 {
			names = append(names, s.Files[0].Name)
		}
	}
	likely := append(slices.Clone(names), "solution"+l.Extensions[0], p.Name+l.Extensions[0])
	if i := slices.IndexFunc(likely, func(name string) bool { return l.Reads(name) && imports(jury, name) }); i >= 0 {
		names = slices.Insert(names, 0, likely[i])
	} else if slices.Contains(names, given) {
		names = []string{given}
	}
	for _, name := range append(names, path.Base(given), "solution"+l.Extensions[0]) {
		if validName(name) && l.Reads(name) && !slices.ContainsFunc(jury, func(f SourceFile) bool { return f.Name == name }) {
			return name
		}
	}
	return "submission" + l.Extensions[0]
}

// moduleUse matches a Python, Rust or JavaScript source's use of a module.
var moduleUse = regexp.MustCompile(`(?m)(?:^\s*(?:import|from|mod)\s+|["']\./)(\w+)`)

// imports reports whether any of the files uses the named one as a module.
func imports(files []SourceFile, name string) bool {
	return slices.ContainsFunc(files, func(f SourceFile) bool {
		return slices.ContainsFunc(moduleUse.FindAllSubmatch(f.Data, -1), func(use [][]byte) bool { return string(use[1])+path.Ext(name) == name })
	})
}

func readFiles(files []problem.File) ([]SourceFile, error) {
	read := make([]SourceFile, len(files))
	for i, f := range files {
		data, err := os.ReadFile(f.Path)
		if err != nil {
			return nil, err
		}
		read[i] = SourceFile{f.Name, data}
	}
	return read, nil
}

// hasNonUTF8Tests looks at the start of each test for text in an older encoding.
func hasNonUTF8Tests(p *problem.Problem) bool {
	const enough = 4096
	for test := range p.Tests.All() {
		for _, f := range []problem.File{test.Input, test.Answer} {
			file, err := os.Open(f.Path)
			if err != nil {
				continue // Running the test will report it.
			}
			start, _ := io.ReadAll(io.LimitReader(file, enough))
			_ = file.Close()
			if len(start) == enough { // The last character may be cut.
				start = bytes.TrimRightFunc(start, func(r rune) bool { return r == utf8.RuneError })
			}
			if !utf8.Valid(start) {
				return true
			}
		}
	}
	return false
}
