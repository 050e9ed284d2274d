package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"gavel/judge"
	judgecli "gavel/judge/cli"
	"gavel/systemd"
	"gavel/systemd/config"
	"gavel/systemd/doctor"
)

// Doctor is the command that checks the machine.
type Doctor struct {
	DataFlag `embed:""`
	Checks   []string `arg:"" optional:"" name:"check" enum:"sandbox,disk,clock,timing,languages" help:"Some of sandbox, disk, clock, timing and languages (default: all)."`
	Here     bool     `help:"Check what a gavel started from this shell would see, whatever runs or is installed."`
	JSON     bool     `help:"Print the report as JSON."`
}

// Help adds to the command's summary.
func (Doctor) Help() string {
	return "A running server checks itself. If an installed service is not running, the checks run with its user and its unit's settings."
}

// Run prints the report.
func (c Doctor) Run(ctx context.Context, file config.File, loaded config.Settings) error {
	settings, err := c.override(loaded)
	if err != nil {
		return err
	}
	report, err := c.examine(ctx, file, settings)
	if err != nil {
		return err
	}
	if c.JSON {
		err = judgecli.PrintJSON(report)
	} else {
		printFindings(report)
	}
	if err == nil && !report.Healthy {
		return judgecli.Rejected
	}
	return err
}

func (c Doctor) examine(ctx context.Context, file config.File, settings config.Settings) (report doctor.Report, err error) {
	if !c.Here {
		server, err := findServer(ctx, settings.Server.Data)
		if err != nil {
			return report, err
		}
		if server != nil {
			fmt.Fprintln(os.Stderr, "The running server is checking itself…")
			err = server.exchange(ctx, http.MethodPost, "/doctor", map[string][]string{"checks": append([]string{}, c.Checks...)}, &report)
			return report, err
		}
		if unit, installed := systemd.ServiceFor(file.Path()); installed && c.Data == "" && systemd.Booted() && (systemd.IsRoot() || !unit.System) {
			if !isJoined(ctx, settings.Server.Data) {
				fmt.Fprintf(os.Stderr, "The service is not running. Its log (%s) ends with:\n  %s\nChecking what it would see…\n",
					unit.Command("journalctl", "-u gavel"), cmp.Or(unit.LastWords(ctx), "nothing"))
			}
			output, err := unit.RunAsService(ctx, "doctor --here --json "+strings.Join(c.Checks, " "))
			if err == nil {
				err = json.Unmarshal(output, &report)
			}
			return report, err
		}
		if _, installed := systemd.ServiceFor(systemd.SystemConfig); installed && !systemd.IsRoot() {
			fmt.Fprintln(os.Stderr, "This checks your own account. For the system's service, run sudo gavel doctor.")
		}
	}
	patient := doctor.Patient{Data: settings.Server.Data}
	if j, refusal := judge.Open(settings.Judging()); refusal != nil {
		patient.Refusal = refusal
	} else {
		patient.Judge = j
		defer func() { err = errors.Join(err, j.Close()) }()
	}
	return doctor.Examine(ctx, patient, c.Checks)
}

func printFindings(report doctor.Report) {
	const columns = "%-8s %-13s %s\n"
	counts := map[doctor.Status]int{}
	for _, f := range report.Findings {
		counts[f.Status]++
		status, lines := string(f.Status), strings.Split(f.Detail, "\n")
		if f.Status == doctor.Failed {
			status = strings.ToUpper(status)
		}
		if f.Fix != "" && f.Status != doctor.Absent {
			lines = append(lines, "Fix: "+f.Fix)
		}
		if f.Command != "" {
			lines = append(lines, "  "+f.Command)
		}
		subject := f.Subject
		for _, line := range lines {
			fmt.Printf(columns, status, subject, line)
			status, subject = "", ""
		}
	}
	fmt.Printf("\ngavel %s. Failures: %d. Warnings: %d.\n", report.Version, counts[doctor.Failed], counts[doctor.Warning])
}
