package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gavel/judge/check"
	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/sandbox"
	"gavel/judge/verdict"
)

// sourceOf turns one of a package's solutions into a submission.
func (j *Judge) sourceOf(p *problem.Problem, solution *problem.Solution) (source Source, err error) {
	source.Entry = solution.Entry
	if source.Files, err = readFiles(solution.Files); err != nil {
		return source, err
	}
	if len(source.Files) == 0 {
		return source, errors.New("it has no files")
	}
	if source.candidates, err = j.languagesOf(&solution.Program); err != nil && !p.OutputOnly {
		return source, err
	}
	// Kattis packages are tuned to PyPy.
	if i := slices.IndexFunc(source.candidates, func(l *language.Language) bool { return l.ID == "pypy" }); i > 0 && p.Format == "kattis" {
		source.candidates[0], source.candidates[i] = source.candidates[i], source.candidates[0]
	}
	return source, nil
}

// Verify judges one of a package's own solutions, and says how its result
// breaks the promises of its label, if it does. A solution in a language that
// is not installed gives a *language.Unavailable. job.Source is not used.
func (j *Judge) Verify(ctx context.Context, job Job, solution *problem.Solution) (result verdict.Result, broken string, err error) {
	if job.Source, err = j.sourceOf(job.Problem, solution); err != nil {
		return result, "", err
	}
	result, broken, err = j.holdToLabel(ctx, job, solution.Expectations)
	// A package does not say which Python its labels were made with.
	if others := job.Source.candidates; err == nil && broken != "" && len(others) > 1 && others[0].Family == "python" {
		job.Source.candidates = others[1:]
		if again, stillBroken, err := j.holdToLabel(ctx, job, solution.Expectations); err != nil || stillBroken == "" {
			return again, "", err
		}
	}
	return result, broken, err
}

// holdToLabel runs the tests that a failure would skip only where a promise needs them.
func (j *Judge) holdToLabel(ctx context.Context, job Job, expectations []problem.Expectation) (verdict.Result, string, error) {
	job.AllTests = job.AllTests || slices.ContainsFunc(expectations, func(e problem.Expectation) bool {
		return len(e.Permitted)+len(e.Message)+len(e.Tests) > 0
	})
	result, err := j.Judge(ctx, job)
	if err != nil {
		return result, "", err
	}
	for _, e := range expectations {
		broken := breach(e, result)
		if broken == "" {
			continue
		}
		if !job.AllTests && len(e.Required) > 0 && len(result.Tests) < len(slices.Collect(job.Problem.Tests.All())) {
			job.AllTests = true
			return j.holdToLabel(ctx, job, expectations)
		}
		return result, broken, nil
	}
	return result, "", nil
}

// breach says how a result falls short of an expectation, or nothing.
func breach(e problem.Expectation, result verdict.Result) string {
	if len(e.Overall) > 0 && !slices.Contains(e.Overall, result.Verdict) {
		return fmt.Sprintf("expected %s", either(e.Overall))
	}
	if result.Verdict == verdict.CE && len(e.Overall) == 0 {
		return "expected it to compile"
	}
	covered := slices.DeleteFunc(slices.Clone(result.Tests), func(t verdict.Test) bool { return len(e.Tests) > 0 && !slices.Contains(e.Tests, t.Name) })
	for _, t := range covered {
		if len(e.Permitted) > 0 && !slices.Contains(e.Permitted, t.Verdict) {
			return fmt.Sprintf("test %s got %s, expected %s", t.Name, t.Verdict, either(e.Permitted))
		}
	}
	if len(e.Required) > 0 && !slices.ContainsFunc(covered, func(t verdict.Test) bool { return slices.Contains(e.Required, t.Verdict) }) {
		return fmt.Sprintf("expected %s on some test", either(e.Required))
	}
	if e.Message != "" && !slices.ContainsFunc(covered, func(t verdict.Test) bool { return strings.Contains(t.Detail, e.Message) }) {
		return fmt.Sprintf("expected the checker to say %q", e.Message)
	}
	score := result.Score
	if e.Group != "" {
		score = 0
		if i := slices.IndexFunc(result.Groups, func(g verdict.Group) bool { return g.Name == e.Group }); i >= 0 {
			score = result.Groups[i].Score
		}
	}
	const slack = 1e-6
	if e.Score != nil && (score < e.Score[0]-slack || score > e.Score[1]+slack) {
		return strings.TrimSpace(fmt.Sprintf("%s scored %v, expected %v to %v", e.Group, score, e.Score[0], e.Score[1]))
	}
	return ""
}

func either(verdicts []verdict.Verdict) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(verdicts), "[]"), " ", " or ")
}

// Rejection is an input validator's complaint about a test.
type Rejection struct {
	Test    string `json:"test"`
	Message string `json:"message"`
}

// ValidateInputs runs one of a package's input validators on every test. One in
// a language that is not installed gives a *language.Unavailable.
func (j *Judge) ValidateInputs(ctx context.Context, p *problem.Problem, validator *problem.Checker) (rejections []Rejection, err error) {
	w := j.newWork(nil)
	defer w.finish(&err)
	program, err := w.compileJury(ctx, "input validator", &validator.Program)
	if err != nil {
		return nil, err
	}
	for test := range p.Tests.All() {
		command := program.Command(juryLimits, slices.Concat(test.ValidatorArgs[""], test.ValidatorArgs[validator.Name])...)
		var stdout []byte
		command.Input, command.Files, command.Read = onDisk(test.Input), allOnDisk(slices.Concat(validator.Files, test.Files)), readInto(&stdout, check.MaxWords)
		err := w.turn(ctx, juryLimits.Memory, func(s *slot) error {
			usage, err := w.run(ctx, s.jury, command)
			if err == nil && (usage.Exceeded != sandbox.None || !check.AcceptsInput(validator.Protocol, usage.ExitCode)) {
				rejections = append(rejections, Rejection{test.Name, strings.TrimSpace(juryEnding(&usage) + " " + check.Words(stdout))})
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return rejections, nil
}
