package problem

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// families gives gavel's name for each language that packages know by other names.
// Languages that gavel lacks keep a name of their own and count as not installed.
var families = invert(map[string]string{
	"c":          "clang",
	"cpp":        "cc cxx c++ clang++ g++",
	"python":     "py py3 python3 python3numpy pypy pypy3",
	"python2":    "py2 pypy2",
	"java":       "",
	"go":         "golang",
	"rust":       "rs",
	"javascript": "js mjs nodejs",
	"kotlin":     "kt",
	"pascal":     "pas pp p dpr delphi",
	"bash":       "sh",

	"ada": "adb", "awk": "", "cobol": "cob", "csharp": "cs c#", "d": "", "dart": "", "elixir": "ex", "erlang": "erl",
	"fortran": "f90 f95", "fsharp": "fs", "haskell": "hs", "julia": "jl", "lisp": "cl", "lua": "", "nim": "",
	"objectivec": "m obj-c", "ocaml": "ml", "perl": "pl pm", "php": "", "prolog": "plg", "r": "", "racket": "rkt",
	"ruby": "rb", "scala": "", "swift": "", "typescript": "ts", "visualbasic": "vb", "zig": "",
})

func invert(aliases map[string]string) map[string]string {
	names := map[string]string{}
	for name, others := range aliases {
		names[name] = name
		for other := range strings.FieldsSeq(others) {
			names[other] = name
		}
	}
	return names
}

var python2Name = regexp.MustCompile(`^(python|py)\.(py|pypy)?2`)

// family translates a package's name for a language, such as "python3", "C++",
// Hydro's "cc.cc17o2" or Polygon's "cpp.g++17".
func family(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if python2Name.MatchString(name) {
		return "python2"
	}
	head, _, _ := strings.Cut(name, ".")
	head = strings.TrimSuffix(head, "*")
	unversioned := strings.TrimRight(head, "0123456789-") // as in kotlin17 and pypy3-64
	return cmp.Or(families[head], families[unversioned], head)
}

// fileFamily is the language of a source file, or empty for any other file.
func fileFamily(name string) string {
	ext := strings.TrimPrefix(path.Ext(name), ".")
	if ext == "C" {
		return "cpp"
	}
	return families[strings.ToLower(ext)]
}

var (
	pythonShebang = regexp.MustCompile(`^#!.*(?:python|pypy)([23])`)
	pythonProse   = regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#[^\n]*`)
	printKeyword  = regexp.MustCompile(`(?m)(^|[:;])[ \t]*print([ \t]*("|>>)|[ \t]+[\w\[-])`)
	python2Call   = regexp.MustCompile(`(^|[^.\w])(raw_input|xrange)\(`)
	python2Shim   = regexp.MustCompile(`(raw_input|xrange)\s*[=,]|(def|import|as) +(raw_input|xrange)|version_info`)
)

// isPython2 goes by the first line and, as old sources lack one, by what Python 3 cannot run.
func isPython2(source []byte) bool {
	if m := pythonShebang.FindSubmatch(source); m != nil {
		return m[1][0] == '2'
	}
	code := pythonProse.ReplaceAllFunc(source, func(prose []byte) []byte {
		if prose[0] == '#' {
			return nil
		}
		return []byte(`""`)
	})
	return printKeyword.Match(code) || python2Call.Match(code) && !python2Shim.Match(code)
}

// allowLanguages restricts the problem to the families of the named languages.
func (p *Problem) allowLanguages(names []string) {
	for _, name := range names {
		if f := family(name); !slices.Contains(p.Languages, f) {
			p.Languages = append(p.Languages, f)
		}
	}
}

// include changes what the jury adds to submissions in a family.
func (p *Problem) include(family string, change func(*Include)) {
	if p.Includes == nil {
		p.Includes = map[string]Include{}
	}
	include := p.Includes[family]
	change(&include)
	p.Includes[family] = include
}
