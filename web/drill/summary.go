package drill

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"gavel/web/drill/envelope"
)

// Phase is one phase's rates, per second, and its use of the cores.
type Phase struct {
	Name         string  `json:"name"`
	Seconds      float64 `json:"seconds"`
	Offered      float64 `json:"offered"`
	Attempts     float64 `json:"attempts"`
	Accepted     float64 `json:"accepted"`
	Failed       float64 `json:"failed"`
	Useful       float64 `json:"useful"`
	Verdicts     float64 `json:"verdicts"`
	P99MS        int64   `json:"p99_ms"`
	ServerCPU    float64 `json:"server_cpu"`
	GeneratorCPU float64 `json:"generator_cpu"`
}

func phasesOf(all record) (phases []Phase) {
	for _, p := range all.phases() {
		r := all.in(p)
		phases = append(phases, Phase{
			string(p), r.length().Seconds(), perSecond(r, offered), perSecond(r, attempts), perSecond(r, accepted), perSecond(r, failed),
			perSecond(r, (*tick).useful), perSecond(r, judged), r.p99().Milliseconds(), cores(r, serverCPU), cores(r, generatorCPU),
		})
	}
	return phases
}

// table is rows of cells, under the first as its heading.
type table [][]string

func (t *table) row(format string, args ...any) {
	*t = append(*t, strings.Split(fmt.Sprintf(format, args...), "\t"))
}

// String is Markdown that also reads well as it stands.
func (t table) String() string {
	widths := make([]int, len(t[0]))
	for _, row := range t {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var text strings.Builder
	for n, row := range t {
		for i, cell := range row {
			fmt.Fprintf(&text, "| %-*s ", widths[i], cell)
		}
		if text.WriteString("|\n"); n == 0 {
			for _, width := range widths {
				text.WriteString("|" + strings.Repeat("-", width+2))
			}
			text.WriteString("|\n")
		}
	}
	return text.String()
}

func envelopeTable(e *envelope.Envelope) (t table) {
	t.row("At the envelope\tHealthy\tSlow dependency")
	both := func(name string, cell func(envelope.Point) string) {
		t = append(t, []string{name, cell(e.Healthy), cell(e.Slow)})
	}
	figure := func(name, format string, value func(envelope.Point) any) {
		both(name, func(p envelope.Point) string { return fmt.Sprintf(format, value(p)) })
	}
	figure("Requests a second", "%.0f", func(p envelope.Point) any { return p.RequestsPerSecond })
	figure("Verdicts a second", "%.1f", func(p envelope.Point) any { return p.VerdictsPerSecond })
	figure("p99", "%.0f ms", func(p envelope.Point) any { return p.P99MS })
	figure("Gave out first", "%s", func(p envelope.Point) any { return p.GaveOut })
	both("In flight", func(p envelope.Point) string {
		return fmt.Sprintf("%.1f requests, %.1f submissions", p.InFlight, p.Unjudged)
	})
	both("Cores busy (server, generator)", func(p envelope.Point) string {
		return fmt.Sprintf("%.2f (%.2f, %.2f)", p.CPU, p.ServerCPU, p.GeneratorCPU)
	})
	figure("Memory", "%.0f MB", func(p envelope.Point) any { return p.MemoryMB })
	figure("Connections", "%d", func(p envelope.Point) any { return p.Connections })
	return t
}

func phaseTable(title string, phases []Phase) (t table) {
	t.row("%s, a second\tOffered\tAttempts\tAccepted\tFailed\tUseful\tVerdicts\tp99\tCores: server, generator", title)
	for _, p := range phases {
		t.row("%s, %.3g s\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\t%.1f\t%d ms\t%.2f, %.2f",
			p.Name, p.Seconds, p.Offered, p.Attempts, p.Accepted, p.Failed, p.Useful, p.Verdicts, p.P99MS, p.ServerCPU, p.GeneratorCPU)
	}
	return t
}

func (f Finding) String() string {
	if f.Held {
		return "held: " + f.Measured
	}
	return "BROKEN: " + f.Measured
}

func (r *Report) tables() []table {
	return []table{envelopeTable(&r.Envelope), phaseTable("Protected", r.Phases), phaseTable("Unprotected", r.UnprotectedPhases)}
}

// Subject says what was drilled.
func (r *Report) Subject() string {
	m := r.Envelope.Machine
	return fmt.Sprintf("gavel %s on %d cores (%s) with %d MB and %d slots, %s, in %.0f s",
		r.Envelope.Version, m.Cores, m.Processor, m.MemoryMB, m.Slots, r.Envelope.Measured.Format("2 January 2006"), r.Seconds)
}

// Outcome is the drill's verdict in a sentence.
func (r *Report) Outcome() string {
	var broken []string
	for _, p := range r.Promises {
		if !p.Held {
			broken = append(broken, p.Name)
		}
	}
	if len(broken) == 0 {
		return "Every promise held."
	}
	return "Broken: " + strings.Join(broken, "; ") + "."
}

// String is the report in Markdown.
func (r *Report) String() string {
	var text strings.Builder
	tables := r.tables()
	fmt.Fprintf(&text, "%s.\n\n%s\nTo configure:\n\n```toml\n%s```\n\n%s\n%s\n", r.Subject(), tables[0], r.Envelope.Settings(), tables[1], tables[2])
	for _, p := range r.Promises {
		fmt.Fprintf(&text, "- **%s** (%s)\n  - %s\n", p.Name, p.Bound, p.Finding)
		if p.Unprotected != nil {
			fmt.Fprintf(&text, "  - unprotected, %s\n", p.Unprotected)
		}
	}
	fmt.Fprintf(&text, "\n%s\n\n%s\n", strings.Join(r.Notes, "\n"), r.Outcome())
	return text.String()
}
