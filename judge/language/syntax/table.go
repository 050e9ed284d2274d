package syntax

import (
	"path"
	"slices"
	"strings"
)

// Syntax is as much of a language as telling its tokens apart needs.
type Syntax struct {
	// LinesEnd means that a line's end can end a statement.
	LinesEnd bool

	extensions string
	comments   []enclosure
	strings    []enclosure
	// runes means that an apostrophe opens only a short character literal.
	runes    bool
	anyCase  bool
	keywords string
}

// enclosure is a comment or a string. One with no close ends with its line.
type enclosure struct {
	open, close      string
	escapes, oneLine bool
	// apart means that it opens only at the start of a word.
	apart bool
}

const cKeywords = "break case catch char class const continue default do double else enum false float for if int long " +
	"new private protected public return short static switch this throw true try void while "

var (
	slashes = []enclosure{{open: "//", oneLine: true}, {open: "/*", close: "*/"}}
	double  = enclosure{open: `"`, close: `"`, escapes: true, oneLine: true}
	single  = enclosure{open: "'", close: "'", escapes: true, oneLine: true}
	triple  = enclosure{open: `"""`, close: `"""`, escapes: true}
	ticks   = enclosure{open: "`", close: "`"}
)

var table = []*Syntax{
	{
		extensions: ".c .h .cpp .cc .cxx .c++ .hpp", comments: slashes, runes: true,
		strings: []enclosure{{open: `R"(`, close: `)"`}, double},
		keywords: cKeywords + "#include #define #if #ifdef #ifndef #else #endif #pragma auto bool constexpr delete extern friend " +
			"goto inline namespace nullptr operator signed sizeof struct template typedef typename union unsigned using virtual",
	},
	{
		extensions: ".java", comments: slashes, strings: []enclosure{triple, double}, runes: true,
		keywords: cKeywords + "abstract boolean byte extends final finally implements import instanceof interface null package super throws var",
	},
	{
		extensions: ".kt", comments: slashes, strings: []enclosure{triple, double}, runes: true, LinesEnd: true,
		keywords: "break catch class const continue do else false finally for fun if import in interface is null object override " +
			"package private return super this throw true try val var when while",
	},
	{
		extensions: ".js .mjs .cjs", comments: slashes, strings: []enclosure{double, single, ticks}, LinesEnd: true,
		keywords: "async await break case catch class const continue do else false for function if import in let new null of " +
			"return switch this throw true try typeof var while yield",
	},
	{
		extensions: ".go", comments: slashes, strings: []enclosure{double, ticks}, runes: true, LinesEnd: true,
		keywords: "break case chan const continue default defer else false for func go if import interface map nil package " +
			"range return select struct switch true type var",
	},
	{
		extensions: ".rs", comments: slashes, strings: []enclosure{double}, runes: true,
		keywords: "as break const continue else enum false fn for if impl in let loop match mod move mut pub ref return self " +
			"static struct trait true type unsafe use where while",
	},
	{
		extensions: ".py .py3", comments: []enclosure{{open: "#", oneLine: true}}, LinesEnd: true,
		strings: []enclosure{triple, {open: "'''", close: "'''", escapes: true}, double, single},
		keywords: "False None True and as assert break class continue def del elif else except finally for from global if " +
			"import in is lambda nonlocal not or pass raise return try while with yield",
	},
	{
		extensions: ".sh", comments: []enclosure{{open: "#", oneLine: true, apart: true}}, LinesEnd: true,
		strings:  []enclosure{double, {open: "'", close: "'"}},
		keywords: "case do done elif else esac fi for function if in local return then until while",
	},
	{
		extensions: ".pas .pp", anyCase: true, strings: []enclosure{{open: "'", close: "'", oneLine: true}},
		comments: []enclosure{{open: "//", oneLine: true}, {open: "{", close: "}"}, {open: "(*", close: "*)"}},
		keywords: "and array begin case const div do downto else end for function if mod not of or procedure program record " +
			"repeat then to type until uses var while",
	},
}

// Plain is the syntax of a language that is not in the table: words, numbers, marks and strings.
var Plain = &Syntax{LinesEnd: true, strings: []enclosure{double}}

// Of returns the syntax of a file, by its name.
func Of(name string) *Syntax {
	extension := strings.ToLower(path.Ext(name))
	for _, s := range table {
		if slices.Contains(strings.Fields(s.extensions), extension) {
			return s
		}
	}
	return Plain
}
