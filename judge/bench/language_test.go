package bench

import (
	"strings"
	"testing"

	"gavel/judge"
)

// plainTools has, by language, a source's name and the usual commands that compile and run it.
var plainTools = map[string][3]string{
	"c":          {"a.c", "gcc -O2 a.c", "./a.out"},
	"cpp":        {"a.cpp", "g++ -O2 a.cpp", "./a.out"},
	"java":       {"Main.java", "javac Main.java", "java Main"},
	"python":     {"a.py", "true", "python3 a.py"},
	"pypy":       {"a.py", "true", "pypy3 a.py"},
	"go":         {"a.go", "go build a.go", "./a"},
	"rust":       {"a.rs", "rustc -O a.rs", "./a"},
	"javascript": {"a.js", "true", "node a.js"},
	"kotlin":     {"a.kt", "kotlinc a.kt -include-runtime -d a.jar", "java -jar a.jar"},
	"pascal":     {"a.pas", "fpc -O2 a.pas", "./a"},
	"bash":       {"a.sh", "true", "bash a.sh"},
}

// BenchmarkLanguages sets each installed language's time from a new source to its verdict on ten tests,
// on one slot, beside a shell that does the same with the plain tools and checks nothing.
func BenchmarkLanguages(b *testing.B) {
	j, err := judge.Open(judge.Settings{})
	must(b, err)
	languages := j.Languages()
	must(b, j.Close())
	dir := write(b, sums(10))
	accept := accepter(b, 1, dir)
	for _, l := range languages {
		tools, known := plainTools[l.ID]
		if !known {
			if tools, known = plainTools[l.Family]; !known {
				b.Fatalf("%s has no plain tools", l.ID)
			}
		}
		b.Run(l.ID, func(b *testing.B) {
			fresh := func() string {
				if l.Family == "python" || l.Family == "bash" {
					return strings.Replace(distinct(l.Sample), "\n// ", "\n# ", 1)
				}
				return distinct(l.Sample)
			}
			rounds := 3
			if l.Family == "kotlin" { // it takes seconds
				rounds = 1
			}
			// The system's tools come first, since a version manager's shim would flatter gavel.
			script := strings.Join([]string{"PATH=/usr/bin:$PATH", tools[1], "for t in " + dir + "/*.in", "do " + tools[2] + " <$t", "done"}, "\n")
			ms := race(rounds, map[string]func(){
				"gavel": func() { accept(l.ID, fresh()) },
				"plain": func() { command(b, write(b, map[string]string{tools[0]: fresh()}), "sh", "-ec", script) },
			})
			report(b, map[string]float64{"gavel-ms": ms["gavel"], "plain-ms": ms["plain"], "gavel/plain": ms["gavel"] / ms["plain"]})
		})
	}
}
