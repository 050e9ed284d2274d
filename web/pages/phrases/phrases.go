// Package phrases translates what the service and the judge say. They speak English, and
// verdicts are stored so, so a phrase is recognised by the format that it was made from.
package phrases

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"gavel/assets"
)

// Book has one language's phrases, the most specific first.
type Book []phrase

type phrase struct {
	format, translation string
	// longest is the format's longest fixed piece, which rules most texts out quickly.
	longest string
	pattern *regexp.Regexp
	verbs   []string
}

// maxPhraseDepth bounds phrases within phrases, as in "row 3: the name is empty".
const maxPhraseDepth = 4

var formatVerb = regexp.MustCompile(`%[.\d]*[a-z%]`)

// Read takes the embedded phrases of the language with a tag.
func Read(tag string) (phrases Book, _ error) {
	names, err := fs.Glob(assets.Translations, "phrases/*"+tag+".toml")
	for _, name := range names {
		var translations map[string]string
		if _, err := toml.DecodeFS(assets.Translations, name, &translations); err != nil {
			return nil, err
		}
		for format, translation := range translations {
			phrases = append(phrases, newPhrase(format, translation))
		}
	}
	fixed := func(p phrase) int { return len(formatVerb.ReplaceAllString(p.format, "")) }
	slices.SortFunc(phrases, func(a, b phrase) int { return cmp.Or(fixed(b)-fixed(a), cmp.Compare(a.format, b.format)) })
	return phrases, err
}

// Has reports whether a format has a translation.
func (b Book) Has(format string) bool {
	return slices.ContainsFunc(b, func(p phrase) bool { return p.format == format })
}

func newPhrase(format, translation string) phrase {
	p := phrase{format: format, translation: translation}
	verbs, pattern := formatVerb.FindAllString(format, -1), ""
	for i, piece := range formatVerb.Split(format, -1) {
		if pattern += regexp.QuoteMeta(piece); len(piece) > len(p.longest) {
			p.longest = piece
		}
		switch {
		case i == len(verbs):
		case verbs[i] == "%%":
			pattern += "%"
		default:
			p.verbs = append(p.verbs, verbs[i])
			pattern += verbPattern(verbs[i])
		}
	}
	p.pattern = regexp.MustCompile("^" + pattern + "$")
	return p
}

func verbPattern(verb string) string {
	const text = `"(?:\\.|[^"\\])*"`
	switch verb[len(verb)-1] {
	case 'd', 'f', 'g':
		return `([-+.\de]+)`
	case 'q':
		return "(" + text + ")"
	}
	return "((?:" + text + "|.)*?)" // What is quoted is users' text, and ends no part of a phrase.
}

// Say translates each line of a text that is a known phrase, and leaves the others.
func (b Book) Say(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = b.sayLine(line, maxPhraseDepth)
	}
	return strings.Join(lines, "\n")
}

func (b Book) sayLine(line string, depth int) string {
	const longestPhrase = 2000
	if depth == 0 || len(line) > longestPhrase {
		return line
	}
	for _, p := range b {
		if !strings.Contains(line, p.longest) {
			continue
		}
		if match := p.pattern.FindStringSubmatch(line); match != nil {
			var values []string
			for i, value := range match[1:] {
				if !strings.HasSuffix(p.verbs[i], "q") {
					value = b.sayLine(value, depth-1)
				}
				values = append(values, fmt.Sprintf("{%d}", i+1), value)
			}
			return strings.NewReplacer(values...).Replace(p.translation)
		}
	}
	return line
}
