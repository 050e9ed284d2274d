package export

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"gavel/judge/problem"
)

var extensions = map[problem.Markup]string{
	problem.Markdown: ".md", problem.HTML: ".md", problem.LaTeX: ".tex", problem.PDF: ".pdf",
}

// attachmentScheme is how a Hydro statement refers to an attachment.
const attachmentScheme = "file://"

// polygonCommands pairs the LaTeX that only Polygon defines with the format's own.
var polygonCommands = []string{
	`\InputFile`, `\section*{Input}`, `\OutputFile`, `\section*{Output}`, `\Interaction`, `\section*{Interaction}`,
	`\Scoring`, `\section*{Scoring}`, `\Examples`, `\remainingsamples`, `\Notes`, `\section*{Notes}`, `\Note`, `\section*{Notes}`,
	"$$$", "$",
}

func (b *builder) addStatements() {
	p := b.source
	b.titles, b.kept.Statements = map[string]string{}, nil
	images := map[problem.File]problem.File{} // languages share them
	for _, s := range p.Statements {
		b.kept.Statements = append(b.kept.Statements, b.addStatement(s, images))
	}
	if len(p.Statements) == 0 {
		b.extended, b.titles["en"] = true, p.Title
		b.write("statement/problem.en.md", "This problem has no statement.\n")
	}
}

func (b *builder) addStatement(s problem.Statement, images map[problem.File]problem.File) problem.Statement {
	code := statementLanguage(s.Language)
	b.extendIf(code != s.Language || s.HasSamples != (s.Markup == problem.PDF))

	var renames []string
	s.Images = slices.Clone(s.Images)
	for i, image := range s.Images {
		if images[image].IsZero() {
			images[image] = b.place("statement/"+imagePath(image.Name), image)
		}
		s.Images[i] = images[image]
		if name := strings.TrimPrefix(pathOf(s.Images[i]), "statement/"); name != image.Name {
			renames = append(renames, image.Name, name)
		}
	}

	for _, f := range b.source.Attachments {
		if link := attachmentScheme + f.Name; s.Markup == problem.Markdown && strings.Contains(b.content(s.Text), link) {
			renames = append(renames, link, imagePath(f.Name))
			if at := "statement/" + imagePath(f.Name); !b.taken[strings.ToLower(at)] {
				b.copy(at, f)
			}
		}
	}

	heading := ""
	if s.Markup == problem.LaTeX && b.source.Format == "polygon" {
		heading, renames = "\\problemname{}\n", append(renames, polygonCommands...)
	}

	at := "statement/problem." + code + extensions[s.Markup]
	if _, repeated := b.titles[code]; !repeated {
		b.titles[code] = cmp.Or(s.Title, b.source.Title)
		if s.Markup != problem.HTML && renames == nil {
			s.Text = b.place(at, s.Text)
			return s
		}
		text := strings.NewReplacer(renames...).Replace(b.content(s.Text))
		if s.Markup == problem.HTML {
			text = htmlBlock(text)
		}
		b.write(at, heading+text)
	}
	b.extended = true
	s.Text = b.place("gavel/statement."+code+safeName("x" + path.Ext(s.Text.Name))[1:], s.Text)
	return s
}

// imagePath keeps the base name of an image that the text refers to by an address.
func imagePath(name string) string {
	if safePath(name) == name {
		return name
	}
	return safeName(path.Base(name))
}

// statementLanguage keeps the language and the country of a tag. The format's default is English.
func statementLanguage(code string) string {
	base, _, region := language.Make(code).Raw()
	switch {
	case base == language.Base{}:
		return "en"
	case region.IsCountry():
		return base.String() + "-" + region.String()
	}
	return base.String()
}

var blankLines = regexp.MustCompile(`\n\s*\n`)

// htmlBlock makes Markdown of HTML, which passes through unchanged until the first blank line.
func htmlBlock(html string) string {
	return "<div>\n" + blankLines.ReplaceAllStringFunc(strings.TrimSpace(html), func(lines string) string {
		return strings.ReplaceAll(lines[:len(lines)-1], "\n", "&#10;") + "\n"
	}) + "\n</div>\n"
}
