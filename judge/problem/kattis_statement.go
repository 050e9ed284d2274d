package problem

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gavel/judge/problem/tree"
)

var (
	kattisStatementName = regexp.MustCompile(`(?i)^problem(?:\.([a-z]{2,3}(?:[-_][a-z0-9]+)*))?\.(?:tex|md|html|pdf)$`)
	plainProblemName    = regexp.MustCompile(`(?m)^%%\s*plainproblemname:(.*)$`)
	problemName         = regexp.MustCompile(`(?m)^[^%\n]*\\problemname\s*\{((?:[^{}]|\{[^{}]*\})*)\}`)
	latexInName         = strings.NewReplacer(`\&`, "&", `\%`, "%", `\#`, "#", `\_`, "_", `\$`, "$", `\ `, " ", "~", " ",
		"---", "—", "--", "–", "``", "“", "''", "”", `\ldots`, "…", `\dots`, "…", "{}", "")
)

func (k *kattis) readStatements() {
	for _, folder := range []string{"statement", "problem_statement"} {
		dir := k.root.Find(folder)
		for _, e := range dir.Children() {
			if m := kattisStatementName.FindStringSubmatch(e.Name); m != nil && k.usable(e) {
				k.readStatement(dir, e, cmp.Or(m[1], "en"))
			}
		}
	}
	if len(k.Statements) == 0 { // DOMjudge's place for it
		if e := k.root.Find("problem.pdf", "problem.html", "problem.md", "problem.txt"); k.usable(e) {
			s := k.statement(k.root, e, "", nil)
			s.HasSamples = s.Markup != Markdown
			k.addStatement(s)
		}
	}
	// English comes first, as the format's default.
	if i := slices.IndexFunc(k.Statements, func(s Statement) bool { return s.Language == "en" }); i > 0 {
		k.Statements[0], k.Statements[i] = k.Statements[i], k.Statements[0]
	}
	names := k.config.Name
	if len(k.Statements) > 0 {
		k.Title = k.Statements[0].Title
	}
	k.Title = cmp.Or(k.Title, names[""], names["en"], k.ini["name"])
	for _, lang := range slices.Sorted(maps.Keys(names)) {
		k.Title = cmp.Or(k.Title, names[lang])
	}
}

func (k *kattis) readStatement(dir, e *tree.Entry, lang string) {
	title := ""
	s := k.statement(dir, e, lang, func(text string) string {
		if e.Ext() != ".tex" {
			return k.expand(constantSequence, text)
		}
		title = latexTitle(text)
		return k.expand(constantCommand, text)
	})
	names := k.config.Name
	if k.legacy {
		s.Title = cmp.Or(names[lang], title, names[""])
	} else {
		s.Title = cmp.Or(names[lang], names[""], title)
	}
	k.addStatement(s)
}

// latexTitle is the statement's name for the problem, unless that needs LaTeX to be shown.
func latexTitle(text string) string {
	if m := plainProblemName.FindStringSubmatch(text); m != nil {
		return strings.TrimSpace(m[1])
	}
	if m := problemName.FindStringSubmatch(text); m != nil {
		if title := latexInName.Replace(m[1]); !strings.ContainsAny(title, `\{}`) {
			return strings.TrimSpace(title)
		}
	}
	return ""
}

// readSamples finds what to show of each sample, which may differ from what is judged.
func (k *kattis) readSamples(dir *tree.Entry) {
	var names []string
	for _, e := range dir.Files() {
		for _, ending := range []string{".in", ".in.statement", ".interaction"} {
			if name, ok := strings.CutSuffix(strings.ToLower(relative(dir, e)), ending); ok && !strings.Contains(name, ".files/") {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		input, output := dir.Find(name+".in.statement"), dir.Find(name+".ans.statement", name+".out")
		if !k.interactive { // there the judged files are the interactor's secrets
			input, output = cmp.Or(input, dir.Find(name+".in")), cmp.Or(output, dir.Find(name+".ans"))
		}
		if log := dir.Find(name + ".interaction"); k.usable(log) {
			k.Samples = append(k.Samples, Sample{Interaction: k.data(log)})
		} else if k.usable(input) && k.usable(output) {
			k.Samples = append(k.Samples, Sample{Input: k.data(input), Output: k.data(output)})
		}
	}
}
