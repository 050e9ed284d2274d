package statement

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gavel/judge/problem"
)

// fixture is a problem with two samples and a few files beside its statement.
type fixture struct {
	dir     string
	problem problem.Problem
	images  []problem.File
}

func newFixture(t testing.TB) *fixture {
	t.Helper()
	f := &fixture{dir: t.TempDir()}
	f.problem.Limits.Time = 1500 * time.Millisecond
	for _, n := range []string{"1", "2"} {
		f.problem.Samples = append(f.problem.Samples, problem.Sample{Input: f.file(n+".in", "in"+n), Output: f.file(n+".ans", "out"+n)})
	}
	for _, name := range []string{"Cat.PNG", "图 1.png", "tree.pdf", "tree.svg", "plan.pdf"} {
		f.images = append(f.images, f.file(name, name))
	}
	f.images = append(f.images, f.file("limits.tex", `\def\maxn{10^5}`), f.file("loop.tex", `\input{loop}`))
	f.problem.Attachments = []problem.File{f.file("tool.py", "")}
	return f
}

func (f *fixture) file(name, content string) problem.File {
	path := filepath.Join(f.dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		panic(err)
	}
	return problem.File{Name: name, Path: path, Hash: "hash of " + name}
}

// render writes each sample into the HTML as [number input output].
func (f *fixture) render(markup problem.Markup, text string) (string, error) {
	s := problem.Statement{Markup: markup, Text: f.file("problem."+string(markup), text), Images: f.images}
	parts, err := Render(&f.problem, s, func(f problem.File) string { return "/files/" + strings.ReplaceAll(f.Name, " ", "%20") })
	var out strings.Builder
	for _, part := range parts {
		out.WriteString(string(part.HTML))
		for _, s := range part.Samples {
			fmt.Fprintf(&out, "[%d %s %s]", s.Number, strings.TrimSpace(s.Input.Text), strings.TrimSpace(s.Output.Text))
		}
	}
	return out.String(), err
}

// expect takes pairs of a text and a piece of what it must render to.
func expect(t *testing.T, markup problem.Markup, cases [][2]string) {
	t.Helper()
	f := newFixture(t)
	for _, c := range cases {
		if got, err := f.render(markup, c[0]); err != nil || !strings.Contains(got, c[1]) {
			t.Errorf("%s\n got %s (%v)\nwant %s", c[0], got, err, c[1])
		}
	}
}

func TestMarkdown(t *testing.T) {
	expect(t, problem.Markdown, [][2]string{
		{"# Input", "<h2>Input</h2>"},
		{`$a_1 * b_2 * \{c\}$`, `data-tex="a_1 * b_2 * \{c\}"`},
		{"$a <\nb$", "data-tex=\"a &lt;\nb\""},
		{"$$\na\n- b\n=\n$$", `class="math display" data-tex=" a - b = "`},
		{"from $5 to $10", "<p>from $5 to $10</p>"},
		{"5$ to 10$", "<p>5$ to 10$</p>"},
		{`\$x\$ and $y$`, `<p>$x$ and <span class="math" data-tex="y">`},
		{"`$x$`", "<code>$x$</code>"},
		{"```\n$$\nx\n$$\n```", "<code>$$\nx\n$$\n</code>"},
		{"| a |\n|:-:|\n| $n$ |", `<td style="text-align: center"><span class="math"`},
		{"a[^1]\n\n[^1]: note", `<li id="fn:1">`},
		{"一行\n两行", "<p>一行两行</p>"},
		{"![cat](file://cat.png?type=additional_file)", `<img alt="cat" src="/files/Cat.PNG"/>`},
		{"![](<图 1.png>)", `src="/files/图%201.png"`},
		{"[tool](file://tool.py)", `<a href="/files/tool.py">tool</a>`},
		{"@[pdf](file://plan.pdf)", `<iframe src="/files/plan.pdf#`},
		{"![gone](gone.png)", `<span class="missing">gone gone.png</span>`},
		{"\ufeff# A\r\n\r\nb\r\n", "<h2>A</h2>\n<p>b</p>"},
	})
}

func TestHTML(t *testing.T) {
	expect(t, problem.HTML, [][2]string{
		{`<P>$$$n$$$ and \(m\)`, `data-tex="n"><i>n</i></span> and <span class="math" data-tex="m">`},
		{`<span style="font-family:SimSun;color:#000">字</span>`, "<span>字</span>"},
		{`<img src="data:image/png;base64,AAAA">`, `src="data:image/png;base64,AAAA"`},
		{`<img src="http://example.com/a.png">`, `<a class="missing" href="http://example.com/a.png">`},
		{"<table><tr><td>open", "<table><tbody><tr><td>open</td></tr></tbody></table>"},
		{"$1<n<9$ <b>x</b> <iostream><o:p></o:p>", "9</span> <b>x</b> &lt;iostream&gt;[1"},
		{"</div></div>a", "a[1"},
		{"\xcc\xe2\xc4\xbf", "题目"},
	})
}

