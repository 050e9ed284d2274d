package contests

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gavel/judge"
	"gavel/judge/contest"
	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/verdict"
	"gavel/store"
	"gavel/web/service"
)

// Finding is something about a contest that is not ready.
type Finding struct {
	// Code names the kind: no_start, no_problems, no_teams, no_account, no_password, language_missing,
	// warming_up, no_statement, published, held, no_solution, checking, solution_fails, checking_flags or flags_fail.
	Code string `json:"code"`
	// Blocking tells a fault from a mere warning.
	Blocking bool `json:"blocking"`
	// Subject is a problem's label, a language, or some teams' names.
	Subject string `json:"subject,omitempty"`
	// Detail is the judge's own account of a failing solution.
	Detail string `json:"detail,omitempty"`
}

// Checklist is what stands between a contest and its start.
type Checklist struct {
	// Ready means that no finding is blocking.
	Ready    bool      `json:"ready"`
	Findings []Finding `json:"findings"`
}

// solutionCheck is what judging a problem's own solutions gave. A check that is waiting has no findings.
type solutionCheck struct {
	// problem is zero in the check of the languages' flags.
	problem  store.Problem
	done     bool
	findings []Finding
}

// checkKey changes with anything that could change a solution's verdict.
func (p *plan) checkKey(record store.Problem) string {
	return fmt.Sprint(record.Number, " ", record.Version, p.Rules.Kind, p.Languages)
}

// checked returns a problem's check, and asks for it if it is new.
func (p *plan) checked(record store.Problem) solutionCheck {
	found, _ := p.room.checks.LoadOrStore(p.checkKey(record), solutionCheck{problem: record})
	return found.(solutionCheck)
}

// ContestChecklist says what is not ready, for the jury. It has the problems' own solutions
// judged in the background, under the contest's flags and time factors, once for each version.
func (s *Service) ContestChecklist(c service.Caller, id uint64) (Checklist, error) {
	v, err := s.enter(c, id, ContestRole.Judges)
	if err != nil {
		return Checklist{}, err
	}
	list := Checklist{Findings: []Finding{}}
	note := func(holds bool, code string, blocking bool, subject string) {
		if holds {
			list.Findings = append(list.Findings, Finding{Code: code, Blocking: blocking, Subject: subject})
		}
	}
	note(v.Clock.Start.IsZero(), "no_start", false, "")
	note(len(v.Problems) == 0, "no_problems", true, "")
	note(len(v.teams) == 0, "no_teams", true, "")
	note(!s.core.IsWarm(), "warming_up", false, "")
	accountless, passwordless := v.teamsLockedOut()
	note(len(accountless) > 0 && !v.over(v.now), "no_account", true, some(accountless))
	note(len(passwordless) > 0, "no_password", true, some(passwordless))
	for _, offer := range v.Languages {
		_, err := s.judge.Language(offer.ID)
		note(err != nil, "language_missing", true, offer.ID)
	}
	if slices.ContainsFunc(v.Languages, func(offer store.ContestLanguage) bool { return len(offer.Flags) > 0 }) {
		check := v.checked(store.Problem{})
		note(!check.done, "checking_flags", true, "")
		list.Findings = append(list.Findings, check.findings...)
	}
	for _, column := range v.Problems {
		record, known := s.store.Problem(column.ID)
		if !known {
			continue
		}
		content, err := s.store.Version(record.ID, record.Version)
		if err != nil {
			return list, err
		}
		note(len(content.Statements) == 0, "no_statement", false, column.Label)
		note(record.Published && v.phase() == contest.Before, "published", false, column.Label)
		note(slices.Contains(v.Held, record.ID), "held", true, column.Label)
		check := v.checked(record)
		note(!check.done, "checking", true, column.Label)
		for _, f := range check.findings {
			f.Subject = column.Label
			list.Findings = append(list.Findings, f)
		}
	}
	s.work.Ring()
	list.Ready = !slices.ContainsFunc(list.Findings, func(f Finding) bool { return f.Blocking })
	return list, nil
}

