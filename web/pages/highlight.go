package pages

import (
	"html/template"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// syntax is as much of a language as colouring needs. A general highlighter would
// load hundreds of languages at every start of the binary, and backtrack on hostile code.
type syntax struct {
	extensions        string
	comments, strings string // patterns
	keywords          string
}

const (
	quoted        = `"(?:\\.|[^"\\\n])*"?`
	slashComments = `//.*|/\*(?s:.*?)(?:\*/|\z)`
	cStrings      = quoted + `|'(?:\\.[^'\n]{0,8}|[^'\\\n])'`
	cKeywords     = "break case catch char class const continue default do double else enum false float for if int long " +
		"new private protected public return short static switch this throw true try void while "
)

var syntaxes = []syntax{
	{".c .h .cpp .cc .cxx .c++ .hpp", slashComments, cStrings, cKeywords + "#include #define #if #ifdef #ifndef #else #endif " +
		"#pragma auto bool constexpr delete extern friend goto inline namespace nullptr operator signed sizeof struct " +
		"template typedef typename union unsigned using virtual"},
	{".java .kt", slashComments, cStrings, cKeywords + "abstract boolean byte extends final finally fun implements import " +
		"in instanceof interface is null object override package super throws val var when"},
	{".js", slashComments, quoted + `|'(?:\\.|[^'\\\n])*'?|` + "`[^`]*`?", "async await break case catch class const continue " +
		"do else false for function if import in let new null of return switch this throw true try typeof var while yield"},
	{".go", slashComments, cStrings + "|`[^`]*`?", "break case chan const continue default defer else false for func go if " +
		"import interface map nil package range return select struct switch true type var"},
	{".rs", slashComments, cStrings, "as break const continue else enum false fn for if impl in let loop match mod move mut " +
		"pub ref return self static struct trait true type unsafe use where while"},
	{".py", `#.*`, `"""(?s:.*?)(?:"""|\z)|'''(?s:.*?)(?:'''|\z)|` + quoted + `|'(?:\\.|[^'\\\n])*'?`, "False None True and as " +
		"assert break class continue def del elif else except finally for from global if import in is lambda nonlocal not " +
		"or pass raise return try while with yield"},
	{".sh", `(?m:(?:^|[ \t])#.*)`, quoted + `|'[^']*'?`, "case do done elif else esac fi for function if in local return then until while"},
	{".pas .pp", `//.*|\{[^}]*\}?|\(\*(?s:.*?)(?:\*\)|\z)`, `'[^'\n]*'?`, "and array begin case const div do downto else end for " +
		"function if mod not of or procedure program record repeat then to type until uses var while"},
}

// tokenPatterns has, for each syntax, a group for each of the classes.
var (
	classes       = []string{"comment", "string", "literal", "keyword"}
	tokenPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
		for _, s := range syntaxes {
			patterns = append(patterns, regexp.MustCompile(`(`+s.comments+`)|(`+s.strings+`)|(\d(?:[\w.]|'\d)*)|(#?[\pL_][\pL\w]*)`))
		}
		return patterns
	})
)

// highlight colours a file by its name. It gives each line an element, for the style sheet to number.
func highlight(name, text string) template.HTML {
	const lineStart = `<span class="line">`
	var out strings.Builder
	write := func(class, piece string) {
		for i, line := range strings.Split(template.HTMLEscapeString(piece), "\n") {
			if i > 0 {
				out.WriteString("\n</span>" + lineStart)
			}
			if class != "" {
				line = `<span class="` + class + `">` + line + "</span>"
			}
			out.WriteString(line)
		}
	}
	text, written := strings.TrimSuffix(text, "\n"), 0
	extension := strings.ToLower(path.Ext(name))
	if i := slices.IndexFunc(syntaxes, func(s syntax) bool { return slices.Contains(strings.Fields(s.extensions), extension) }); i >= 0 {
		keywords := strings.Fields(syntaxes[i].keywords)
		for _, match := range tokenPatterns()[i].FindAllStringSubmatchIndex(text, -1) {
			token := text[match[0]:match[1]]
			class := classes[slices.Index(match[2:], match[0])/2]
			if class != "keyword" || slices.Contains(keywords, token) {
				write("", text[written:match[0]])
				write(class, token)
				written = match[1]
			}
		}
	}
	write("", text[written:])
	return template.HTML(lineStart + out.String() + "</span>") //nolint:gosec // Every piece is escaped.
}
