package pages

import (
	"strings"

	"gavel/judge"
	"gavel/judge/problem/tree"
	"gavel/judge/verdict"
	"gavel/web/route"
)

// maxOutputShown bounds each stream of a run on the page.
const maxOutputShown = 64 << 10

// trial is what a run gave, on the samples or on the author's Own input.
type trial struct {
	Own            bool
	Verdict        verdict.Verdict
	Tests          []verdict.Test
	Compiler       string
	Marks          []lineMark
	Stdout, Stderr string
	Cut            bool
}

func (p *Pages) run(r *route.Request) error {
	source, err := p.readSource(r)
	if err != nil {
		return err
	}
	form := p.sentForm(r)
	found, err := p.service.Problem(r.Scope(), r.Caller, form.Problem)
	if err != nil {
		return err
	}
	var result verdict.Result
	t := &trial{Own: r.Query("samples") == ""}
	if t.Own {
		var out judge.Output
		out, err = p.service.CustomRun(r.Scope(), r.Caller, found.ID, source, []byte(withLineEnd(formText(r, "input"))))
		result = t.take(out)
	} else {
		result, err = p.service.RunSamples(r.Scope(), r.Caller, found.ID, source)
	}
	if err != nil {
		return err
	}
	t.Verdict, t.Tests, t.Compiler = result.Verdict, result.Tests, result.Message
	if !form.HadFiles {
		t.Marks = sourceMarks(&result, found, source.Language, source.Files[0].Data)
	}
	form.Languages, form.Trial = found.Languages, t
	return p.render(r, "resubmit", form)
}

// withLineEnd ends typed input as a test's file ends.
func withLineEnd(text string) string {
	if text == "" || text[len(text)-1] == '\n' {
		return text
	}
	return text + "\n"
}

// take keeps a run's streams, and words the rest as a result of one test.
func (t *trial) take(out judge.Output) verdict.Result {
	if out.Verdict == verdict.CE {
		return verdict.Result{Verdict: verdict.CE, Message: out.Message}
	}
	shown := func(stream []byte) string {
		text, _ := tree.Text(stream)
		t.Cut = t.Cut || len(text) > maxOutputShown
		return strings.ToValidUTF8(text[:min(maxOutputShown, len(text))], "")
	}
	test := verdict.Test{Verdict: out.Verdict, Message: out.Message, TimeMS: out.TimeMS, MemoryKB: out.MemoryKB}
	if t.Stdout, t.Stderr = shown(out.Stdout), shown(out.Stderr); out.Verdict != verdict.AC {
		test.Detail, t.Stderr = t.Stderr, ""
	}
	return verdict.Result{Verdict: out.Verdict, Tests: []verdict.Test{test}}
}
