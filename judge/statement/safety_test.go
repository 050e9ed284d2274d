package statement

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"gavel/judge/problem"
)

var pieces = []string{
	"<script>alert(1)</script>", "<img src=x onerror=alert(1)>", `<img src="//example.com/a.png">`, "![a](https://example.com/a.png)",
	`<img srcset="https://example.com/a.png" src="cat.png">`, `<iframe src="/sign-out">`, `<a href="javascript:alert(1)">`,
	"[a](javascript:alert(1))", `<p style="background:url(https://example.com)">`, "<style>", "</style>", "<svg>", "<math>", "<mglyph>",
	`<link rel=stylesheet href="https://example.com">`, `<meta http-equiv=refresh content=0>`, "<form>", "<noscript>", "</noscript>",
	`<video src="https://example.com">`, `<div id="submit" class="notice">`, "</div>", "<table>", "<xmp>", "<!--", "-->", `"`, "'", "<", ">",
	`\href{javascript:alert(1)}{`, `\url{"><script>`, `\includegraphics[width=1"onload="x]{`, `\textcolor{red;background:url(x)}{`,
	`\begin{tabular}{`, `\end{tabular}`, `\begin{`, `\verb`, `\def\a`, `\a`, `\item[`, `\multirow{`, `\illustration`, `\frac`, `\'`,
	"{", "}", "[", "]", "$", "$$", `\`, "&", `\\`, "%", "^", "#1", "\n", "\n\n", "字", "\x00", "{{nextsample}}", "```input1\n", "```\n",
}

func TestNoTextRunsAScriptOrMakesARequest(t *testing.T) {
	f := newFixture(t)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 40).Draw(t, "pieces"), "")
		f.problem.Samples = nil
		for _, markup := range []problem.Markup{problem.Markdown, problem.HTML, problem.LaTeX} {
			s := problem.Statement{Markup: markup, Text: f.file("text", text), Images: f.images}
			parts, _ := Render(&f.problem, s, func(problem.File) string { return "/files/own" }) // a refusal is safe too
			for _, part := range parts {
				page, err := html.Parse(strings.NewReader(string(part.HTML)))
				if err != nil {
					t.Fatal(err)
				}
				for n := range page.Descendants() {
					if n.Type == html.ElementNode && !harmless(n) {
						t.Fatalf("%s gave %s", markup, part.HTML)
					}
				}
			}
		}
	})
}

func harmless(n *html.Node) bool {
	active := strings.Fields("script style link meta form svg math video object embed base noscript xmp")
	return !slices.Contains(active, n.Data) && !slices.ContainsFunc(n.Attr, func(a html.Attribute) bool {
		return strings.HasPrefix(a.Key, "on") || a.Key == "srcset" || a.Val == "submit" || a.Val == "notice" ||
			a.Key == "src" && !strings.HasPrefix(a.Val, "/files/own") ||
			a.Key == "href" && strings.Contains(a.Val, "javascript:") ||
			a.Key == "style" && strings.Contains(a.Val, "url")
	})
}

func TestSVGKeepsOnlyItsDrawing(t *testing.T) {
	picture, err := SafeSVG(strings.NewReader(`<?xml version="1.0" encoding="ISO-8859-1"?>
		<!DOCTYPE svg [<!ENTITY bad SYSTEM "bad.txt">]><?xml-stylesheet href="bad.css"?>
		<svg xmlns="http://www.w3.org/2000/svg" xmlns:l="http://www.w3.org/1999/xlink" viewBox="0 0 9 9" onload="bad()">
		<script>bad()</script><foreignObject><p>bad</p></foreignObject><set attributeName="href" to="bad"/>
		<style>@import "bad.css";</style><style>.a { fill: url(#g) }</style>
		<image href="https://bad.example/a.png"/><use l:href="#dot"/><a l:href="javascript:bad()"><text>1 &lt; ` + "\xe9" + `</text></a>
		<rect width="9" fill="url(https://bad.example)" style="fill: \75rl(bad)"/></svg>`))
	if err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(picture, new(struct{})); err != nil || strings.Contains(string(picture), "bad") {
		t.Errorf("%v in %s", err, picture)
	}
	for _, kept := range []string{`viewBox="0 0 9 9"`, "url(#g)", `<use xlink:href="#dot">`, "1 &lt; é", `<rect width="9">`} {
		if !strings.Contains(string(picture), kept) {
			t.Errorf("%s is missing from %s", kept, picture)
		}
	}
	for _, broken := range []string{"", "<html></html>", "<svg><g>"} {
		if _, err := SafeSVG(strings.NewReader(broken)); err == nil {
			t.Errorf("%q passed for a picture", broken)
		}
	}
}
