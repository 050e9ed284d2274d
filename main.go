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

	Serve                  webcli.Serve `cmd:"" help:"Run the judge's server."`
	judgecli.Commands      `embed:""`
	Import                 webcli.Import `cmd:"" help:"Add problem packages or banks to a data folder."`
	Export                 webcli.Export `cmd:"" help:"Write a stored problem as a Kattis package."`
	webcli.StorageCommands `embed:""`
	ResetPassword          webcli.ResetPassword `cmd:"" help:"Give the admin, or another account, a new password."`
	PrintConfig            config.Command       `cmd:"" name:"config" help:"Print a config file that explains every setting."`
	webcli.RemoteCommands  `embed:""`

	Status webcli.Status    `cmd:"" help:"Show the running server's address, and its set-up link."`
	Doctor webcli.Doctor    `cmd:"" help:"Check that this machine can judge, and say how to fix what cannot. Exit status 1 if a check fails."`
	Host   hostcli.Commands `embed:""`

	Drill       webcli.Drill       `cmd:"" help:"Measure what this machine can carry under overload, or rehearse a contest."`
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
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "--version" { // It is no flag of the root, since export has one of that name.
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
