// Gavel is an online judge in one binary.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	judgecli "gavel/judge/cli"
	"gavel/systemd"
	hostcli "gavel/systemd/cli"
	"gavel/systemd/config"
	webcli "gavel/web/cli"
)

// failed is the exit status of a command that could not do its work.
const failed = 2

type grammar struct {
	Config config.File `placeholder:"FILE" env:"GAVEL_CONFIG" help:"The config file (default: ~/.config/gavel/gavel.toml; for root, /etc/gavel/gavel.toml if it exists)."`

	Serve         webcli.Serve         `cmd:"" group:"Run a server:" help:"Run the judge's server."`
	Status        webcli.Status        `cmd:"" group:"Run a server:" help:"Show the running server's address, and its set-up link."`
	ResetPassword webcli.ResetPassword `cmd:"" group:"Run a server:" help:"Give the admin, or another account, a new password."`
	PrintConfig   config.Command       `cmd:"" group:"Run a server:" name:"config" help:"Print a config file that explains every setting."`

	Remote webcli.RemoteCommands `embed:"" group:"Solve a server's problems:"`
	Local  judgecli.Commands     `embed:"" group:"Judge without a server:"`

	Import  webcli.Import          `cmd:"" group:"Look after the data:" help:"Add problem packages or banks to a data folder."`
	Export  webcli.Export          `cmd:"" group:"Look after the data:" help:"Write a stored problem as a Kattis package."`
	Storage webcli.StorageCommands `embed:"" group:"Look after the data:"`

	Doctor webcli.Doctor    `cmd:"" group:"Set up a machine:" help:"Check that this machine can judge, and say how to fix what cannot. Exit status 1 if a check fails."`
	Drill  webcli.Drill     `cmd:"" group:"Set up a machine:" help:"Measure what this machine can carry under overload, or rehearse a contest."`
	Host   hostcli.Commands `embed:"" group:"Set up a machine:"`

	DrillServer webcli.DrillServer `cmd:"" hidden:""`
}

func main() {
	err := run()
	if err == nil {
		return
	}
	if err.Error() != "" {
		fmt.Fprintln(os.Stderr, "gavel:", err)
	}
	var coder kong.ExitCoder
	if errors.As(err, &coder) {
		os.Exit(coder.ExitCode())
	}
	os.Exit(failed)
}

func run() error {
	if os.Getpid() == 1 {
		return systemd.RunAsInit()
	}
	var commands grammar
	parser := kong.Must(&commands, kong.Name("gavel"), kong.Description("An online judge in one binary."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	kongplete.Complete(parser)
	args := os.Args[1:]
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = append(args[1:], "--help")
	case args[0] == "--version": // It is no flag of the root, since export has one of that name.
		args[0] = "version"
	}
	command, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%s (see gavel --help)", err.Error()) // unwrapped, it would bring kong's own status
	}
	settings, err := hostcli.Load(&commands.Config)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	command.BindTo(ctx, (*context.Context)(nil))
	command.Bind(commands.Config, settings, settings.Judging())
	return command.Run()
}
