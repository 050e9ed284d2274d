package statement

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var webAddress = regexp.MustCompile(`^(?i)(https?://|mailto:)`)

var (
	tagOpening = regexp.MustCompile(`<[A-Za-z][^\s/<>]*`)
	// foreignTag matches the tags of word processors, web components and MathML.
	foreignTag = regexp.MustCompile(`^(\w+[:-][a-z][\w-]*|semantics|m(row|sub|sup|subsup|frac|sqrt|root|over|under|underover|style|space|padded|table|tr|td))$`)
)

// escapeStrayAngles keeps what only looks like a tag, as in 1<n<9 or <iostream>,
// from swallowing the text after it.
func escapeStrayAngles(markup string) string {
	return tagOpening.ReplaceAllStringFunc(markup, func(opening string) string {
		if name := strings.ToLower(opening[1:]); atom.Lookup([]byte(name)) != 0 || foreignTag.MatchString(name) {
			return opening
		}
		return "&lt;" + opening[1:]
	})
}

// rewriter ties a parsed statement to the problem's files and marks its formulas.
type rewriter struct {
	files        folder
	inline       map[string]string // data URLs, by the names that stand for them
	link         Linker
	findFormulas bool
}

func (r rewriter) children(parent *html.Node) {
	for _, n := range slices.Collect(parent.ChildNodes()) {
		switch {
		case n.Type == html.TextNode && r.findFormulas:
			replace(n, splitFormulas(n.Data)...)
		case n.Type == html.ElementNode:
			r.element(n)
		}
	}
}

func (r rewriter) element(n *html.Node) {
	if recoverFormula(n) {
		return
	}
	if strings.Contains(strings.ReplaceAll(attribute(n, "style"), " ", ""), "display:none") {
		replace(n) // the sanitiser would reveal it
		return
	}
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Iframe, atom.Svg, atom.Template, atom.Textarea, atom.Title, atom.Plaintext:
		replace(n)
		return
	case atom.Img:
		replace(n, r.picture(n))
		return
	case atom.A:
		r.anchor(n)
	case atom.Pre, atom.Code, atom.Tt:
		r.findFormulas = false
	case atom.H1:
		n.Data = "h2" // the page's title is its one h1
	}
	if tex := attribute(n, "data-tex"); tex != "" {
		replace(n, formulaNode(tex, strings.Contains(attribute(n, "class"), "display")))
		return
	}
	r.children(n)
	if n.DataAtom == atom.P && isBlank(n) {
		replace(n)
	}
}

// picture returns what stands for an img. One from elsewhere becomes a link, since
// showing it would make a request.
func (r rewriter) picture(n *html.Node) *html.Node {
	source, alt := strings.TrimSpace(attribute(n, "src")), attribute(n, "alt")
	kept := []string{"alt", alt}
	for _, name := range []string{"class", "style", "width", "height"} {
		kept = append(kept, name, attribute(n, name))
	}
	if url, ok := r.inline[source]; ok {
		return element("img", append(kept, "src", url))
	}
	f, found := r.files.picture(source)
	switch {
	case !found && webAddress.MatchString(source):
		return element("a", []string{"class", "missing", "href", source}, text(source))
	case !found:
		return element("span", []string{"class", "missing"}, text(strings.TrimSpace(alt+" "+path.Base(source))))
	case extension(f.Name) == ".pdf":
		view := "#toolbar=0&navpanes=0&view=Fit"
		if attribute(n, "class") == "document" {
			view = "#navpanes=0&view=FitH"
		}
		// Phones show no PDF in a frame, so a link goes with it.
		return element("span", []string{"class", "pdf " + attribute(n, "class")},
			element("iframe", []string{"src", r.link(f) + view, "title", f.Name}),
			element("a", []string{"href", r.link(f)}, text(path.Base(f.Name))))
	}
	return element("img", append(kept, "src", r.link(f)))
}

func (r rewriter) anchor(n *html.Node) {
	target := strings.TrimSpace(attribute(n, "href"))
	if !webAddress.MatchString(target) && !strings.HasPrefix(target, "#") {
		f, found := r.files.find(target)
		if target = ""; found {
			target = r.link(f)
		}
	}
	n.Attr = element("a", []string{"href", target}).Attr
}

func isBlank(n *html.Node) bool {
	for c := range n.ChildNodes() {
		if c.Type != html.TextNode || strings.TrimSpace(c.Data) != "" {
			return false
		}
	}
	return true
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// element takes its attributes as name, value, name, value, and leaves out empty ones.
func element(tag string, attributes []string, children ...*html.Node) *html.Node {
	n := &html.Node{Type: html.ElementNode, Data: tag, DataAtom: atom.Lookup([]byte(tag))}
	for pair := range slices.Chunk(attributes, 2) {
		if pair[1] != "" || pair[0] == "alt" {
			n.Attr = append(n.Attr, html.Attribute{Key: pair[0], Val: pair[1]})
		}
	}
	for _, c := range children {
		n.AppendChild(c)
	}
	return n
}

func text(s string) *html.Node { return &html.Node{Type: html.TextNode, Data: s} }

func replace(old *html.Node, with ...*html.Node) {
	for _, n := range with {
		old.Parent.InsertBefore(n, old)
	}
	old.Parent.RemoveChild(old)
}
