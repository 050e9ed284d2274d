// Package collect judges a round that was sat with no server, as NOIP is: each
// contestant leaves a folder of sources, named after the problems.
//
// Read finds the contestants and their sources, Entry.Judge judges one source,
// and Round.Rank orders the contestants. An entry that scores nothing says why.
package collect

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// Options are the round's rules. The zero value accepts both layouts.
type Options struct {
	Layout Layout `json:"layout,omitempty"`
	IO     IO     `json:"io,omitempty"`
}

// Layout is where a contestant's source must lie.
type Layout string

// The layouts.
const (
	Either     Layout = "either"
	Flat       Layout = "flat"       // sum.cpp
	Subfolders Layout = "subfolders" // sum/sum.cpp
)

// IO is how programs read and write.
type IO string

// ByPackage follows the package, and gives files to bare tests, which cannot say.
const (
	ByPackage IO = "package"
	Files     IO = "files"
	Standard  IO = "standard"
)

// Task is a problem under the name that its sources must have.
type Task struct {
	Name    string
	Problem *problem.Problem
}

// Tasks applies the options to copies of the problems.
func (o Options) Tasks(problems []*problem.Problem) ([]Task, error) {
	if !slices.Contains([]Layout{"", Either, Flat, Subfolders}, o.Layout) {
		return nil, fmt.Errorf("the layout must be either, flat or subfolders, not %.40q", o.Layout)
	}
	if !slices.Contains([]IO{"", ByPackage, Files, Standard}, o.IO) {
		return nil, fmt.Errorf("io must be package, files or standard, not %.40q", o.IO)
	}
	var tasks []Task
	for _, original := range problems {
		p := *original
		name := p.Name
		if p.InputFile != "" && stem(p.InputFile) == stem(p.OutputFile) {
			name = stem(p.InputFile)
		}
		switch {
		case o.IO == Standard:
			p.InputFile, p.OutputFile = "", ""
		case p.Interactor == nil && !p.OutputOnly && (o.IO == Files || p.Format == "plain"):
			p.InputFile, p.OutputFile = cmp.Or(p.InputFile, name+".in"), cmp.Or(p.OutputFile, name+".out")
		}
		if slices.ContainsFunc(tasks, func(t Task) bool { return strings.EqualFold(t.Name, name) }) {
			return nil, fmt.Errorf("two problems are named %q", name)
		}
		tasks = append(tasks, Task{name, &p})
	}
	return tasks, nil
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// Round is every contestant's work.
type Round struct {
	Problems    []string     `json:"problems"`
	Contestants []Contestant `json:"contestants"`
	// Strays are files that lie in no contestant's folder.
	Strays []string `json:"strays,omitempty"`
}

// Contestant is one folder, with an entry for each problem.
type Contestant struct {
	Rank    int     `json:"rank"`
	Name    string  `json:"name"`
	Total   float64 `json:"total"`
	Entries []Entry `json:"entries"`
}

// Entry is one contestant's work on one problem.
type Entry struct {
	// Path is the source, within the contestant's folder.
	Path string `json:"path,omitempty"`
	// Unjudged holds the source until it has been judged.
	Unjudged []judge.SourceFile `json:"unjudged,omitempty"`
	// Passed lists other sources that fit as well, and were not judged.
	Passed  []string          `json:"passed_over,omitempty"`
	Verdict verdict.Verdict   `json:"verdict,omitempty"`
	Score   float64           `json:"score"`
	Tests   []verdict.Verdict `json:"tests,omitempty"`
	// Reason says why it scores nothing, and Detail names the file or quotes the message.
	Reason Reason `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// Rank sums the scores and orders the contestants. Equal totals share a rank.
func (r *Round) Rank() {
	for i := range r.Contestants {
		total := 0.0
		for _, e := range r.Contestants[i].Entries {
			total += e.Score
		}
		r.Contestants[i].Total = math.Round(total*1e6) / 1e6 // so that the order of adding breaks no tie
	}
	slices.SortFunc(r.Contestants, func(a, b Contestant) int { return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.Name, b.Name)) })
	for i := range r.Contestants {
		r.Contestants[i].Rank = i + 1
		if i > 0 && r.Contestants[i].Total == r.Contestants[i-1].Total {
			r.Contestants[i].Rank = r.Contestants[i-1].Rank
		}
	}
}

// Sheet is the round as a spreadsheet: the scores, and then a remark for each problem.
func (r *Round) Sheet() [][]any {
	head := []any{"rank", "contestant", "total"}
	for _, suffix := range []string{"", " remark"} {
		for _, name := range r.Problems {
			head = append(head, name+suffix)
		}
	}
	rows := [][]any{head}
	for _, c := range r.Contestants {
		var scores, remarks []any
		for _, e := range c.Entries {
			scores, remarks = append(scores, e.Score), append(remarks, e.Remark())
		}
		rows = append(rows, slices.Concat([]any{c.Rank, c.Name, c.Total}, scores, remarks))
	}
	return rows
}
