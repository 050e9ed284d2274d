// Package export writes a problem as a package in the current Kattis format, 2025-09.
//
// The Kattis files say as much as that format can, for any judge to read. Where
// they fall short of the problem, a [problem.Extension] beside them holds the
// problem itself, so that gavel reads back exactly what it wrote.
package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gavel/judge/problem"
)

// Write streams the problem as a zip archive. The problem must have all its
// tests, as after the judge has prepared it; if not, nothing is written.
func Write(w io.Writer, p *problem.Problem) error {
	for t := range p.Tests.All() {
		if t.Input.IsZero() || t.Answer.IsZero() && p.Interactor == nil {
			return fmt.Errorf("test %s has yet to be generated", t.Name)
		}
	}
	b := &builder{source: p, kept: *p, adapted: needsAdapter(p), taken: map[string]bool{}, testNames: map[string]string{}}
	b.extendIf(shortName(p) != p.Name || !strings.HasPrefix(p.Format, "kattis"))
	b.addStatements()
	b.addOutputValidator()
	b.addInputValidators()
	b.addTests()
	b.addIncludes()
	b.addSolutions()
	b.addOtherFiles()
	if err := b.addConfig(); err != nil {
		return err
	}
	return b.writeZip(w, shortName(p))
}

// FileName is what the archive should be called: the format ties it to the folder inside.
func FileName(p *problem.Problem) string { return shortName(p) + ".zip" }

var notInShortName = regexp.MustCompile(`[^a-z0-9]`)

func shortName(p *problem.Problem) string {
	return cmp.Or(notInShortName.ReplaceAllString(strings.ToLower(p.Name), ""), "problem")
}

// builder plans a package. It reads no test data until the plan is written.
type builder struct {
	source *problem.Problem
	// kept becomes the source with each file at its place in the package.
	kept problem.Problem

	entries []entry
	taken   map[string]bool // paths, in lower case
	err     error

	adapted  bool     // outputs are judged through the adapter
	extended bool     // the Kattis files alone would not read back as the source
	missed   []string // what other judges will do differently

	checkerSetsScale bool // the tests' own points do not reach the full score

	titles         map[string]string // by language
	testNames      map[string]string // from the source's to the package's
	validatorNames map[string]string // likewise, for input validators
}

func (b *builder) extendIf(needed bool) { b.extended = b.extended || needed }

// missIf notes something that only the extension can say.
func (b *builder) missIf(needed bool, what string) {
	if needed && !slices.Contains(b.missed, what) {
		b.extended, b.missed = true, append(b.missed, what)
	}
}

func (b *builder) addIncludes() {
	b.kept.Includes = maps.Clone(b.source.Includes)
	for _, family := range slices.Sorted(maps.Keys(b.source.Includes)) {
		include := b.source.Includes[family]
		b.missIf(include.Prepend+include.Append != "", "code before and after the submitted source")
		b.extendIf(len(include.Files) == 0)
		include.Files = b.placeAll("include/"+safeName(cmp.Or(languageCode(family), "default"))+"/", include.Files)
		b.kept.Includes[family] = include
	}
}

func (b *builder) addOtherFiles() {
	p := b.source
	b.kept.Attachments = nil
	for _, f := range p.Attachments {
		name := safePath(f.Name)
		if !strings.HasPrefix(name, "templates/") { // the only folder that the format allows
			name = strings.ReplaceAll(name, "/", "_")
		}
		b.extendIf(name != f.Name)
		b.kept.Attachments = append(b.kept.Attachments, b.place("attachments/"+name, f))
	}
	if p.Grader != nil {
		b.missIf(true, "the grader that scores groups")
		b.kept.Grader = new(b.placeProgram("gavel/grader/", *p.Grader))
	}
	b.kept.Generators, b.kept.Warnings = nil, nil
	for _, name := range slices.Sorted(maps.Keys(p.Generators)) {
		b.placeAll(b.claim("generators/"+safeName(name))+"/", p.Generators[name].Files)
	}
}

// addExtension comes last, as it vouches for every other file.
func (b *builder) addExtension(config string) error {
	x := problem.Extension{Version: problem.ExtensionVersion, Problem: b.kept, Config: config, Derived: map[string]string{}}
	for _, e := range b.entries {
		if !e.derived {
			continue
		}
		if err := e.read(func(content io.Reader) (err error) {
			x.Derived[e.path], err = problem.Digest(content)
			return err
		}); err != nil {
			return err
		}
	}
	text, err := json.MarshalIndent(x, "", "\t")
	if err != nil {
		return fmt.Errorf("%s: %w", problem.ExtensionFile, err)
	}
	if len(text) >= problem.MaxExtensionSize {
		return fmt.Errorf("%s would be larger than %d MiB", problem.ExtensionFile, problem.MaxExtensionSize>>20)
	}
	b.write(problem.ExtensionFile, string(text)+"\n")
	return nil
}
