package problem

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"gavel/judge/problem/tree"
)

// hydroProblem is problem.yaml.
type hydroProblem struct {
	Title   string            `yaml:"title"`
	PID     string            `yaml:"pid"`
	Tags    oneOrMany[string] `yaml:"tag"`
	Content string            `yaml:"content"`
}

// hydroConfig is config.yaml among the test data.
type hydroConfig struct {
	hydroLimits `yaml:",inline"`
	Type        string            `yaml:"type"`
	Filename    string            `yaml:"filename"`
	CheckerType string            `yaml:"checker_type"`
	Checker     named             `yaml:"checker"`
	Interactor  named             `yaml:"interactor"`
	Validator   named             `yaml:"validator"`
	UserFiles   []string          `yaml:"user_extra_files"`
	JudgeFiles  []string          `yaml:"judge_extra_files"`
	Passes      int               `yaml:"multi_pass"`
	Redirect    string            `yaml:"redirect"`
	Languages   words             `yaml:"langs"`
	TimeRates   map[string]number `yaml:"time_limit_rate"`
	MemoryRates map[string]number `yaml:"memory_limit_rate"`
	Cases       []hydroCase       `yaml:"cases"`
	Subtasks    []*hydroSubtask   `yaml:"subtasks"`

	Other map[string]yaml.Node `yaml:",inline"`
}

// hydro reads a problem that Hydro exported, or its bare folder of test data.
type hydro struct {
	*reading
	dir        *tree.Entry // the test data
	config     hydroConfig
	comparison Comparison
}

var (
	hydroTitleKey  = regexp.MustCompile(`(?m)^["']?title["']?\s*:`)
	hydroConfigKey = regexp.MustCompile(`(?m)^["']?(type|time|memory|subtasks|cases|checker|checker_type|interactor|filename)["']?\s*:`)
	hydroIniStart  = regexp.MustCompile(`^\s*\d+\s*\n[^|\n]+\|[^|\n]+\|`)
)

func isHydro(dir *tree.Entry) bool {
	matches := func(e *tree.Entry, pattern *regexp.Regexp) bool {
		if e == nil {
			return false
		}
		data, _ := readSmall(e)
		text, _ := tree.Text(data)
		return pattern.MatchString(text)
	}
	configured := func(dir *tree.Entry) bool {
		return matches(dir.Find("config.yaml", "config.yml"), hydroConfigKey) || matches(dir.Find("config.ini"), hydroIniStart)
	}
	data, about := dir.Find("testdata"), dir.Find("problem.yaml")
	return matches(about, hydroTitleKey) || configured(dir) || configured(data) ||
		data.IsDir() && (about != nil || dir.Find(plainCheckers...) == nil && len(pairHydroFiles(data)) > 0)
}

func readHydro(r *reading) {
	h := &hydro{reading: r, dir: cmp.Or(r.root.Find("testdata"), r.root)}
	var about hydroProblem
	h.yaml(h.root.Find("problem.yaml"), &about)
	h.Name, h.Title, h.Tags = cmp.Or(about.PID, h.Name), about.Title, about.Tags
	h.check(h.dir.Path, h.dir.Err)
	h.readConfig()
	if h.err != nil {
		return
	}
	h.readPrograms()
	h.readTests()
	h.readStatements(about.Content)
	h.Attachments = h.optionalFiles(h.root.Find("additional_file"), nil)
	for _, e := range h.root.Find("std").Children() {
		if lang := fileFamily(e.Name); lang != "" && h.usable(e) {
			h.Solutions = append(h.Solutions, correctSolution(e.Path, lang, h.file(e, e.Name)))
		}
	}
}

func correctSolution(name, lang string, source File) Solution {
	return Solution{
		Program: Program{Name: name, Language: lang, Files: []File{source}},
		Label:   "accepted", Expectations: []Expectation{{Permitted: passed}},
	}
}

func (h *hydro) readConfig() {
	c := &h.config
	if e := h.dir.Find("config.yaml", "config.yml"); e != nil {
		h.yaml(e, c)
		h.warnUnknown(e.Path, c.Other, strings.Fields("score detail subType target"))
	} else if e := h.dir.Find("config.ini"); e != nil {
		h.readIni(e)
	}
	if !slices.Contains([]string{"", "default", "interactive"}, c.Type) {
		h.fail("config.yaml: problems of type %s are not supported", c.Type)
	}
	if c.Redirect != "" {
		h.fail("config.yaml: the tests are those of another problem (redirect)")
	}
	h.defaultOutput = 32 * mib
	h.Limits = h.limits(hydroLimits{cmp.Or(c.Time, "1s"), cmp.Or(c.Memory, "256m")})
	if c.Filename != "" && c.Type != "interactive" {
		h.InputFile, h.OutputFile = c.Filename+".in", c.Filename+".out"
	}
	if c.Passes > 1 {
		h.Passes = min(c.Passes, 20)
	}
	h.allowLanguages(c.Languages)
	h.TimeFactors, h.MemoryFactors = h.factors(c.TimeRates), h.factors(c.MemoryRates)
}

// factors gives each family the most generous rate among its dialects.
func (h *hydro) factors(rates map[string]number) map[string]float64 {
	if len(rates) == 0 {
		return nil
	}
	factors := map[string]float64{}
	for lang, rate := range rates {
		if rate < 0 || rate > 100 {
			h.fail("config.yaml: a rate of limits must be between 0 and 100")
		}
		factors[family(lang)] = max(factors[family(lang)], cmp.Or(float64(rate), 1))
	}
	return factors
}

