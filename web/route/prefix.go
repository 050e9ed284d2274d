package route

import (
	"bytes"
	"slices"
	"strings"
)

// Prefix is the path under which a reverse proxy shows the site, as in "/judge", or empty.
//
// Routes, handlers and templates know nothing of it: they write paths from "/". The
// server takes it off each request, and puts it on Location headers, cookies and
// the links of rendered pages.
type Prefix string

// linkAttributes are those whose value is an address. Rendered text has its quotes
// escaped, so nothing that a user wrote can look like one of them.
var linkAttributes = []string{"href", "src", "action", "formaction", "data-next", "data-source", "data-preview", "data-contest"}

// Strip returns a request's path and query as the routes know them, and whether they had the prefix.
func (p Prefix) Strip(target string) (string, bool) {
	rest, found := strings.CutPrefix(target, string(p))
	switch {
	case p == "" || !found:
		return target, false
	case rest == "" || rest[0] == '?':
		return "/" + rest, true
	case rest[0] == '/':
		return rest, true
	}
	return target, false
}

// Links puts the prefix on each link of rendered HTML that starts at the root.
func (p Prefix) Links(html []byte) []byte {
	if p == "" {
		return html
	}
	const opening = `="/`
	out := make([]byte, 0, len(html)+len(html)/8)
	for {
		at := bytes.Index(html, []byte(opening))
		if at < 0 {
			return append(out, html...)
		}
		name := html[bytes.LastIndexAny(html[:at], " \t\n")+1 : at]
		value := at + len(opening) - 1
		if out = append(out, html[:value]...); slices.Contains(linkAttributes, string(name)) {
			out = append(out, p...)
		}
		html = html[value:]
	}
}

// Site is the address of the site's root as the caller reached it, without a final slash.
// It is for what leaves the site, or is no link: printed slips, examples, API documents.
func (r *Request) Site() string { return r.BaseURL() + string(r.Prefix) }
