package drill

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"gavel/judge/verdict"
	"gavel/web/client"
	"gavel/web/drill/scratch"
)

// The contests have one set of problems, and practice another like it. In each,
// the first has one test and a tight limit, and the others are roomy.
const (
	problemsInSet = 8
	tightLimit    = 250 * millisecond
	roomyLimit    = 10 * second
	roomyTests    = 3
	// archive is the problem that is rejudged.
	archive, archiveTests = "archive", 30
)

func problemIDs(set string) (ids []string) {
	for i := range problemsInSet {
		ids = append(ids, fmt.Sprint(set, "-", i))
	}
	return ids
}

// importProblems gives the server problems whose answer is their input: the number of tests still to come.
func importProblems(ctx context.Context, server *scratch.Server) error {
	var failures []error
	write := func(id string, tests int, limit time.Duration) {
		files := map[string]string{
			"problem.yaml":            fmt.Sprintf("problem_format_version: 2025-09\nname: %s\nlimits: {time_limit: %v}\n", id, limit.Seconds()),
			"statement/problem.en.md": "Read a number $n$ and print it.\n\n## Input\n\nOne line with $n$, where $0 \\le n \\le 100$.\n\n## Output\n\nThe same number.\n",
		}
		for i := range tests {
			for _, ending := range []string{"in", "ans"} {
				files[fmt.Sprintf("data/secret/%02d.%s", i, ending)] = fmt.Sprintln(tests - 1 - i)
			}
		}
		for name, text := range files {
			path := filepath.Join(server.Files(), id, name)
			failures = append(failures, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
		}
	}
	write(archive, archiveTests, roomyLimit)
	for _, set := range []string{"contest", "practice"} {
		ids := problemIDs(set)
		write(ids[0], 1, tightLimit)
		for _, id := range ids[1:] {
			write(id, roomyTests, roomyLimit)
		}
	}
	if err := errors.Join(failures...); err != nil {
		return err
	}
	report, err := server.Import(ctx, server.Files())
	if err == nil && len(report.Skipped) > 0 {
		err = fmt.Errorf("the drill's own problem was not imported: %s", report.Skipped[0])
	}
	return err
}

// program is a C source that does a fixed amount of work on each test.
type program struct {
	steps int64
	// wrong fails the last test, and tight is for the problem with the tight limit.
	wrong, tight bool
	// idle is the verdict that it had on the idle machine.
	idle verdict.Verdict
}

// source carries a serial number, which tells submissions apart and makes each a new compilation.
func (p program) source(serial int) string {
	return fmt.Sprintf(serialFormat+`
#include <stdbool.h>
#include <stdio.h>
int main(void) {
	int n;
	volatile unsigned long x = 1;
	if (scanf("%%d", &n) != 1) return 1;
	for (long i = 0; i < %d; i++) x = x * 6364136223846793005UL / 3 + 1;
	printf("%%d\n", n + (%t && n == 0));
}
`, serial, p.steps, p.wrong)
}

const serialFormat = "// submission %d"

// programs are the submissions of mixed cost, fitted to this machine.
type programs struct {
	// light is only compiled and started, medium computes a little, and tight uses 70% of its time limit.
	light, medium, tight program
	// cost is the slot time of an average one, and tightUse the part of its limit that tight used when idle.
	cost     time.Duration
	tightUse float64
	perStep  float64 // nanoseconds
}

// A deck of submissions has this many of each.
const lights, mediums, tights = 12, 7, 1

func (p *programs) steps(cpu time.Duration) int64 { return int64(float64(cpu) / p.perStep) }

// deck is the submissions, made that many times as dear. The tight one has no time to spare for that.
func (p *programs) deck(times int) *deck[program] {
	extra := p.steps(time.Duration(times-1) * p.cost * (lights + mediums + tights) / (lights + mediums) / roomyTests)
	light, medium := p.light, p.medium
	light.steps, medium.steps = light.steps+extra, medium.steps+extra
	return newDeck(share[program]{light, lights}, share[program]{medium, mediums}, share[program]{p.tight, tights})
}

// calibrate judges the programs on the idle server.
func calibrate(ctx context.Context, server *scratch.Server) (*programs, error) {
	p := &programs{light: program{wrong: true}, tight: program{steps: 10e6, tight: true}}
	ids, serial := problemIDs("practice"), -int(time.Now().UnixMicro())
	judge := func(subject *program, problem string) (cpu, slotTime time.Duration, err error) {
		serial--
		result, slotTime, err := judgeAlone(ctx, server, "", map[string]string{"problem": problem, "language": "c", "source": subject.source(serial)})
		if subject.idle = result.Verdict; err == nil && (result.Verdict == verdict.AC) == subject.wrong {
			err = fmt.Errorf("a program of the drill got %s on the idle machine %s", result.Verdict, result.Message)
		}
		return max(time.Duration(result.TimeMS)*millisecond, millisecond), slotTime, err
	}
	// The first run is short enough for a slow machine, and the second long enough to be exact.
	for _, problem := range []string{ids[1], ids[0]} {
		cpu, _, err := judge(&p.tight, problem)
		if err != nil {
			return nil, fmt.Errorf("the drill needs a C compiler that works: %w", err)
		}
		p.perStep = float64(cpu) / float64(p.tight.steps)
		p.tight.steps = p.steps(tightLimit / 2)
	}
	p.medium.steps, p.tight.steps = p.steps(4*millisecond), p.steps(tightLimit*7/10)
	_, light, lightErr := judge(&p.light, ids[1])
	_, medium, mediumErr := judge(&p.medium, ids[1])
	cpu, tight, tightErr := judge(&p.tight, ids[0])
	p.cost = (lights*light + mediums*medium + tights*tight) / (lights + mediums + tights)
	p.tightUse = float64(cpu) / float64(tightLimit)
	return p, errors.Join(lightErr, mediumErr, tightErr)
}

// judgeAlone submits as the admin to an idle server, and waits for the result.
func judgeAlone(ctx context.Context, server *scratch.Server, contestPath string, draft any) (result verdict.Result, slotTime time.Duration, err error) {
	before, err := server.Ask(scratch.Order{})
	if err != nil {
		return result, 0, err
	}
	var s client.Submission
	err = server.Call(ctx, http.MethodPost, contestPath+"/submissions", draft, &s)
	for err == nil && !s.Done() {
		err = server.Call(ctx, http.MethodGet, fmt.Sprintf("/submissions/%d?wait=30s", s.ID), nil, &s)
	}
	if err != nil {
		return result, 0, err
	}
	after, err := server.Ask(scratch.Order{})
	return s.Result, after.SlotTime - before.SlotTime, err
}
