package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/sys/unix"

	"gavel/systemd/config"
	"gavel/web/drill"
	"gavel/web/drill/scratch"
	"gavel/web/service"
)

// Drill is the command that overloads a scratch server, or rehearses a contest on one.
type Drill struct {
	Short    bool   `help:"Take about 45 seconds instead of 7 minutes."`
	JSON     bool   `help:"Print one JSON document."`
	Save     bool   `help:"Store the measured envelope in the data folder, for the admin page." xor:"save"`
	Report   string `default:"gavel-drill.html" placeholder:"FILE" type:"path" help:"Where the HTML report goes (default: gavel-drill.html)."`
	Plot     string `placeholder:"FILE" type:"path" help:"Also write the report's plots as an SVG file." xor:"plot"`
	Teams    *int   `placeholder:"N" help:"Rehearse a contest with this many teams instead." and:"rehearsal" xor:"save,plot"`
	Problems string `placeholder:"DIR" type:"path" help:"The packages for that contest, with their solutions." and:"rehearsal"`
	Scratch  string `default:"/var/tmp" env:"TMPDIR" placeholder:"DIR" type:"path" help:"Where scratch data goes, best on the data folder's disk (default: /var/tmp)."`
	DataFlag `embed:""`
}

// Help adds to the command's summary.
func (Drill) Help() string {
	return "The drill keeps every core busy, so run it while the judge is not in use. Its exit status is 0 only if every promise held."
}

// Run never touches the data folder, except to save the envelope.
func (c Drill) Run(ctx context.Context, loaded config.Settings) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	redis, _ := exec.LookPath("redis-server") // the report says if there is none
	options := drill.Options{
		Options: scratch.Options{Binary: binary, Folder: c.Scratch, Judge: loaded.Judge, Redis: redis},
		Short:   c.Short, Progress: os.Stderr,
	}
	if c.Teams != nil {
		err = c.rehearse(ctx, options)
	} else {
		err = c.drill(ctx, options, loaded)
	}
	if ctx.Err() != nil {
		return errors.New("the drill was interrupted")
	}
	return err
}

func (c Drill) rehearse(ctx context.Context, options drill.Options) error {
	if _, err := os.Stat(c.Problems); err != nil {
		return fmt.Errorf("find the problems: %w", err)
	}
	rehearsal, err := drill.Rehearse(ctx, options, *c.Teams, c.Problems)
	if err != nil {
		return err
	}
	return c.print(rehearsal)
}

func (c Drill) drill(ctx context.Context, options drill.Options, loaded config.Settings) error {
	// A result that has nowhere to go should not take minutes to show that.
	folders := []string{filepath.Dir(c.Report)}
	if c.Plot != "" {
		folders = append(folders, filepath.Dir(c.Plot))
	}
	if c.Save {
		settings, err := c.override(loaded)
		if err != nil {
			return err
		}
		c.Data = settings.Server.Data
		if err := os.MkdirAll(c.Data, 0o700); err != nil {
			return fmt.Errorf("create the data folder: %w", err)
		}
		folders = append(folders, c.Data)
	}
	for _, folder := range folders {
		if err := unix.Access(folder, unix.W_OK); err != nil {
			return fmt.Errorf("cannot write to %s: %w", folder, err)
		}
	}

	report, err := drill.Run(ctx, options)
	if err != nil {
		return err
	}
	if err := errors.Join(c.print(report), c.keep(report)); err != nil || report.Held {
		return err
	}
	return errSkipped{}
}

func (c Drill) print(result fmt.Stringer) error {
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	_, err := fmt.Print(result)
	return err
}

func (c Drill) keep(report *drill.Report) error {
	page, err := report.HTML()
	if err := errors.Join(err, os.WriteFile(c.Report, []byte(page), 0o644)); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "The report is in", c.Report)
	if c.Plot != "" {
		err = os.WriteFile(c.Plot, []byte(report.Plots()), 0o644)
	}
	if c.Save && err == nil {
		if err = report.Envelope.Save(c.Data); err == nil {
			fmt.Fprintln(os.Stderr, "The envelope is saved in", c.Data)
		}
	}
	return err
}

// DrillServer is the hidden command that is the drill's scratch server.
type DrillServer struct {
	Serve `embed:""`
}

// Run serves a new data folder on loopback, and takes the drill's orders until its standard input ends.
func (c DrillServer) Run(ctx context.Context, file config.File, loaded config.Settings) error {
	if err := os.Mkdir(c.Data, 0o700); err != nil {
		return fmt.Errorf("a scratch server needs a new data folder: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c.Listen = scratch.Loopback
	c.beside = func(svc *service.Service) {
		defer stop()
		if err := scratch.Attend(ctx, svc, os.Stdin); err != nil {
			slog.Error("the drill's orders cannot be followed", "error", err)
		}
	}
	return c.Serve.Run(ctx, file, loaded)
}
