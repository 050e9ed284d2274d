package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"

	"gavel/systemd/config"
	"gavel/web/app"
	"gavel/web/service"
	"gavel/web/service/authoring"
)

// Import is the command that adds problems to a data folder.
type Import struct {
	DataFlag `embed:""`
	Packages []string `arg:"" name:"package" type:"path" help:"Folders, archives or XML files, each a problem or a bank."`
	Publish  bool     `help:"Show the problems to everyone at once."`
	Problem  string   `placeholder:"ID" help:"Store a single package under this id, as its next version if it exists."`
	JSON     bool     `help:"Print one JSON document."`
}

// errSkipped gives exit status 1 after a report that has said why.
type errSkipped struct{}

func (errSkipped) Error() string { return "" }
func (errSkipped) ExitCode() int { return 1 }

// Run imports through the folder's server, or by itself if none runs.
func (c Import) Run(ctx context.Context, loaded config.Settings) error {
	if c.Problem != "" && len(c.Packages) > 1 {
		return errors.New("--problem takes a single package")
	}
	settings, err := c.override(loaded)
	if err != nil {
		return err
	}
	server, err := findServer(ctx, settings.Server.Data)
	if err != nil {
		return err
	}
	if server != nil {
		return c.each(ctx, func(path string) (authoring.ImportReport, error) { return c.upload(ctx, server, path) })
	}
	settings.Admit.Paused = false // only the import takes turns here
	return withService(settings, func(svc app.App) error {
		return c.each(ctx, func(path string) (authoring.ImportReport, error) {
			return svc.ImportPath(ctx, service.Local(), path, authoring.ImportOptions{Publish: c.Publish, Problem: c.Problem})
		})
	})
}

func (c Import) each(ctx context.Context, importOne func(path string) (authoring.ImportReport, error)) error {
	total := authoring.ImportReport{Problems: []authoring.Imported{}, Skipped: []authoring.Skipped{}}
	for _, path := range c.Packages {
		report, err := importOne(path)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			report.Skipped = []authoring.Skipped{{Name: path, Reason: err.Error()}}
		}
		if !c.JSON {
			printReport(report)
		}
		total.Problems, total.Skipped = append(total.Problems, report.Problems...), append(total.Skipped, report.Skipped...)
	}
	if c.JSON {
		if err := json.NewEncoder(os.Stdout).Encode(total); err != nil {
			return err
		}
	}
	if len(total.Skipped) > 0 {
		return errSkipped{}
	}
	return nil
}

func printReport(report authoring.ImportReport) {
	for _, p := range report.Problems {
		visibility := "hidden"
		if p.Published {
			visibility = "published"
		}
		fmt.Printf("%-9s %s: %q, version %d, %s\n", p.Change, p.ID, p.Title, p.Version, visibility)
		for _, warning := range p.Warnings {
			fmt.Printf("%9s warning: %s\n", "", warning)
		}
	}
	for _, s := range report.Skipped {
		fmt.Printf("%-9s %s\n", "skipped", s)
	}
}

// upload sends the package's content, since a confined server cannot read the caller's files.
func (c Import) upload(ctx context.Context, server *localServer, path string) (report authoring.ImportReport, err error) {
	name, body, err := openPackage(path)
	if err != nil {
		return report, err
	}
	query := url.Values{"name": {name}, "publish": {strconv.FormatBool(c.Publish)}, "problem": {c.Problem}}
	err = server.call(ctx, http.MethodPost, "/problems?"+query.Encode(), body, func(r *http.Response) error {
		return json.NewDecoder(r.Body).Decode(&report)
	})
	return report, err
}