var hydroProtocols = map[string]Protocol{
	"testlib": Hydro, "hustoj": HUSTOJ, "qduoj": QDUOJ, "lemon": Lemon, "syzoj": SYZOJ, "kattis": Kattis,
}

func (h *hydro) readPrograms() {
	c := &h.config
	h.comparison = Comparison{Rule: Lines}
	protocol, known := hydroProtocols[c.CheckerType]
	switch {
	case c.Type == "interactive":
		h.Interactor = &Checker{Program: h.program(c.Interactor, "interactor"), Protocol: Hydro}
	case c.CheckerType == "" || c.CheckerType == "default":
	case c.CheckerType == "strict":
		h.comparison.Rule = Exact
	case !known:
		h.fail("config.yaml: the checker type %s is not supported", c.CheckerType)
	case Rule(c.Checker.File).IsTestlib():
		h.comparison.Rule = Rule(c.Checker.File)
	default:
		h.Checker = &Checker{Program: h.program(c.Checker, "checker"), Protocol: protocol}
	}
	if h.Passes > 0 && h.Interactor == nil && (h.Checker == nil || protocol != Hydro && protocol != Kattis) {
		h.fail("config.yaml: multi_pass needs an interactor, or a testlib or kattis checker")
	}
	if h.usable(h.dir.Find(c.Validator.File)) {
		h.InputValidators = []Checker{{Program: h.program(c.Validator, "validator"), Protocol: Hydro}}
	}
	for _, name := range c.UserFiles {
		if name == "compile.sh" || name == "execute.sh" {
			h.fail("config.yaml: building or starting submissions with %s is not supported", name)
		}
		h.include("", func(in *Include) { in.Files = append(in.Files, h.named(name)) })
	}
}

func (h *hydro) program(source named, role string) Program {
	if source.File == "" {
		h.fail("config.yaml names no %s", role)
		return Program{}
	}
	main := h.named(source.File)
	p := Program{Name: main.Name, Language: fileFamily(main.Name), Files: []File{main}, Entry: main.Name}
	if source.Lang != "" && source.Lang != "auto" {
		p.Language = family(source.Lang)
	}
	for _, name := range h.config.JudgeFiles {
		if f := h.named(name); f.Name != main.Name {
			p.Files = append(p.Files, f)
		}
	}
	return p
}

// find returns a file that the configuration names, or fails.
func (h *hydro) find(name string) *tree.Entry {
	e := h.dir.Find(name)
	if e == nil {
		h.fail("the configuration names %s, which is missing", name)
	}
	return e
}

func (h *hydro) named(name string) File {
	if e := h.find(name); e != nil {
		return h.file(e, e.Name)
	}
	return File{}
}

var (
	hydroStatementName = regexp.MustCompile(`(?i)^problem(?:[_.]([a-z_-]+))?\.(?:md|pdf)$`)
	hydroSample        = regexp.MustCompile("(?ms)^```input\\d+ *\n(.*?)^```\\s*^```output\\d+ *\n(.*?)^```")
)

func (h *hydro) readStatements(content string) {
	for _, e := range h.root.Children() {
		if m := hydroStatementName.FindStringSubmatch(e.Name); m != nil && h.usable(e) {
			s := h.statement(h.root, e, m[1], h.takeSamples)
			s.HasSamples = true
			h.addStatement(s)
		}
	}
	if len(h.Statements) > 0 || content == "" {
		return
	}
	var texts map[string]string
	if json.Unmarshal([]byte(content), &texts) != nil {
		texts = map[string]string{"": content}
	}
	for _, lang := range slices.Sorted(maps.Keys(texts)) {
		text := h.write("problem.md", h.takeSamples(texts[lang]))
		h.addStatement(Statement{Language: languageTag(lang), Markup: Markdown, Text: text, HasSamples: true})
	}
}

// takeSamples keeps the samples of the first statement that has any.
func (h *hydro) takeSamples(text string) string {
	if len(h.Samples) == 0 {
		for _, m := range hydroSample.FindAllStringSubmatch(text, 100) {
			h.Samples = append(h.Samples, Sample{Input: h.write("sample.in", m[1]), Output: h.write("sample.out", m[2])})
		}
	}
	return text
}

type hydroLimits struct {
	Time   string `yaml:"time"`
	Memory string `yaml:"memory"`
}

// limits reads the limits that are stated.
func (h *hydro) limits(stated hydroLimits) Limits {
	var l Limits
	if stated.Time != "" {
		l.Time = h.timeLimit(h.quantity(stated.Time, map[string]float64{"": 1e-3, "ms": 1e-3, "m": 1e-3, "us": 1e-6, "s": 1}))
	}
	if stated.Memory != "" {
		units := map[string]float64{"": mib, "k": kib, "m": mib, "g": 1 << 30}
		l.Memory = h.sizeLimit("memory", h.quantity(strings.TrimRight(stated.Memory, "iIbB"), units))
	}
	return l
}

func (h *hydro) quantity(text string, units map[string]float64) float64 {
	unit := strings.TrimLeft(text, "0123456789. ")
	value, err := parseNumber(strings.TrimSuffix(text, unit))
	scale := units[strings.ToLower(unit)]
	if unit == "" && units["s"] > 0 && strings.Contains(text, ".") {
		scale = 1 // a bare fraction is seconds
	}
	if err != nil || scale == 0 {
		h.fail("config.yaml: %q is no limit; expected one such as 1500ms or 256m", text)
	}
	return value * scale
}
