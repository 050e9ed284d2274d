package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"

	"gavel/judge"
	"gavel/judge/collect"
	"gavel/judge/problem"
	"gavel/web/sheet"
)

type collectCommand struct {
	Folder   string   `arg:"" help:"A folder or zip with a subfolder for each contestant."`
	Packages []string `arg:"" help:"The problems: packages, or folders of them."`

	Layout collect.Layout `enum:"either,flat,subfolders" default:"either" help:"Where a source must lie: NAME/sum.cpp (flat), NAME/sum/sum.cpp (subfolders), or either."`
	IO     collect.IO     `enum:"package,files,standard" default:"package" help:"Whether programs use sum.in and sum.out (files) or the standard streams. By default the package says, and bare tests use files."`
	Output string         `short:"o" placeholder:"FILE" help:"Also write the results to a new .csv or .xlsx file."`
	JSON   bool           `help:"Print the results as JSON."`
	shared
}

func (c *collectCommand) format() sheet.Format {
	return sheet.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(c.Output), ".")))
}

func (c *collectCommand) Run(ctx context.Context, settings judge.Settings) error {
	if c.Output != "" {
		if c.format() != sheet.CSV && c.format() != sheet.XLSX {
			return errors.New("--output must end in .csv or .xlsx")
		}
		if _, err := os.Lstat(c.Output); err == nil {
			return fmt.Errorf("%s exists already; choose another name, or remove it", c.Output)
		}
	}
	return withScratch(func(scratch string) error {
		var problems []*problem.Problem
		for _, path := range c.Packages {
			for p, err := range problem.Read(path, scratch) {
				if err != nil {
					return err
				}
				problems = append(problems, p)
			}
		}
		return c.withJudge(ctx, settings, append([]string{c.Folder, scratch}, c.Packages...), func(j *judge.Judge) error {
			for _, p := range problems {
				if err := c.prepare(ctx, j, p, scratch); err != nil {
					return fmt.Errorf("%s: %w", p.Name, err)
				}
			}
			round, err := c.judgeRound(ctx, j, problems)
			if err != nil {
				return err
			}
			return c.report(round)
		})
	})
}

func (c *collectCommand) judgeRound(ctx context.Context, j *judge.Judge, problems []*problem.Problem) (*collect.Round, error) {
	tasks, err := collect.Options{Layout: c.Layout, IO: c.IO}.Tasks(problems)
	if err != nil {
		return nil, err
	}
	round, err := collect.Read(c.Folder, tasks, c.Layout, j.Languages())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Folder, err)
	}
	var done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(j.Slots())
	for _, contestant := range round.Contestants {
		for i, task := range tasks {
			group.Go(func() error {
				defer func() { showProgress("%d of %d", done.Add(1), len(round.Contestants)*len(tasks)) }()
				return contestant.Entries[i].Judge(ctx, j, task, nil)
			})
		}
	}
	err = group.Wait()
	showProgress("")
	round.Rank()
	return round, err
}

// report prints the results before it saves them, so that a bad path loses nothing.
func (c *collectCommand) report(round *collect.Round) (err error) {
	for _, stray := range round.Strays {
		fmt.Fprintln(os.Stderr, "warning: in no contestant's folder:", printable(stray))
	}
	if c.JSON {
		err = PrintJSON(round)
	} else {
		err = printRound(round)
	}
	if c.Output != "" {
		var file bytes.Buffer
		err = errors.Join(err, sheet.Write(&file, c.format(), round.Sheet()), os.WriteFile(c.Output, file.Bytes(), 0o644))
	}
	for _, contestant := range round.Contestants {
		for _, e := range contestant.Entries {
			if err == nil && e.Reason == collect.JudgeError {
				err = errors.New("the results are not final, since some sources could not be judged")
			}
		}
	}
	return err
}

func printRound(round *collect.Round) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	// The name comes last, since wide characters would push later columns out of line.
	fmt.Fprintf(table, "rank\ttotal\t%s\tcontestant\n", printable(strings.Join(round.Problems, "\t")))
	var remarks strings.Builder
	for _, c := range round.Contestants {
		fmt.Fprintf(table, "%d\t%s\t", c.Rank, score(c.Total))
		for i, e := range c.Entries {
			fmt.Fprint(table, score(e.Score), "\t")
			if remark := e.Remark(); remark != "" {
				fmt.Fprintf(&remarks, "\n%s, %s: %s", c.Name, round.Problems[i], remark)
			}
		}
		fmt.Fprintln(table, printable(c.Name))
	}
	err := table.Flush()
	if remarks.Len() > 0 {
		fmt.Println(printable(remarks.String()))
	}
	return err
}
