// Package doctor checks that a machine can judge rightly, and names the fix for each fault.
// It looks with the eyes of the process that calls it, so the server runs it for a service.
package doctor

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"gavel/judge"
	"gavel/systemd/version"
)

// The checks.
const (
	Sandbox   = "sandbox"
	Timing    = "timing"
	Languages = "languages"
	Disk      = "disk"
	Clock     = "clock"
)

// Checks is their order. Timing precedes the languages, whose first use starts work in the background.
var Checks = []string{Sandbox, Disk, Clock, Timing, Languages}

// Status is the outcome of a finding.
type Status string

// The statuses. Only Failed means that gavel cannot be relied on.
const (
	OK      Status = "ok"
	Absent  Status = "absent"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Finding is one fact about the machine.
type Finding struct {
	Check   string `json:"check"`
	Subject string `json:"subject"`
	Status  Status `json:"status"`
	Detail  string `json:"detail"`
	// Fix says what to do, and Command, if there is one, does it.
	Fix     string `json:"fix,omitempty"`
	Command string `json:"command,omitempty"`
}

// Report is all that the doctor found.
type Report struct {
	// Healthy means that nothing failed.
	Healthy  bool      `json:"healthy"`
	Version  string    `json:"version"`
	Findings []Finding `json:"findings"`
}

// Patient is what the doctor examines.
type Patient struct {
	// Judge is nil if none could be opened, and Refusal is then the reason.
	Judge   *judge.Judge
	Refusal error
	// Turns may be nil.
	Turns judge.Turns
	// Data is the data folder, which need not exist yet.
	Data string
}

// Validate refuses a name that is no check.
func Validate(checks []string) error {
	for _, check := range checks {
		if !slices.Contains(Checks, check) {
			return fmt.Errorf("there is no check %.40q; there are %s", check, strings.Join(Checks, ", "))
		}
	}
	return nil
}

// RunsPrograms reports whether some of the checks need a turn at judging.
func RunsPrograms(checks []string) bool {
	return len(checks) == 0 || slices.ContainsFunc(checks, func(check string) bool { return check != Disk && check != Clock })
}

// Examine runs the named checks, or all if none is named. It fails only if ctx ends.
func Examine(ctx context.Context, p Patient, checks []string) (Report, error) {
	e := exam{Patient: p, host: host{os.DirFS("/")}}
	run := map[string]func(context.Context) []Finding{Sandbox: e.sandbox, Disk: e.disk, Clock: e.clock, Timing: e.timing, Languages: e.languages}
	report := Report{Healthy: true, Version: version.String(), Findings: []Finding{}}
	for _, check := range Checks {
		if len(checks) > 0 && !slices.Contains(checks, check) {
			continue
		}
		for _, f := range run[check](ctx) {
			f.Check = check
			report.Findings, report.Healthy = append(report.Findings, f), report.Healthy && f.Status != Failed
		}
	}
	return report, ctx.Err()
}

type exam struct {
	Patient
	host
}

func found(subject string, status Status, detail string, values ...any) Finding {
	return Finding{Subject: subject, Status: status, Detail: fmt.Sprintf(detail, values...)}
}

func (f Finding) fix(advice, command string) Finding {
	f.Fix, f.Command = advice, command
	return f
}

// untried stands for a check that needs the sandbox.
func (e exam) untried(subject string) []Finding {
	return []Finding{found(subject, Failed, "This cannot be tried without the sandbox.").fix("Mend the sandbox first.", "gavel doctor sandbox")}
}

// host is the machine's files, from the root down.
type host struct{ files fs.FS }

// read is empty for a file that is not there.
func (h host) read(path string) string {
	text, _ := fs.ReadFile(h.files, strings.TrimPrefix(path, "/"))
	return strings.TrimSpace(string(text))
}

func (h host) glob(pattern string) []string {
	paths, _ := fs.Glob(h.files, strings.TrimPrefix(pattern, "/"))
	return paths
}

func (h host) has(pattern string) bool { return len(h.glob(pattern)) > 0 }

// shellWord quotes a text for a command that is to be pasted.
func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
