package browser

import (
	"regexp"
	"testing"
)

func TestMarkupThatSlipsIntoAPageRunsNoScriptAndAddsNoStyleSheet(t *testing.T) {
	t.Parallel()
	_, b := classroom(t, "", true)
	b.expected = regexp.MustCompile("Content Security Policy")
	b.until(`(addEventListener("securitypolicyviolation", e => (window.refused ||= new Set()).add(e.effectiveDirective)),
		document.body.insertAdjacentHTML("beforeend", '<style>h1 { display: none }</style><b id="slipped" onclick="this.remove()">b</b>'),
		slipped.click(), "done")`, "done")
	b.until(`Array.from(refused).sort()`, "script-src-attr,style-src-elem")
	b.see("#slipped", "b")
	b.see("h1", "")
}
