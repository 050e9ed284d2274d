package authoring

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"gavel/judge/problem"
	"gavel/web/service"
)

// The limits of a draft. A larger sample or checker is kept, but only a package changes it.
const (
	maxProblemTitle = 200
	maxTags         = 20
	maxTagLength    = 40
	maxStatements   = 20
	maxSamples      = 50
	maxTyped        = 256 << 10
	maxTimeLimitMS  = 3_600_000
	minMemoryKB     = 1 << 10
	maxMemoryKB     = 1 << 30
)

// Draft is what the editor changes of a problem. In a change, a nil field stays
// as it is. In a reply, it is one that only a package can change.
type Draft struct {
	// Version, unless 0, must be the current one, so that nobody's change is lost unseen.
	Version       uint64            `json:"version"`
	Title         *string           `json:"title"`
	Tags          *[]string         `json:"tags"`
	TimeLimitMS   *int64            `json:"time_limit_ms"`
	MemoryLimitKB *int64            `json:"memory_limit_kb"`
	Statements    *[]DraftStatement `json:"statements"`
	Samples       *[]DraftSample    `json:"samples"`
	// Comparison is the rule of every test, unless there is a checker.
	Comparison *problem.Comparison `json:"comparison"`
	// Checker with an empty source is none.
	Checker *DraftChecker `json:"checker"`
	// Starters is the code that pupils begin with, by language family.
	Starters *map[string]string `json:"starters"`
}

// DraftStatement is a statement's text. That of a PDF is empty. Markup defaults to Markdown.
type DraftStatement struct {
	Language string         `json:"language"`
	Markup   problem.Markup `json:"markup"`
	Text     string         `json:"text"`
}

// DraftSample is a sample, which is also judged as a test.
type DraftSample struct {
	Input  string `json:"input"`
	Output string `json:"output"`
}

// DraftChecker is a checker in one file. It defaults to C++, called as testlib expects.
type DraftChecker struct {
	Language string           `json:"language"`
	Protocol problem.Protocol `json:"protocol"`
	Source   string           `json:"source"`
}

// CheckerProtocols are the ways in which a checker may be called, the default first.
var CheckerProtocols = []problem.Protocol{problem.Polygon, problem.Kattis, problem.Hydro, problem.HUSTOJ, problem.QDUOJ, problem.Lemon, problem.SYZOJ}

// typist reads files for a form, and notes whether all can be typed there.
type typist struct {
	err   error
	unfit bool
}

func (t *typist) read(f problem.File, limit int64) string {
	if f.IsZero() || f.Size > limit {
		t.unfit = true
		return ""
	}
	data, err := os.ReadFile(f.Path)
	t.err, t.unfit = errors.Join(t.err, err), t.unfit || !utf8.Valid(data) || slices.Contains(data, 0)
	return string(data)
}

// ifTyped is value, or nil if a file read since the last call was unfit.
func ifTyped[T any](t *typist, value T) *T {
	if t.unfit {
		t.unfit = false
		return nil
	}
	return &value
}

func draftOf(p *problem.Problem) (Draft, error) {
	var t typist
	d := Draft{
		Title: new(p.Title), Tags: new(append([]string{}, p.Tags...)), TimeLimitMS: new(p.Limits.Time.Milliseconds()),
		MemoryLimitKB: new(p.Limits.Memory >> 10), Comparison: new(p.Comparison()), Starters: &map[string]string{},
	}
	maps.Copy(*d.Starters, p.Starters)
	d.Statements = ifTyped(&t, service.Mapped(p.Statements, func(s problem.Statement) DraftStatement {
		if s.Markup == problem.PDF {
			return DraftStatement{Language: s.Language, Markup: s.Markup}
		}
		return DraftStatement{s.Language, s.Markup, t.read(s.Text, 8*maxTyped)}
	}))
	t.unfit = len(p.Samples) > maxSamples
	d.Samples = ifTyped(&t, service.Mapped(p.Samples, func(s problem.Sample) DraftSample {
		t.unfit = t.unfit || !s.Interaction.IsZero()
		return DraftSample{t.read(s.Input, maxTyped), t.read(s.Output, maxTyped)}
	}))
	var checker DraftChecker
	if p.Checker != nil {
		t.unfit = len(p.Checker.Files) != 1 || p.Checker.Language == ""
		checker = DraftChecker{p.Checker.Language, p.Checker.Protocol, t.read(p.Checker.Files[0], maxTyped)}
	}
	if d.Checker = ifTyped(&t, checker); p.Interactor != nil {
		d.Checker, d.Comparison = nil, nil
	}
	return d, t.err
}