func (p *plan) teamsLockedOut() (accountless, passwordless []string) {
	signsIn := map[string]bool{}
	for _, m := range p.roster.Members {
		signsIn[m.Team] = signsIn[m.Team] || p.room.service.store.User(m.User).PasswordHash != ""
	}
	for _, t := range p.roster.Teams {
		if can, known := signsIn[t.ID]; !known {
			accountless = append(accountless, t.Name)
		} else if !can {
			passwordless = append(passwordless, t.Name)
		}
	}
	return accountless, passwordless
}

func some(names []string) string {
	const shown = 10
	if len(names) > shown {
		return fmt.Sprintf("%s, … (%d)", strings.Join(names[:shown], ", "), len(names))
	}
	return strings.Join(names, ", ")
}

// checkSolutions makes the checks that a checklist has asked for.
func (p *plan) checkSolutions(ctx context.Context) error {
	for key, value := range p.room.checks.Range {
		check := value.(solutionCheck)
		if record, _ := p.room.service.store.Problem(check.problem.ID); key != p.checkKey(record) {
			p.room.checks.Delete(key)
		} else if !check.done {
			// A rejudge is more urgent, and a check may take minutes.
			if err := errors.Join(p.advanceRejudge(ctx), p.check(ctx, &check)); err != nil {
				return err
			}
			p.room.checks.Store(key, check)
			p.announce(deskTopic)
		}
	}
	return nil
}

func (p *plan) check(ctx context.Context, check *solutionCheck) error {
	s := p.room.service
	if check.problem.ID == "" {
		return p.checkFlags(ctx, check)
	}
	content, err := s.store.VerifiedVersion(check.problem.ID, check.problem.Version)
	if err != nil {
		return err
	}
	solved := false
	for i := range content.Solutions {
		solution, adapted := &content.Solutions[i], *content
		adapted.LanguageTerms = p.adapt(content).LanguageTerms // labels speak of the problem's own scoring
		turns := s.queue.Turns(ctx)
		result, broken, err := s.judge.Verify(ctx, judge.Job{Problem: &adapted, Turns: turns}, solution)
		turns.Close()
		if _, unavailable := errors.AsType[*language.Unavailable](err); unavailable {
			continue
		}
		if ctx.Err() != nil || errors.Is(err, judge.ErrTransient) {
			return errors.Join(ctx.Err(), err)
		}
		if err != nil {
			result.Verdict, broken = verdict.JE, err.Error()
		}
		if solved = solved || result.Verdict == verdict.AC; broken != "" {
			check.findings = append(check.findings, Finding{Code: "solution_fails", Blocking: true, Detail: fmt.Sprintf("%s: %s, %s", solution.Name, result.Verdict, broken)})
		}
	}
	if !solved && len(check.findings) == 0 {
		check.findings = []Finding{{Code: "no_solution"}}
	}
	check.done = true
	return nil
}

// emptyPrograms do nothing, by language family.
var emptyPrograms = map[string]string{
	"c": "int main(void) { return 0; }", "cpp": "int main() {}", "go": "package main; func main() {}", "rust": "fn main() {}",
	"java": "public class Main { public static void main(String[] args) {} }", "kotlin": "fun main() {}", "pascal": "begin end.",
}

// checkFlags finds a mistyped flag, which would make every submission in its language a compile error.
func (p *plan) checkFlags(ctx context.Context, check *solutionCheck) error {
	s := p.room.service
	for _, offer := range p.Languages {
		l, err := s.judge.Language(offer.ID)
		if err != nil || len(offer.Flags) == 0 || emptyPrograms[l.Family] == "" {
			continue
		}
		turns := s.queue.Turns(ctx)
		source := judge.Source{Language: l.ID, Files: []judge.SourceFile{{Data: []byte(emptyPrograms[l.Family] + "\n")}}}
		out, err := s.judge.Inspect(ctx, judge.Job{Problem: p.adapt(&problem.Problem{}), Source: source, Turns: turns}, &problem.Test{})
		turns.Close()
		if ctx.Err() != nil || errors.Is(err, judge.ErrTransient) {
			return errors.Join(ctx.Err(), err)
		}
		if err != nil {
			out.Message = err.Error()
		}
		if out.Verdict != verdict.AC {
			check.findings = append(check.findings, Finding{Code: "flags_fail", Blocking: true, Subject: l.Name, Detail: out.Message})
		}
	}
	check.done = true
	return nil
}
