package statement

import (
	"bytes"
	"encoding/xml"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"gavel/judge/problem"
)

func FuzzMarkdown(f *testing.F) { fuzzMarkup(f, problem.Markdown) }
func FuzzHTML(f *testing.F)     { fuzzMarkup(f, problem.HTML) }
func FuzzLaTeX(f *testing.F)    { fuzzMarkup(f, problem.LaTeX) }

func fuzzMarkup(f *testing.F, markup problem.Markup) {
	for i := range pieces {
		f.Add(strings.Join(pieces[i:min(i+4, len(pieces))], ""))
	}
	f.Add(`\newcommand{\p}[2][x]{#1^{#2}} \section*{Input} $\p{2} \le \frac{a_i}{\sqrt[3]{n}}$ \input{limits} \[\maxn\] \verb|a|`)
	f.Add(`\begin{tabular}{|l|*{2}{c}|} \multicolumn{2}{c}{a} & b \\ \hline \end{tabular} \begin{itemize}\item[a] b\end{itemize}`)
	f.Add("# T\n| a | b |\n|-|-|\n| $x|y$ | ![c](cat.png) |\n\n$$\\sum_{i=1}^n$$ [^1]\n\n[^1]: <span class=math>\\(a\\)</span>")
	fixture := newFixture(f)
	f.Fuzz(func(t *testing.T, text string) {
		s := problem.Statement{Markup: markup, Text: fixture.file("text", text), Images: fixture.images}
		parts, _ := Render(&fixture.problem, s, func(problem.File) string { return "/files/own" }) // a refusal is safe too
		for _, part := range parts {
			page, err := html.Parse(strings.NewReader(string(part.HTML)))
			if err != nil {
				t.Fatal(err)
			}
			for n := range page.Descendants() {
				if n.Type == html.ElementNode && isActive(n) {
					t.Fatalf("it gave %s", part.HTML)
				}
			}
		}
	})
}

// isActive is harmless for any text, which may spell its marks in a harmless place.
func isActive(n *html.Node) bool {
	bare := &html.Node{Data: n.Data}
	for _, a := range n.Attr {
		inert := a.Key == "alt" || a.Key == "title" || a.Key == "data-tex" || a.Key == "src" && dataURL.MatchString(a.Val) ||
			a.Key == "href" && !strings.HasPrefix(strings.ToLower(strings.TrimSpace(a.Val)), "javascript:")
		if !inert {
			bare.Attr = append(bare.Attr, a)
		}
	}
	return !harmless(bare)
}

func FuzzSVG(f *testing.F) {
	f.Add(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:l="http://www.w3.org/1999/xlink"><use l:href="#a"/><style>a{fill:url(#g)}</style></svg>`)
	f.Add(`<?xml version="1.0" encoding="GBK"?><svg onload="a"><script>b</script><text x="1"><![CDATA[<]]>&amp;</text></svg>`)
	f.Fuzz(func(t *testing.T, text string) {
		picture, err := SafeSVG(strings.NewReader(text))
		if err != nil {
			return
		}
		decoder := xml.NewDecoder(bytes.NewReader(picture))
		for decoder.InputOffset() < int64(len(picture)) {
			token, err := decoder.Token()
			if err != nil {
				t.Fatalf("%v in %s", err, picture)
			}
			element, _ := token.(xml.StartElement)
			active := element.Name.Local == "script" || element.Name.Local == "foreignObject"
			for _, a := range element.Attr {
				active = active || strings.HasPrefix(a.Name.Local, "on")
			}
			if active {
				t.Fatalf("it gave %s", picture)
			}
		}
	})
}
