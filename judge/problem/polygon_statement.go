package problem

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gavel/judge/problem/tree"
)

// polygonLanguages gives the tags for Polygon's names of human languages.
var polygonLanguages = map[string]string{
	"arabic": "ar", "armenian": "hy", "azerbaijani": "az", "belarusian": "be", "bengali": "bn", "bulgarian": "bg",
	"chinese": "zh", "croatian": "hr", "czech": "cs", "danish": "da", "dutch": "nl", "english": "en", "estonian": "et",
	"finnish": "fi", "french": "fr", "georgian": "ka", "german": "de", "greek": "el", "hebrew": "he", "hindi": "hi",
	"hungarian": "hu", "indonesian": "id", "italian": "it", "japanese": "ja", "kazakh": "kk", "korean": "ko",
	"kyrgyz": "ky", "latvian": "lv", "lithuanian": "lt", "mongolian": "mn", "norwegian": "no", "persian": "fa",
	"polish": "pl", "portuguese": "pt", "romanian": "ro", "russian": "ru", "serbian": "sr", "slovak": "sk",
	"spanish": "es", "swedish": "sv", "tajik": "tg", "thai": "th", "turkish": "tr", "ukrainian": "uk", "uzbek": "uz",
	"vietnamese": "vi",
}

// polygonSections are a statement's parts, each with the command that heads it.
var polygonSections = [][2]string{
	{"legend.tex", ""}, {"input.tex", `\InputFile`}, {"output.tex", `\OutputFile`}, {"interaction.tex", `\Interaction`},
	{"scoring.tex", `\Scoring`}, {"example.01", `\Examples`}, {"notes.tex", `\Note`},
}

func (p *polygon) readStatements() {
	titles := map[string]string{}
	var languages []string
	for _, name := range p.xml.Names {
		titles[name.Language] = name.Value
		languages = append(languages, name.Language)
		p.Title = cmp.Or(p.Title, name.Value)
	}
	p.Title = cmp.Or(titles["english"], p.Title)
	for _, s := range p.xml.Statements {
		languages = append(languages, s.Language)
	}
	slices.Sort(languages)
	for _, lang := range slices.Compact(languages) {
		if s, ok := p.readStatement(lang); ok {
			s.Language, s.Title = polygonLanguages[lang], titles[lang]
			p.addStatement(s)
		}
		p.readExamples(p.root.Find("statement-sections/" + lang))
		p.readExamples(p.root.Find("statements/" + lang))
	}
	if len(p.Samples) > 0 || p.Interactor != nil {
		return
	}
	for t := range p.Tests.All() {
		if t.Sample && !t.Input.IsZero() && !t.Answer.IsZero() {
			p.Samples = append(p.Samples, Sample{Input: t.Input, Output: t.Answer})
		}
	}
}

// readStatement takes the sections, or else the first whole statement that is listed.
func (p *polygon) readStatement(lang string) (Statement, bool) {
	if dir := p.root.Find("statement-sections/" + lang); dir.Find("legend.tex") != nil {
		var text strings.Builder
		for _, section := range polygonSections {
			if e := dir.Find(section[0]); p.usable(e) {
				text.WriteString(section[1] + "\n")
				if e.Ext() == ".tex" {
					text.WriteString(p.text(e) + "\n\n")
				}
			}
		}
		return Statement{Markup: LaTeX, Text: p.write("problem.tex", text.String()), Images: p.illustrations(dir, text.String())}, true
	}
	for _, listed := range p.xml.Statements {
		if e := p.root.Find(listed.Path); listed.Language == lang && p.usable(e) && markups[e.Ext()] != "" {
			ownSamples := e.Ext() != ".tex"
			s := p.statement(p.root.Find(strings.TrimSuffix(e.Path, e.Name)), e, "", func(text string) string {
				ownSamples = ownSamples || strings.Contains(text, `\exmp{`)
				return text
			})
			s.HasSamples = ownSamples
			return s, true
		}
	}
	return Statement{}, false
}

var exampleName = regexp.MustCompile(`^example\.\d+$`)

// readExamples takes the samples as the statement shows them, unless another folder gave them.
func (p *polygon) readExamples(dir *tree.Entry) {
	if len(p.Samples) > 0 {
		return
	}
	for _, e := range dir.Children() {
		if output := dir.Find(e.Name + ".a"); exampleName.MatchString(e.Name) && p.usable(e) && p.usable(output) {
			p.Samples = append(p.Samples, Sample{Input: p.data(e), Output: p.data(output)})
		}
	}
}