func TestPastedFormulasAreShownOnce(t *testing.T) {
	const want = `<p><span class="math" data-tex="10^5">10<sup>5</sup></span></p>`
	expect(t, problem.HTML, [][2]string{
		{`<p><span class="katex"><span class="katex-mathml"><math><semantics><mn>10</mn><annotation encoding="application/x-tex">10^5` +
			`</annotation></semantics></math></span><span class="katex-html">105</span></span>`, want},
		{`<p><span class="katex"><span class="katex-mathml">10510^5</span><span class="katex-html">10<span>5&#8203;</span></span></span>`, want},
		{`<p><span class="katex"><span class="katex-mathml">≠\ne</span><span class="katex-html">/=</span></span>`, "<p>/=</p>"},
		{`<p><span class="MathJax_Preview"></span><span class="MathJax">105</span><script type="math/tex">10^5</script>`, want},
		{`<span class="katex"><span class="katex-mathml">0<n0<n<="" span=""><span class="katex-html">0&lt;n</span></n0<n></span>`, `data-tex="0&lt;n"`},
		{`<math><msup><mn>10</mn> <mn>5</mn></msup></math>`, `data-tex="{10}^{5}">10<sup>5</sup>`},
		{`10<span style="vertical-align:super">5</span><span style="display: none">x</span>`, `super">5</span>[1`},
	})
}

func TestLaTeX(t *testing.T) {
	expect(t, problem.LaTeX, [][2]string{
		{"\\problemname{X}\na % note\nb\n\nc 5\\%", "<p> a b</p><p>c 5%</p>"},
		{`\section*{Input} x`, "<h2>Input</h2><p> x</p>"},
		{`\begin{problem}{T}{i}{o}{1 s}{2 MB}a\InputFile b\end{problem}`, "<p>a</p><h2>Input</h2><p> b</p>"},
		{"``a'' --- <<b>> \\texttt{--x} 1~2", "“a” — «b» <code>--x</code> 1\u00a02"},
		{`\"a \'{e} \c c \v{S} \'{\i} \aa{} Stra\ss e`, "ä é ç Š í å Straße"},
		{`\textbf{a \emph{b}} {\bf c} d \bf{e} f`, "<b>a <i>b</i></b> <b>c</b> d <b>e</b> f"},
		{`$$$a$$$ $$$$$$b$$$$$$`, `class="math" data-tex="a"><i>a</i></span> <span class="math display" data-tex="b">`},
		{`\[ \text{if $x$} \]`, `data-tex=" \text{if $x$} "`},
		{`\begin{eqnarray*}a&=&b\label{e}\end{eqnarray*}`, `data-tex="\begin{array}{rcl}a&amp;=&amp;b\end{array}"`},
		{`\input{limits}$n\le\maxn$`, `data-tex="n\le 10^5"`},
		{`\newcommand{\p}[2][x]{(#1,#2)}\p{a}\p[b]{c}`, "(x,a)(b,c)"},
		{`\newcommand{\bi}{\begin{itemize}}\bi\item a\end{itemize}`, "<ul><li><p> a</p></li></ul>"},
		{`\newenvironment{q}{<}{>}\begin{q}a\end{q}`, "&lt;a&gt;"},
		{`\ifplastex web\else paper\fi.`, "<p> web.</p>"},
		{`\timelimit{} s, \unheard, \mbox{kept}`, `1.5 s, \unheard, kept`},
		{`\begin{enumerate}[(a)]\item x\begin{itemize}\item y\end{itemize}\item z\end{enumerate}`,
			`<ol type="a"><li><p> x</p><ul><li><p> y</p></li></ul></li><li><p> z</p></li></ol>`},
		{`\begin{description}\item[k] v\end{description}`, "<dl><dt>k</dt><dd><p> v</p></dd></dl>"},
		{"\\begin{verbatim}\n%$ {<b>\n\\end{verbatim}", "<pre>%$ {&lt;b&gt;</pre>"},
		{"\\begin{lstlisting}[language=C]\nint a;\n\\end{lstlisting}", "<pre>int a;</pre>"},
		{`\textbf{\verb|}%|}`, "<b><code>}%</code></b>"},
		{`\begin{tabular}{|c|r|}\hline a\&b&c\\\hline\multicolumn{2}{l}{d}\\\end{tabular}`,
			`rowspan="1">a&amp;b</td><td align="right" colspan="1" rowspan="1">c</td></tr><tr><td align="left" colspan="2" rowspan="1">d</td></tr></tbody>`},
		{`\begin{tabular}{ll}\multirow{2}{*}{a}&b\\&c\end{tabular}`, `</tr><tr><td align="left" colspan="1" rowspan="1">c</td></tr>`},
		{`\illustration{.3}{cat}{A cat}`, `<figure class="illustration" style="width: 30%"><img alt="" src="/files/Cat.PNG"/><figcaption>A cat`},
		{`\includegraphics[width=0.5\textwidth]{tree.pdf}`, `style="width: 50%" src="/files/tree.svg"`},
		{`\includegraphics{plan}`, `<a href="/files/plan.pdf">plan.pdf</a>`},
		{`see \ref{b}\begin{figure}\caption{A}\end{figure}\begin{figure}\caption{B}\label{b}\end{figure}`, "see 2"},
		{`\href{https://example.com/a%20b\#c}{x}`, `<a href="https://example.com/a%20b#c">x</a>`},
		{`a\footnote{n}`, `<li id="fn:1">n</li>`},
		{`\textbf{never closed`, "<b>never closed</b>"},
	})
}

