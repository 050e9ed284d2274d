package statement

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// maxFormula bounds the search for a closing delimiter, in bytes.
const maxFormula = 4 << 10

// delimiters are tried in order. Polygon triples its dollars.
var delimiters = []struct {
	open, close string
	display     bool
}{
	{"$$$$$$", "$$$$$$", true}, {"$$$", "$$$", false}, {"$$", "$$", true}, {"$", "$", false},
	{`\[`, `\]`, true}, {`\(`, `\)`, false}, {"[math]", "[/math]", false},
}

// cutFormula reads the formula at the start of s. Its length is 0 if there is none.
func cutFormula(s string) (tex string, display bool, length int) {
	s = s[:min(len(s), maxFormula)]
	for _, d := range delimiters {
		body, ok := strings.CutPrefix(s, d.open)
		if !ok || !strings.Contains(body, d.close) {
			continue
		}
		depth := 0 // a dollar inside \text{...} opens an inner formula
		for i := 0; i < len(body); i++ {
			switch {
			case depth <= 0 && i > 0 && strings.HasPrefix(body[i:], d.close):
				return body[:i], d.display, len(d.open) + i + len(d.close)
			case body[i] == '\\':
				i++
			case body[i] == '{':
				depth++
			case body[i] == '}':
				depth--
			}
		}
	}
	return "", false, 0
}

// cutProseFormula is cutFormula for text in which a dollar may be money, as in
// "from $5 to $10". The byte before s is given, or 0.
func cutProseFormula(before byte, s string) (tex string, display bool, length int) {
	tex, display, length = cutFormula(s)
	if length == len(tex)+2 && (isDigit(before) || length < len(s) && isDigit(s[length])) {
		return "", false, 0
	}
	return tex, display, length
}

// splitFormulas turns prose into text and formula nodes.
func splitFormulas(s string) (nodes []*html.Node) {
	var prose strings.Builder
	var before byte
	for i := 0; i < len(s); i++ {
		if strings.HasPrefix(s[i:], `\$`) {
			i++
		} else if strings.IndexByte(`$\[`, s[i]) >= 0 {
			if tex, display, length := cutProseFormula(before, s[i:]); length > 0 {
				nodes = append(nodes, text(prose.String()), formulaNode(tex, display))
				prose.Reset()
				i, before = i+length-1, 0
				continue
			}
		}
		before = s[i]
		prose.WriteByte(before)
	}
	return append(nodes, text(prose.String()))
}

var (
	labels = regexp.MustCompile(`\\label\{[^}]*\}|\\nonumber\b`)
	// forKaTeX respells what KaTeX lacks, and drops numbering.
	forKaTeX = strings.NewReplacer(
		`\begin{eqnarray*}`, `\begin{array}{rcl}`, `\end{eqnarray*}`, `\end{array}`,
		`\begin{eqnarray}`, `\begin{array}{rcl}`, `\end{eqnarray}`, `\end{array}`,
		`{multline*}`, `{gathered}`, `{multline}`, `{gathered}`,
		`\mbox{`, `\text{`, `\t{`, `\texttt{`, `\textsc{`, `\text{`, `\ensuremath{`, `{`, `\xspace`, ``)
)

func formulaNode(tex string, display bool) *html.Node {
	tex = forKaTeX.Replace(labels.ReplaceAllString(tex, ""))
	class := "math"
	if display {
		class = "math display"
	}
	n := element("span", []string{"class", class, "data-tex", tex})
	plainFormula(n, tex, true, 0)
	return n
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
