package pages

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gofiber/fiber/v2"

	"gavel/judge/problem"
	"gavel/web/route"
	"gavel/web/service/authoring"
)

// problemForm is a draft as it is typed. What a package alone can change is not in the form.
type problemForm struct {
	Version            uint64
	NewID, Title, Tags string
	TimeMS, MemoryMiB  string
	Rule, Tolerance    string
	Statements         []authoring.DraftStatement
	Samples            []authoring.DraftSample
	Checker            authoring.DraftChecker
	Starters           map[string]string
	Stored             authoring.Draft
}

// Beside problem's rules, a form offers numbers within a tolerance, and a package's rule as it is.
const (
	numbersRule = "numbers"
	keptRule    = "kept"
)

// Rules lists the choices of comparison.
func (f problemForm) Rules() []string {
	rules := []string{string(problem.Lines), string(problem.Tokens), numbersRule, string(problem.Exact)}
	if formOf(f.Stored).Rule == keptRule {
		return append(rules, keptRule)
	}
	return rules
}

func formOf(d authoring.Draft) problemForm {
	f := problemForm{
		Stored: d, Version: d.Version, Title: *d.Title, Tags: strings.Join(*d.Tags, ", "), Starters: *d.Starters, Tolerance: "0.000001",
		TimeMS: strconv.FormatInt(*d.TimeLimitMS, 10), MemoryMiB: strconv.FormatFloat(float64(*d.MemoryLimitKB)/1024, 'f', -1, 64),
	}
	if d.Statements != nil {
		f.Statements = *d.Statements
	}
	if d.Samples != nil {
		f.Samples = *d.Samples
	}
	if d.Checker != nil {
		f.Checker = *d.Checker
	}
	if c := d.Comparison; c != nil {
		if f.Rule = string(c.Rule); c.AbsoluteTolerance != nil {
			f.Rule, f.Tolerance = numbersRule, strconv.FormatFloat(*c.AbsoluteTolerance, 'f', -1, 64)
		}
		if c.Rule.IsTestlib() || !reflect.DeepEqual(f.comparison(), c) {
			f.Rule = keptRule
		}
	}
	return f
}

// typedNumber is -1, which no field allows, for a text that is no number.
func typedNumber(text string) float64 {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(math.Abs(value) < 1e12) {
		return -1
	}
	return value
}

func (f problemForm) comparison() *problem.Comparison {
	switch tolerance := typedNumber(f.Tolerance); f.Rule {
	case "", keptRule:
		return nil
	case numbersRule:
		return &problem.Comparison{Rule: problem.Tokens, AbsoluteTolerance: &tolerance, RelativeTolerance: &tolerance}
	}
	return &problem.Comparison{Rule: problem.Rule(f.Rule)}
}

func (f *problemForm) read(r *route.Request) error {
	sent, err := r.MultipartForm()
	if err != nil {
		return fiber.ErrBadRequest
	}
	nth := func(name string, i int) string {
		if i < len(sent.Value[name]) {
			return sent.Value[name][i]
		}
		return ""
	}
	field := func(name string) string { return nth(name, 0) }
	f.Version, _ = strconv.ParseUint(field("version"), 10, 64) // 0 asks for no check
	f.NewID, f.Title, f.Tags = strings.TrimSpace(field("problem")), field("title"), field("tags")
	f.TimeMS, f.MemoryMiB, f.Rule, f.Tolerance = field("time"), field("memory"), field("rule"), field("tolerance")
	f.Checker = authoring.DraftChecker{Language: field("checker-language"), Protocol: problem.Protocol(field("protocol")), Source: field("checker")}

	kept := min(len(f.Statements), 1) // the first holds the pictures, even if it is empty
	f.Statements, f.Samples, f.Starters = nil, nil, map[string]string{}
	for i, text := range sent.Value["statement"] {
		s := authoring.DraftStatement{Language: strings.TrimSpace(nth("statement-language", i)), Markup: problem.Markup(nth("markup", i)), Text: text}
		if f.Statements = append(f.Statements, s); strings.TrimSpace(text) != "" || s.Markup == problem.PDF {
			kept = i + 1
		}
	}
	f.Statements = f.Statements[:min(kept, len(f.Statements))]
	for i, input := range sent.Value["sample-input"] {
		if output := nth("sample-output", i); strings.TrimSpace(input+output) != "" {
			f.Samples = append(f.Samples, authoring.DraftSample{Input: input, Output: output})
		}
	}
	for i, family := range sent.Value["family"] {
		f.Starters[family] = nth("starter", i)
	}
	return nil
}

// texts is the part of the draft that a preview shows.
func (f problemForm) texts() (d authoring.Draft) {
	if f.Stored.Statements != nil {
		d.Statements = &f.Statements
	}
	if f.Stored.Samples != nil {
		d.Samples = &f.Samples
	}
	return d
}

func (f problemForm) draft() authoring.Draft {
	d := f.texts()
	d.Version, d.Title, d.Starters, d.Comparison = f.Version, &f.Title, &f.Starters, f.comparison()
	d.TimeLimitMS, d.MemoryLimitKB = new(int64(math.Round(typedNumber(f.TimeMS)))), new(int64(math.Round(1024*typedNumber(f.MemoryMiB))))
	if f.Tags != formOf(f.Stored).Tags { // an imported tag may hold a comma
		d.Tags = new(strings.FieldsFunc(f.Tags, func(r rune) bool { return slices.Contains([]rune(",，、;；"), r) }))
	}
	if f.Stored.Checker != nil {
		d.Checker = &f.Checker
	}
	return d
}
