package export

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"gavel/judge/check"
	"gavel/judge/problem"
)

// toolchain holds shell commands, in which SOURCES, ENTRY and CLASS stand for a program's own.
type toolchain struct {
	extensions []string
	build, run string
}

const runBuilt = `"$here/program"`

// toolchains go by the format's language codes.
var toolchains = map[string]toolchain{
	"c":          {[]string{".c"}, "cc -O2 -I. -o program SOURCES -lm", runBuilt},
	"cpp":        {[]string{".cpp", ".cc", ".cxx", ".c++", ".C", ".c"}, "c++ -O2 -I. -o program SOURCES", runBuilt},
	"go":         {[]string{".go"}, "go build -o program SOURCES", runBuilt},
	"rust":       {[]string{".rs"}, "rustc -O --edition 2021 -o program ENTRY", runBuilt},
	"pascal":     {[]string{".pas", ".pp", ".dpr"}, "fpc -O2 -oprogram ENTRY", runBuilt},
	"java":       {[]string{".java"}, "javac -encoding UTF-8 -d . SOURCES", `java -Xss64m -cp "$here" CLASS`},
	"kotlin":     {[]string{".kt"}, "kotlinc SOURCES -include-runtime -d program.jar", `java -jar "$here/program.jar"`},
	"python2":    {[]string{".py2", ".py"}, "", `python2 "$here"/ENTRY`},
	"python3":    {[]string{".py", ".py3"}, "", `python3 "$here"/ENTRY`},
	"javascript": {[]string{".js"}, "", `node "$here"/ENTRY`},
	"bash":       {[]string{".sh"}, "", `bash "$here"/ENTRY`},
}

// languageCode is the format's code for a language id or family.
func languageCode(language string) string {
	switch {
	case language == "python" || strings.HasPrefix(language, "pypy"):
		return "python3"
	case strings.HasPrefix(language, "cpp"):
		return "cpp"
	}
	return language
}

// languageOf is a program's language code, from its extensions if it states none.
func languageOf(p problem.Program) string {
	if p.Language != "" {
		return languageCode(p.Language)
	}
	for _, code := range []string{"cpp", "python3", "java", "go", "rust", "pascal", "kotlin", "javascript", "bash"} {
		if len(sources(p, code)) > 0 {
			return code
		}
	}
	return ""
}

func sources(p problem.Program, code string) (names []string) {
	for _, f := range p.Files {
		if slices.Contains(toolchains[code].extensions, path.Ext(f.Name)) {
			names = append(names, safePath(f.Name))
		}
	}
	return names
}

func has(p problem.Program, names ...string) bool {
	return slices.ContainsFunc(p.Files, func(f problem.File) bool { return slices.Contains(names, f.Name) })
}

func isScripted(p problem.Program) bool { return p.Language == "" && has(p, "build", "run") }

// needsNoScripts reports whether every judge of the format can build the program as it is.
func needsNoScripts(p problem.Program) bool {
	code := languageOf(p)
	count := len(sources(p, code))
	return isScripted(p) || !has(p, "build", "run") && count > 0 && (code == "c" || code == "cpp" ||
		code == "python3" && (count == 1 || has(p, "__main__.py") && has(p, "__init__.py")))
}

func (b *builder) placeProgram(prefix string, p problem.Program) problem.Program {
	p.Files = b.placeAll(prefix, p.Files)
	return p
}

// placeJuryProgram adds a program, with scripts if asked or needed, and with testlib.h if it lacks that.
func (b *builder) placeJuryProgram(prefix string, c *problem.Checker, withScripts bool) *problem.Checker {
	if !isScripted(c.Program) && (withScripts || !needsNoScripts(c.Program)) {
		b.extended = true
		b.addScripts(prefix, c.Program)
	}
	if !has(c.Program, "testlib.h") && slices.ContainsFunc(c.Files, b.includesTestlib) {
		b.write(prefix+"testlib.h", string(check.Testlib))
	}
	placed := *c
	placed.Program = b.placeProgram(prefix, c.Program)
	return &placed
}

func (b *builder) includesTestlib(f problem.File) bool {
	const largestSource = 1 << 20
	return f.Size <= largestSource && strings.Contains(b.content(f), "testlib.h")
}

const (
	shell    = "#!/bin/sh\nset -e\n"
	findHere = `here=$(cd "$(dirname "$0")" && pwd)` + "\n"
)

func (b *builder) addScripts(prefix string, p problem.Program) {
	code := languageOf(p)
	names := sources(p, code)
	if len(names) == 0 {
		b.err = cmp.Or(b.err, fmt.Errorf("%s: no way is known to build a program in %q from its files", p.Name, code))
		return
	}
	entry := names[max(0, slices.IndexFunc(names, func(name string) bool {
		if p.Entry != "" {
			return name == safePath(p.Entry)
		}
		return strings.EqualFold(strings.Trim(stem(name), "_"), "main")
	}))]
	fill := strings.NewReplacer("SOURCES", strings.Join(names, " "), "ENTRY", entry, "CLASS", stem(entry))
	if build := toolchains[code].build; build != "" {
		b.write(prefix+"build", shell+fill.Replace(build)+"\n")
	}
	b.write(prefix+"run", shell+findHere+"exec "+fill.Replace(toolchains[code].run)+` "$@"`+"\n")
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
