package statement

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// recoverFormula deals with a formula that was pasted from another page, already
// typeset. Stripped of its styles, that would read "111" for 1, or "105" for 10⁵.
// It reports whether n has been replaced.
func recoverFormula(n *html.Node) bool {
	class := attribute(n, "class")
	switch {
	case n.Data == "script" && strings.HasPrefix(attribute(n, "type"), "math/tex"):
		replace(n, formulaNode(html.UnescapeString(textOf(n)), strings.Contains(attribute(n, "type"), "display")))
	case strings.HasPrefix(class, "MathJax") && scriptFollows(n), class == "MJX_Assistive_MathML":
		replace(n)
	case class == "katex" || n.Data == "math":
		tex := textOf(find(n, func(d *html.Node) bool { return attribute(d, "encoding") == "application/x-tex" }))
		shown := findClass(n, "katex-html")
		if tex == "" {
			// An editor that took a "<" for a tag has also run on past the closing span.
			flattened, _, _ := strings.Cut(strings.ReplaceAll(textOf(findClass(n, "katex-mathml")), `=""`, ""), "< span>")
			tex = afterRendering(flattened, textOf(shown))
		}
		switch {
		case tex != "":
			replace(n, formulaNode(tex, attribute(n.Parent, "class") == "katex-display" || attribute(n, "display") == "block"))
		case shown != nil:
			replace(n, text(textOf(shown)))
		default:
			replace(n, formulaNode(fromMathML(n), false))
		}
	default:
		return false
	}
	return true
}

// scriptFollows reports whether MathJax's source comes after its preview and its output.
func scriptFollows(n *html.Node) bool {
	for range 2 {
		if n = n.NextSibling; n == nil {
			return false
		}
		if n.Data == "script" {
			return true
		}
	}
	return false
}

// afterRendering finds the TeX in KaTeX's MathML whose tags an editor has removed.
// It follows the characters that are shown, which may come in another order.
func afterRendering(flattened, shown string) string {
	visible := func(r rune) bool { return !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) }
	missing, left := map[rune]int{}, 0
	for _, r := range shown {
		if visible(r) {
			missing[r]++
			left++
		}
	}
	for i, r := range flattened {
		switch {
		case !visible(r):
		case left == 0:
			return flattened[i:]
		case missing[r] == 0:
			return ""
		default:
			missing[r]--
			left--
		}
	}
	return ""
}

var (
	// mathMLForms spell elements in TeX, each # being a child.
	mathMLForms = map[string]string{
		"msup": "{#}^{#}", "mover": "{#}^{#}", "msub": "{#}_{#}", "munder": "{#}_{#}",
		"msubsup": "{#}_{#}^{#}", "munderover": "{#}_{#}^{#}", "mfrac": `\frac{#}{#}`, "mroot": "{#}^{1/#}",
	}
	texEscapes = strings.NewReplacer("{", `\{`, "}", `\}`, "%", `\%`, "#", `\#`, "&", `\&`, "_", `\_`, "$", `\$`, `\`, `\backslash `)
)

func fromMathML(n *html.Node) string {
	if n.Type == html.TextNode {
		return texEscapes.Replace(strings.TrimSpace(n.Data))
	}
	var children []string
	for c := range n.ChildNodes() {
		if tex := fromMathML(c); tex != "" {
			children = append(children, tex)
		}
	}
	form := strings.Split(mathMLForms[n.Data], "#")
	if len(form) == len(children)+1 {
		for i, child := range children {
			form[i] += child
		}
		return strings.Join(form, "")
	}
	if n.Data == "msqrt" {
		return `\sqrt{` + strings.Join(children, "") + "}"
	}
	return strings.Join(children, "")
}

func find(n *html.Node, wanted func(*html.Node) bool) *html.Node {
	for d := range n.Descendants() {
		if wanted(d) {
			return d
		}
	}
	return nil
}

func findClass(n *html.Node, class string) *html.Node {
	return find(n, func(d *html.Node) bool { return slices.Contains(strings.Fields(attribute(d, "class")), class) })
}

// textOf a nil node is empty.
func textOf(n *html.Node) string {
	var all strings.Builder
	if n != nil {
		for d := range n.Descendants() {
			if d.Type == html.TextNode {
				all.WriteString(d.Data)
			}
		}
	}
	return all.String()
}
