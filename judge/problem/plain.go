package problem

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"gavel/judge/problem/tree"
)

var (
	plainStatements = []string{"problem.md", "statement.md", "problem.html", "problem.tex", "problem.txt", "problem.pdf", "statement.pdf"}
	plainCheckers   = []string{"checker.cpp", "checker.cc", "check.cpp", "chk.cpp", "chk.cc"}
	// foreignSettings are files in which other judges keep limits, subtasks and checkers.
	foreignSettings = strings.Fields("config.yml config.yaml data.yml init.yml input.name output.name problem.conf problem.json task.yaml")
	sampleName      = regexp.MustCompile(`(?i)(^|/)(sample|example|样例)`)
	// Inputs and answers may lie side by side in folders of their own.
	sideFolder = regexp.MustCompile(`(^|/)(in|out|ans|inputs?|outputs?|answers?)/`)
)

func isPlainInput(e *tree.Entry) bool { return e.IsFile() && e.Ext() == ".in" }

func isPlainAnswer(e *tree.Entry) bool { return e.IsFile() && (e.Ext() == ".out" || e.Ext() == ".ans") }

func hasPlainExtras(dir *tree.Entry) bool {
	return dir.Find(plainStatements...) != nil || dir.Find(plainCheckers...) != nil || dir.Find("problem.json") != nil
}

// readPlain reads a folder of X.in with X.out or X.ans, at any depth.
func readPlain(r *reading) {
	r.Limits = Limits{Time: time.Second, Memory: 256 * mib}
	if e := r.root.Find(foreignSettings...); e != nil {
		r.fail("%s holds the settings of a format that is not supported; remove it to import the tests alone", e.Path)
	}
	r.plainTests()
	r.scoreByWeight()
	if e := r.root.Find(plainStatements...); r.usable(e) {
		r.addStatement(r.statement(r.root, e, "", nil))
	}
	if e := r.root.Find(plainCheckers...); e != nil {
		r.Checker = r.plainProgram(e)
	}
	if e := r.root.Find("interactor.cpp", "interactor.cc"); e != nil {
		r.Interactor, r.Samples = r.plainProgram(e), nil
		if r.Checker == nil {
			r.Interactor.Protocol = Hydro // nothing checks its log
		}
	}
	if e := r.root.Find("spj.cpp", "spj.cc", "spj.c", "checker.py", "checker.c", "checker.exe"); e != nil && r.Checker == nil {
		r.fail("%s: the only checker that plain tests can have is a testlib one named checker.cpp", e.Path)
	}
}

func (r *reading) plainProgram(source *tree.Entry) *Checker {
	files := []File{r.file(source, source.Name)}
	for _, e := range r.root.Children() {
		if isHeader(e.Name) && r.usable(e) {
			files = append(files, r.file(e, e.Name))
		}
	}
	return &Checker{Program: Program{Name: source.Name, Language: "cpp", Files: files}, Protocol: Polygon}
}

func isHeader(name string) bool {
	return slices.Contains([]string{".h", ".hpp", ".hh"}, strings.ToLower(path.Ext(name)))
}

func (r *reading) plainTests() {
	var inputs []*tree.Entry
	answers := map[string][]*tree.Entry{}
	for _, e := range r.root.Files() {
		switch e.Ext() {
		case ".in":
			inputs = append(inputs, e)
		case ".out", ".ans":
			answers[pairKey(e)] = append(answers[pairKey(e)], e)
		case "": // perhaps a folder of tests that cannot be reached
			r.usable(e)
		}
		if _, unlisted := errors.AsType[*tree.ListError](e.Err); unlisted {
			r.check(e.Path, e.Err)
		}
	}
	slices.SortFunc(inputs, func(a, b *tree.Entry) int { return compareNatural(pathStem(a), pathStem(b)) })
	folder := commonFolder(inputs)
	var samples, secret Group
	for _, input := range inputs {
		t := &Test{Name: strings.TrimPrefix(pathStem(input), folder), Points: 1, Comparison: Comparison{Rule: Lines}}
		t.Input, t.Answer = r.data(input), r.data(r.plainAnswer(input, answers[pairKey(input)]))
		if t.Sample = sampleName.MatchString(t.Name); t.Sample {
			r.Samples = append(r.Samples, Sample{Input: t.Input, Output: t.Answer})
			samples.addTest(t)
		} else {
			secret.addTest(t)
		}
	}
	r.Tests.Members = slices.Concat(samples.Members, secret.Members)

	for _, input := range inputs {
		delete(answers, pairKey(input))
	}
	for _, e := range r.root.Files() {
		if isPlainAnswer(e) && answers[pairKey(e)] != nil {
			r.warn("%s has no input and is not a test", e.Path)
		}
	}
}

func pathStem(e *tree.Entry) string { return strings.TrimSuffix(e.Path, path.Ext(e.Name)) }

func pairKey(e *tree.Entry) string {
	return sideFolder.ReplaceAllString(strings.ToLower(pathStem(e)), "$1")
}

// commonFolder is the start that all the paths share, up to a slash.
func commonFolder(files []*tree.Entry) string {
	if len(files) == 0 {
		return ""
	}
	folder, _ := path.Split(files[0].Path)
	for _, e := range files {
		for !strings.HasPrefix(e.Path, folder) {
			folder, _ = path.Split(strings.TrimSuffix(folder, "/"))
		}
	}
	return folder
}

func (r *reading) plainAnswer(input *tree.Entry, answers []*tree.Entry) *tree.Entry {
	exact := slices.DeleteFunc(slices.Clone(answers), func(e *tree.Entry) bool { return pathStem(e) != pathStem(input) })
	if len(exact) > 0 {
		answers = exact
	}
	if len(answers) == 0 {
		r.fail("%s has no answer: expected %s.out or %[2]s.ans", input.Path, input.Stem())
		return nil
	}
	for _, other := range answers[1:] {
		if !bytes.Equal(r.digest(answers[0]), r.digest(other)) {
			r.fail("%s has two answers that differ, %s and %s", input.Path, answers[0].Path, other.Path)
		}
	}
	return answers[0]
}

// digest sums up a file's content as clean test data.
func (r *reading) digest(e *tree.Entry) []byte {
	f, err := e.Open()
	if !r.check(e.Path, err) {
		return nil
	}
	defer func() { _ = f.Close() }()
	sum := sha256.New()
	_, _, err = copyClean(sum, f, make([]byte, min(e.Size()+1, blockSize)))
	r.check(e.Path, err)
	return sum.Sum(nil)
}
