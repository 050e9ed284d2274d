package problem

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gavel/judge/problem/tree"
	"gavel/judge/verdict"
)

type polygonSource struct {
	Path string `xml:"path,attr"`
	Type string `xml:"type,attr"` // such as cpp.g++17
}

func (s polygonSource) family() string { return cmp.Or(family(s.Type), fileFamily(s.Path)) }

type polygonResource struct {
	polygonSource
	ForTypes string `xml:"for-types,attr"` // such as cpp.*
	Assets   []struct {
		Name string `xml:"name,attr"`
	} `xml:"assets>asset"`
}

func (f polygonResource) serves(role string) bool {
	for _, asset := range f.Assets {
		if asset.Name == role {
			return true
		}
	}
	return false
}

// polygonFailures gives the verdicts of which a tag promises one.
var polygonFailures = map[string][]verdict.Verdict{
	"wrong-answer":          wrong,
	"presentation-error":    wrong,
	"time-limit-exceeded":   tooSlow,
	"memory-limit-exceeded": {verdict.MLE},
	"runtime-error":         crashed,
	"rejected":              union(wrong, tooSlow, crashed, []verdict.Verdict{verdict.Partial}),

	"time-limit-exceeded-or-memory-limit-exceeded": {verdict.TLE, verdict.MLE},
}

// promiseTags sets the solutions' expectations, once the scoring is known.
func (p *polygon) promiseTags() {
	for i := range p.Solutions {
		s := &p.Solutions[i]
		allowed, failures := passed, polygonFailures[s.Label]
		switch {
		case s.Label == "time-limit-exceeded-or-accepted":
			allowed = union(passed, tooSlow)
		case failures == nil && !s.Main && s.Label != "accepted":
			continue
		}
		e := Expectation{Required: failures, Permitted: union(allowed, failures)}
		if p.Scoring == PassFail && failures != nil { // the first failure tells, and spares hundreds of slow tests
			e = Expectation{Overall: failures}
		} else if p.Scoring == PassFail {
			e = Expectation{Overall: allowed}
		}
		s.Expectations = []Expectation{e}
	}
}

func (p *polygon) readSolutions() {
	for _, listed := range p.xml.Solutions {
		if listed.Tag == "do-not-run" {
			continue
		}
		e := p.optional(listed.Source.Path)
		if e == nil {
			continue
		}
		s := Solution{Label: listed.Tag, Main: listed.Tag == "main"}
		s.Program = Program{Name: e.Path, Language: listed.Source.family(), Files: []File{p.file(e, e.Name)}}
		p.Solutions = append(p.Solutions, s)
	}
}

// optional finds a listed file that judging can do without.
func (p *polygon) optional(name string) *tree.Entry {
	e := p.root.Find(name)
	if e == nil {
		p.warn("%s is listed in problem.xml but missing", name)
	}
	if !p.usable(e) {
		return nil
	}
	return e
}

// needed finds a listed file, or fails.
func (p *polygon) needed(name string) File {
	e := p.root.Find(name)
	if e == nil {
		p.fail("%s is listed in problem.xml but missing", name)
		return File{}
	}
	return p.file(e, e.Name)
}

func (p *polygon) readChecker() {
	p.comparison = Comparison{Rule: "wcmp"} // Polygon's default
	listed := p.xml.Checker
	if listed == nil {
		return
	}
	name, standard := strings.CutPrefix(listed.Name, "std::")
	if rule := Rule(strings.TrimSuffix(name, ".cpp")); standard && rule.IsTestlib() {
		p.comparison.Rule = rule
		return
	}
	p.Checker = &Checker{Program: p.program(listed.Source, "checker"), Protocol: Polygon, Percent: p.xml.Judging.Percent}
}

// readGenerator finds the executable that a test's command starts with.
func (p *polygon) readGenerator(name, input string) {
	if p.Generators[name] != nil {
		return
	}
	i := slices.IndexFunc(p.xml.Executables, func(s polygonSource) bool {
		base := path.Base(s.Path)
		return name == base || strings.TrimSuffix(name, ".exe") == strings.TrimSuffix(base, path.Ext(base))
	})
	if i < 0 {
		p.fail("%s is missing, and so is its generator %s", input, name)
		return
	}
	if p.Generators == nil {
		p.Generators = map[string]*Program{}
	}
	p.Generators[name] = new(p.program(p.xml.Executables[i], "generator"))
}

func (p *polygon) readPrograms() {
	if p.xml.Interactor != nil {
		p.Interactor = &Checker{Program: p.program(*p.xml.Interactor, "interactor"), Protocol: Polygon, Percent: p.xml.Judging.Percent}
	}
	for _, source := range slices.Concat(p.xml.Validators, p.xml.Validator) {
		if p.optional(source.Path) != nil {
			p.InputValidators = append(p.InputValidators, Checker{Program: p.program(source, "validator"), Protocol: Polygon})
		}
	}
	for _, f := range p.xml.Resources {
		if !f.serves("solution") {
			continue
		}
		var done []string
		for kind := range strings.SplitSeq(f.ForTypes, ";") {
			if lang := family(kind); !slices.Contains(done, lang) {
				done = append(done, lang)
				p.include(lang, func(in *Include) { in.Files = append(in.Files, p.needed(f.Path)) })
			}
		}
	}
	for _, f := range p.xml.Attachments {
		if e := p.optional(f.Path); e != nil {
			p.Attachments = append(p.Attachments, p.file(e, e.Name))
		}
	}
}

// program is a jury source with the resources that it may include, import or read.
func (p *polygon) program(source polygonSource, role string) Program {
	main := p.needed(source.Path)
	program := Program{Name: main.Name, Language: source.family(), Files: []File{main}, Entry: main.Name}
	for _, f := range p.xml.Resources {
		e := p.root.Find(f.Path)
		if !e.IsFile() || e.Name == main.Name || !f.joins(program.Language, role) {
			continue
		}
		if e.Err == nil || e.Name != "testlib.h" { // the judge has its own
			program.Files = append(program.Files, p.file(e, e.Name))
		}
	}
	return program
}

func (f polygonResource) joins(lang, role string) bool {
	own := fileFamily(f.Path)
	switch {
	case slices.Contains([]string{".sty", ".tex", ".ftl"}, path.Ext(f.Path)): // the statement's templates
		return false
	case isHeader(f.Path):
		return lang == "c" || lang == "cpp"
	case own == "c" || own == "cpp" || own == "java": // it would be compiled in, not only imported
		return own == lang && f.serves(role)
	}
	return own == "" || own == lang
}
