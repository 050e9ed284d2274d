package statement

import (
	"regexp"
	"sync"

	"github.com/microcosm-cc/bluemonday"
)

// policy lists all that a statement may contain. Classes and ids are few, so that a
// statement cannot pose as the page around it.
var policy = sync.OnceValue(func() *bluemonday.Policy {
	match := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }
	const (
		local  = `/[^/\\\s][^\s]*`
		length = `\d{1,4}(\.\d+)?(%|px|em)?`
	)
	p := bluemonday.NewPolicy()
	p.AllowElements("h2", "h3", "h4", "h5", "h6", "p", "br", "hr", "div", "span", "blockquote", "center",
		"pre", "code", "tt", "kbd", "samp", "var", "b", "strong", "i", "em", "u", "s", "del", "ins", "mark",
		"sub", "sup", "small", "big", "q", "cite", "ul", "ol", "li", "dl", "dt", "dd", "figure", "figcaption",
		"table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td", "details", "summary", "ruby", "rt")
	p.AllowNoAttrs().OnElements("big")
	p.AllowAttrs("class").Matching(match(
		`math|math display|missing|pdf (document)?|illustration|footnotes|caps|sans|minipage|tex-font-style-(bf|it|tt)`,
	)).Globally()
	p.AllowAttrs("id").Matching(match(`fn(ref\d*)?:\d+`)).OnElements("li", "sup")
	p.AllowAttrs("data-tex").OnElements("span")
	p.AllowAttrs("colspan", "rowspan").Matching(match(`\d{1,2}`)).OnElements("td", "th")
	p.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	p.AllowAttrs("type").Matching(match(`[1aAiI]`)).OnElements("ol")
	p.AllowAttrs("align").Matching(match(`left|center|right`)).OnElements("p", "div", "td", "th")
	p.AllowAttrs("href").Matching(match(`(?i:https?://|mailto:).*|#fn.*|` + local)).OnElements("a")
	p.AllowAttrs("src").Matching(match(local + `|` + dataURL.String())).OnElements("img")
	p.AllowAttrs("src").Matching(match(local)).OnElements("iframe")
	p.AllowAttrs("alt", "title").OnElements("img", "iframe")
	p.AllowAttrs("width", "height").Matching(match(length)).OnElements("img")
	p.AllowStyles("width", "max-height").Matching(match(length)).OnElements("img", "figure", "div")
	p.AllowStyles("text-align", "font-weight", "font-style").Globally()
	p.AllowStyles("vertical-align").MatchingEnum("sub", "super").OnElements("span")
	// Other colours are unreadable on either the light or the dark page.
	p.AllowStyles("color").MatchingEnum("red", "#ff0000", "#e53333", "green", "orange", "gray", "magenta").Globally()
	return p
})
