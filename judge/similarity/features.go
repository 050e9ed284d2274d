package similarity

import (
	"hash/maphash"
	"iter"
	"slices"

	"gavel/judge/language/syntax"
)

const (
	// window is the number of tokens in a feature. A shorter statement is one feature.
	window = 8
	// maxText bounds what is read of one work. Only tables of data are longer.
	maxText = 128 << 10
)

// feature is the hash of some tokens of one statement, and where they lie.
type feature struct {
	hash       uint64
	file       int
	start, end int
}

var seed = maphash.MakeSeed()

func featuresOf(files []File) (features []feature) {
	room := maxText
	for i, f := range files {
		text := f.Text[:min(len(f.Text), room)]
		room -= len(text)
		for statement := range statements(syntax.Of(f.Name), text) {
			for at := range max(1, len(statement)-window+1) {
				tokens := statement[at:min(at+window, len(statement))]
				features = append(features, feature{hashOf(tokens), i, tokens[0].Start, tokens[len(tokens)-1].End})
			}
		}
	}
	return features
}

// hashOf knows a name only by where it first occurs among the tokens. So renaming
// changes nothing, yet a[i]+a[j] differs from a[i]+b[i].
func hashOf(tokens []syntax.Token) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for _, t := range tokens {
		h.WriteByte(byte(t.Kind))
		switch t.Kind {
		case syntax.Name:
			h.WriteByte(byte(slices.IndexFunc(tokens, func(other syntax.Token) bool { return other.Text == t.Text })))
		case syntax.String: // messages are the first thing that a copier rewords
		default:
			h.WriteString(t.Text)
		}
	}
	return h.Sum64()
}

var (
	// Adding or dropping a separator, as in braces around one statement, changes no feature.
	separators = []string{"{", "}", "begin", "end", "else", "then", "do", "done", "fi"}
	// A head in brackets is a statement of its own.
	heads = []string{"if", "for", "while"}
	// What a program imports says nothing of who wrote it.
	imports = []string{"#include", "#pragma", "import", "from", "package", "use", "uses"}
)

// statements yields the code of a text in pieces that may be reordered or laid
// out anew. Each is valid until the next.
func statements(language *syntax.Syntax, text string) iter.Seq[[]syntax.Token] {
	return func(yield func([]syntax.Token) bool) {
		var tokens []syntax.Token
		depth := 0
		flush := func() bool {
			piece := tokens
			tokens, depth = tokens[:0], 0
			isComment := len(piece) == 1 && piece[0].Kind == syntax.String
			return len(piece) == 0 || isComment || slices.Contains(imports, piece[0].Text) && piece[0].Kind == syntax.Keyword || yield(piece)
		}
		for t := range language.Tokens(text) {
			ends := false
			switch {
			case t.Kind == syntax.Comment:
			case t.Kind == syntax.Newline:
				ends = depth == 0 && language.LinesEnd || len(tokens) > 0 && tokens[0].Text[0] == '#'
			case t.Kind != syntax.Name && slices.Contains(separators, t.Text), depth == 0 && (t.Text == ";" || t.Text == ":" && language.LinesEnd):
				ends = true
			case t.Text != `\`:
				tokens = append(tokens, t)
				switch t.Text {
				case "(", "[":
					depth++
				case ")", "]":
					depth = max(0, depth-1)
					ends = depth == 0 && len(tokens) > 1 && tokens[1].Text == "(" && slices.Contains(heads, tokens[0].Text)
				}
			}
			if ends && !flush() {
				return
			}
		}
		flush()
	}
}
