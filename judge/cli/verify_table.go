package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"gavel/judge/verdict"
)

func printReport(w io.Writer, r report) {
	for _, p := range r.Problems {
		if p.Error != "" {
			fmt.Fprintf(w, "\n%s: cannot be judged\n%s\n", printable(strings.TrimSpace(p.Package+" "+p.Name)), indent(p.Error))
			continue
		}
		fmt.Fprintf(w, "\n%s: %d tests, time limit %d ms\n", printable(p.Name), len(p.tests), p.TimeLimitMS)
		printValidators(w, p.Validators)
		printSolutions(w, p)
	}
	var agree, differ, skipped int
	for _, s := range r.Solutions {
		switch {
		case s.Skipped != "":
			skipped++
		case s.OK:
			agree++
		default:
			differ++
		}
	}
	fmt.Fprintf(w, "\nSolutions: %d agree with their labels, %d do not, %d skipped.\n", agree, differ, skipped)
}

func printValidators(w io.Writer, validators []validatorReport) {
	for _, v := range validators {
		name := printable(v.Name)
		switch {
		case v.Skipped != "":
			fmt.Fprintf(w, "input validator %s was skipped: %s\n", name, reason(v.Skipped))
		case v.Error != "":
			fmt.Fprintln(w, printable(v.Error))
		case len(v.Rejections) == 0:
			fmt.Fprintf(w, "input validator %s accepts every test\n", name)
		}
		for _, rejection := range v.Rejections {
			fmt.Fprintf(w, "input validator %s rejects %s:\n%s\n", name, printable(rejection.Test), indent(rejection.Message))
		}
	}
}

// reason leaves out the list of installed languages, which would repeat on every line.
func reason(skipped string) string {
	cause, _, _ := strings.Cut(skipped, "; ")
	return printable(cause)
}

// printSolutions prints a row for each solution, with a letter for each test.
func printSolutions(w io.Writer, p *problemReport) {
	if len(p.solutions) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tsolution\tverdict\tscore\tslowest\tof limit\ttests (. AC, - not run, or the verdict's first letter)")
	for _, s := range p.solutions {
		if s.Skipped != "" {
			fmt.Fprintf(table, "skip\t%s\t\t\t\t\t%s\n", printable(s.Path), reason(s.Skipped))
			continue
		}
		mark, atLeast := "ok", ""
		if !s.OK {
			mark = "FAIL"
		}
		if slices.ContainsFunc(s.Tests, func(t verdict.Test) bool { return t.Verdict == verdict.TLE }) {
			atLeast = "≥"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s%d ms\t%s%d%%\t%s\n", mark, printable(s.Path), s.Verdict, score(s.Score),
			atLeast, s.TimeMS, atLeast, 100*s.TimeMS/max(p.TimeLimitMS, 1), letters(p.tests, s.Tests))
	}
	_ = table.Flush() // Like the other lines, it has nowhere else to go.
	for _, s := range p.solutions {
		if !s.OK {
			fmt.Fprintf(w, "%s: %s\n%s\n", printable(s.Path), printable(s.Mismatch), indent(firstFault(s.Result)))
		}
	}
}

func letters(names []string, tests []verdict.Test) string {
	var row strings.Builder
	for _, name := range names {
		switch {
		case len(tests) == 0 || tests[0].Name != name:
			row.WriteByte('-')
			continue
		case tests[0].Verdict == verdict.AC:
			row.WriteByte('.')
		default:
			row.WriteByte(tests[0].Verdict[0])
		}
		tests = tests[1:]
	}
	return row.String()
}

func firstFault(r verdict.Result) string {
	for _, t := range r.Tests {
		if t.Verdict != verdict.AC {
			return strings.TrimSpace(fmt.Sprintf("%s on %s: %s", t.Verdict, t.Name, strings.TrimSpace(t.Message+"\n"+t.Detail)))
		}
	}
	if r.Verdict == verdict.AC {
		return "it passes every test"
	}
	return r.Message
}
