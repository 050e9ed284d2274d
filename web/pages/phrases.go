package pages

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

// phrase translates something that the service or the judge says. They speak English, and
// verdicts are stored so, so a phrase is recognised by the format that it was made from.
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

// readPhrases puts the most specific first.
func readPhrases(tag string) (phrases []phrase) {
	for _, name := range must(fs.Glob(assets.Translations, "phrases/*"+tag+".toml")) {
		var translations map[string]string
		must(toml.DecodeFS(assets.Translations, name, &translations))
		for format, translation := range translations {
			phrases = append(phrases, newPhrase(format, translation))
		}
	}
	fixed := func(p phrase) int { return len(formatVerb.ReplaceAllString(p.format, "")) }
	slices.SortFunc(phrases, func(a, b phrase) int { return cmp.Or(fixed(b)-fixed(a), cmp.Compare(a.format, b.format)) })
	return phrases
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

// say translates each line of a text that is a known phrase, and leaves the others.
func (l *locale) say(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = l.sayLine(line, maxPhraseDepth)
	}
	return strings.Join(lines, "\n")
}

func (l *locale) sayLine(line string, depth int) string {
	const longestPhrase = 2000
	if depth == 0 || len(line) > longestPhrase {
		return line
	}
	for _, p := range l.phrases() {
		if !strings.Contains(line, p.longest) {
			continue
		}
		if match := p.pattern.FindStringSubmatch(line); match != nil {
			var values []string
			for i, value := range match[1:] {
				if !strings.HasSuffix(p.verbs[i], "q") {
					value = l.sayLine(value, depth-1)
				}
				values = append(values, fmt.Sprintf("{%d}", i+1), value)
			}
			return strings.NewReplacer(values...).Replace(p.translation)
		}
	}
	return line
}