func TestFormulasAreReadableWithoutKaTeX(t *testing.T) {
	expect(t, problem.HTML, [][2]string{
		{`$1\le{n}_i\le10^{18}$`, ">1 ≤ <i>n</i><sub><i>i</i></sub> ≤ 10<sup>18</sup></span>"},
		{`$\frac{1+2}{3}$`, ">(1+2)/3<"},
		{`$2^35$`, ">2<sup>3</sup>5<"},
		{`$\left\lfloor\sqrt2\right\rfloor\pmod7$`, ">⌊√2⌋ (mod 7)<"},
	})
}

func TestSamplesFindTheirPlaces(t *testing.T) {
	expect(t, problem.Markdown, [][2]string{
		{"a", "<p>a</p>[1 in1 out1][2 in2 out2]"},
		{"a\n\n{{nextsample}}\n\nb", "<p>a</p>[1 in1 out1]<p>b</p>[2 in2 out2]"},
		{"{{remainingsamples}}\n\n{{nextsample}}\n\nb", "[1 in1 out1][2 in2 out2]<p>b</p>"},
	})
	expect(t, problem.LaTeX, [][2]string{
		{`a\nextsample b`, "<p>a</p>[1 in1 out1]<p> b</p>[2 in2 out2]"},
		{`\Examples\begin{example}\exmpfile{e}{e.a}\end{example}\Note`, "[2 in2 out2]<h2>Note</h2>"},
	})
	got, err := newFixture(t).render(problem.Markdown, "```input1\n1 <2\n```\n\n```output1\n3\n```\n\nb")
	if want := "[1 1 <2 3]<p>b</p>"; err != nil || got != want {
		t.Errorf("fenced samples: got %s (%v), want %s", got, err, want)
	}
}

func TestLongSampleIsCutBetweenCharacters(t *testing.T) {
	f := newFixture(t)
	p := problem.Problem{Samples: []problem.Sample{{Input: f.file("long.in", strings.Repeat("字", maxSample))}}}
	parts, err := Render(&p, problem.Statement{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if in := parts[0].Samples[0].Input; !in.Cut || in.Text != strings.Repeat("字", maxSample/3) {
		t.Errorf("cut %v, after %d bytes", in.Cut, len(in.Text))
	}
}

func TestPDFIsShownAsItIs(t *testing.T) {
	expect(t, problem.PDF, [][2]string{{"%PDF-1.4", `<span class="pdf document"><iframe src="/files/problem.pdf#`}})
}

func TestLimits(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		markup problem.Markup
		text   string
		want   error
	}{
		{problem.HTML, `<img src="data:image/png;base64,` + strings.Repeat("A", 2*maxText) + `">`, nil},
		{problem.HTML, strings.Repeat("a", maxText+1), errTooLong},
		{problem.HTML, strings.Repeat("${", maxMarks+1), errTooDense},
		{problem.Markdown, strings.Repeat("[a](", maxMarks+1), errTooDense},
		{problem.Markdown, strings.Repeat("- ", 1000) + "a", errTooDeep},
		{problem.LaTeX, strings.Repeat("{", 1000), errTooDeep},
		{problem.LaTeX, `\def\a{\a}\a`, errTooDeep},
		{problem.LaTeX, `\input{loop}`, errTooDeep},
		{problem.LaTeX, `\def\a#1{#1#1#1#1}` + strings.Repeat(`\a{`, 20) + "x" + strings.Repeat("}", 20), errTooLong},
	} {
		if _, err := f.render(c.markup, c.text); !errors.Is(err, c.want) {
			t.Errorf("%.40s: got %v, want %v", c.text, err, c.want)
		}
	}
}

func TestLinkedFindsNoTest(t *testing.T) {
	f := newFixture(t)
	f.problem.Tests.Members = []problem.Member{{Test: &problem.Test{Input: f.file("secret.in", "")}}}
	for hash, want := range map[string]bool{"hash of tool.py": true, "hash of 1.in": true, "hash of secret.in": false, "": false} {
		if _, found := Linked(&f.problem, hash); found != want {
			t.Errorf("%q: found is %v", hash, found)
		}
	}
}
