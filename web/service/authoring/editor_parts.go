package authoring

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/language"

	"gavel/judge/problem"
	"gavel/judge/statement"
	"gavel/web/service"
)

func (r revision) setTitle(title string) error {
	if title == "" || utf8.RuneCountInString(title) > maxProblemTitle {
		return service.Errorf(service.Invalid, "A problem needs a title of up to %d characters.", maxProblemTitle)
	}
	for i, s := range r.Statements {
		if s.Title == r.Title {
			r.Statements[i].Title = ""
		}
	}
	r.Title = title
	return nil
}

func (r revision) setTags(tags []string) error {
	r.Tags = nil
	for _, tag := range tags {
		if len(tags) > maxTags || utf8.RuneCountInString(tag) > maxTagLength {
			return service.Errorf(service.Invalid, "A problem has up to %d tags of up to %d characters.", maxTags, maxTagLength)
		}
		if tag = strings.TrimSpace(tag); tag != "" && !slices.Contains(r.Tags, tag) {
			r.Tags = append(r.Tags, tag)
		}
	}
	return nil
}

// A new limit holds for every test, also for those that had their own.
func (r revision) setTimeLimit(ms int64) error {
	if ms < 1 || ms > maxTimeLimitMS {
		return service.Errorf(service.Invalid, "The time limit must be between 1 ms and an hour.")
	}
	r.Limits.Time, r.TimeRule = time.Duration(ms)*time.Millisecond, nil
	for t := range r.Tests.All() {
		t.Limits.Time = 0
	}
	return nil
}

func (r revision) setMemoryLimit(kb int64) error {
	if kb < minMemoryKB || kb > maxMemoryKB {
		return service.Errorf(service.Invalid, "The memory limit must be between 1 MiB and 1 TiB.")
	}
	r.Limits.Memory = kb << 10
	for t := range r.Tests.All() {
		t.Limits.Memory = 0
	}
	return nil
}

func (r revision) setComparison(c problem.Comparison) error {
	if c.Rule != problem.Lines && c.Rule != problem.Tokens && c.Rule != problem.Exact && !c.Rule.IsTestlib() {
		return service.Errorf(service.Invalid, "The comparison %.40q is none of lines, tokens, exact and testlib's standard checkers.", c.Rule)
	}
	for _, tolerance := range []*float64{c.AbsoluteTolerance, c.RelativeTolerance} {
		if tolerance != nil && !(c.Rule == problem.Tokens && *tolerance >= 0 && *tolerance <= 1e9) {
			return service.Errorf(service.Invalid, "A tolerance is a number such as 0.000001, and goes with the comparison by tokens.")
		}
	}
	r.SetComparison(c)
	return nil
}

func (r revision) setSamples(typed []DraftSample) error {
	samples := make([]problem.Sample, len(typed))
	for i, s := range typed {
		if len(typed) > maxSamples || max(len(s.Input), len(s.Output)) > maxTyped {
			return service.Errorf(service.Invalid, "A problem has up to %d samples of up to %d KiB. Upload larger ones as tests.", maxSamples, maxTyped>>10)
		}
		var inputErr, outputErr error
		samples[i].Input, inputErr = r.write(fmt.Sprintf("sample%d.in", i+1), s.Input)
		samples[i].Output, outputErr = r.write(fmt.Sprintf("sample%d.out", i+1), s.Output)
		if err := errors.Join(inputErr, outputErr); err != nil {
			return err
		}
	}
	if err := r.SetSamples(samples); err != nil {
		return service.AsInvalid(err)
	}
	return nil
}

var statementFiles = map[problem.Markup]string{problem.Markdown: "problem.md", problem.HTML: "problem.html", problem.LaTeX: "problem.tex"}

// setStatements matches the statements with the old ones by position, to keep their pictures and titles.
func (r revision) setStatements(typed []DraftStatement) (err error) {
	if len(typed) > maxStatements {
		return service.Errorf(service.Invalid, "A problem has up to %d statements.", maxStatements)
	}
	old := r.Statements
	r.Statements = nil
	for i, d := range typed {
		var s problem.Statement
		if i < len(old) {
			s = old[i]
		} else if len(old) > 0 {
			s.Images = slices.Clone(old[0].Images)
		}
		if _, err := language.Parse(d.Language); err != nil && d.Language != "" {
			return service.Errorf(service.Invalid, "%.40q is not a language's tag, such as en or zh.", d.Language)
		}
		switch name := statementFiles[d.Markup]; {
		case s.Markup == problem.PDF && d.Markup == problem.PDF:
		case name == "":
			return service.Errorf(service.Invalid, "A statement is written in markdown, html or latex.")
		default:
			if s.Text, err = r.write(name, d.Text); err != nil {
				return err
			}
		}
		s.Language, s.Markup, s.HasSamples = d.Language, d.Markup, s.HasSamples && s.Markup == d.Markup
		if _, err := statement.Render(r.Problem, s, func(problem.File) string { return "/" }); err != nil {
			return blameStatement(err)
		}
		r.Statements = append(r.Statements, s)
	}
	return nil
}

func (r revision) setChecker(c DraftChecker, extension string) error {
	switch {
	case r.Interactor != nil:
		return service.Errorf(service.Invalid, "Only a package can change the checker of an interactive problem.")
	case c.Source == "":
		r.Checker = nil
		return nil
	case extension == "" || !slices.Contains(CheckerProtocols, c.Protocol) || len(c.Source) > maxTyped:
		return service.Errorf(service.Invalid, "A checker needs an installed language and a known protocol, and has up to %d KiB.", maxTyped>>10)
	}
	file, err := r.write("checker"+extension, c.Source)
	percent := r.Checker != nil && r.Checker.Percent
	r.Checker = &problem.Checker{Protocol: c.Protocol, Percent: percent}
	r.Checker.Program = problem.Program{Name: file.Name, Language: c.Language, Files: []problem.File{file}}
	return err
}