// typed evens out what a browser does to a text on its way through a form.
func typed(text string) string {
	if text = strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"); text == "" {
		return ""
	}
	return text + "\n"
}

// tidy returns the draft in the form in which it is compared and stored.
func (d Draft) tidy() Draft {
	if d.Title != nil {
		d.Title = new(strings.Join(strings.Fields(*d.Title), " "))
	}
	if d.Statements != nil {
		d.Statements = new(service.Mapped(*d.Statements, func(s DraftStatement) DraftStatement {
			return DraftStatement{s.Language, cmp.Or(s.Markup, problem.Markdown), typed(s.Text)}
		}))
	}
	if d.Samples != nil {
		d.Samples = new(service.Mapped(*d.Samples, func(s DraftSample) DraftSample { return DraftSample{typed(s.Input), typed(s.Output)} }))
	}
	if c := d.Checker; c != nil && strings.TrimSpace(c.Source) == "" {
		d.Checker = &DraftChecker{}
	} else if c != nil {
		d.Checker = &DraftChecker{cmp.Or(c.Language, "cpp"), cmp.Or(c.Protocol, CheckerProtocols[0]), typed(c.Source)}
	}
	if d.Starters != nil {
		starters := map[string]string{}
		for family, code := range *d.Starters {
			if strings.TrimSpace(code) != "" {
				starters[family] = typed(code)
			}
		}
		d.Starters = &starters
	}
	return d
}

// changes lists the parts of a draft that were applied, and keeps the first error.
type changes struct {
	parts []string
	err   error
}

// applyPart does so only if it differs, so that saving leaves the rest of an imported problem exactly as it was.
func applyPart[T any](c *changes, part string, wanted, current *T, apply func(T) error) {
	if c.err == nil && wanted != nil && !reflect.DeepEqual(wanted, current) {
		c.parts, c.err = append(c.parts, part), apply(*wanted)
	}
}

// apply changes a revision as a draft says, and names the parts that differed.
func (s *Service) apply(r revision, d Draft) (string, error) {
	current, err := draftOf(r.Problem)
	d, current = d.tidy(), current.tidy()
	c := &changes{err: err}
	applyPart(c, "title", d.Title, current.Title, r.setTitle)
	applyPart(c, "tags", d.Tags, current.Tags, r.setTags)
	applyPart(c, "time limit", d.TimeLimitMS, current.TimeLimitMS, r.setTimeLimit)
	applyPart(c, "memory limit", d.MemoryLimitKB, current.MemoryLimitKB, r.setMemoryLimit)
	applyPart(c, "comparison", d.Comparison, current.Comparison, r.setComparison)
	applyPart(c, "samples", d.Samples, current.Samples, r.setSamples)
	applyPart(c, "statement", d.Statements, current.Statements, r.setStatements)
	applyPart(c, "checker", d.Checker, current.Checker, func(c DraftChecker) error { return r.setChecker(c, s.core.ExtensionOf(c.Language)) })
	applyPart(c, "starter code", d.Starters, current.Starters, func(starters map[string]string) error {
		for family, code := range starters {
			if len(code) > service.SourceLimit || r.Starters[family] == "" && !slices.Contains(s.Families(), family) {
				return service.Errorf(service.Invalid, "Starter code is for one of %s, and has up to %d KiB.", strings.Join(s.Families(), ", "), service.SourceLimit>>10)
			}
		}
		r.Starters = starters
		return nil
	})
	return strings.Join(c.parts, ", "), c.err
}

// Families lists the families of the installed languages.
func (s *Service) Families() (families []string) {
	for _, l := range s.judge.Languages() {
		if !slices.Contains(families, l.Family) {
			families = append(families, l.Family)
		}
	}
	return families
}
