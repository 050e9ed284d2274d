package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"syscall"

	"github.com/alecthomas/kong"

	"gavel/systemd"
	"gavel/systemd/apparmor"
	"gavel/systemd/config"
	webcli "gavel/web/cli"
)

type scope struct {
	User bool `help:"Your own service, which needs no root and serves this machine alone."`
}

func (s scope) layout() (systemd.Layout, error) {
	switch {
	case s.User && systemd.IsRoot():
		return systemd.Layout{}, errors.New("--user is for an ordinary user: leave it out, or leave out sudo")
	case s.User:
		return systemd.ForUser()
	case !systemd.IsRoot():
		return systemd.Layout{}, errors.New("the system's service needs root: use sudo, or --user for a service of your own")
	}
	return systemd.Bare(), nil
}

type install struct {
	scope `embed:""`
	// The packages' scripts call this.
	IfEnabled bool `hidden:"" help:"Leave a service stopped that is neither enabled nor running."`
}

func (install) Help() string {
	return "GAVEL_ADMIN_PASSWORD sets the password of admin. Without it, a one-time set-up link is printed."
}

func (c install) Run(ctx context.Context, parser *kong.Kong) error {
	syscall.Umask(0o022) // The service's user must reach the binary, whatever root's habits.
	l, err := c.layout()
	if err != nil {
		return err
	}
	if packaged := systemd.Packaged(); l.System && packaged.Installed() {
		l, err = packaged, checkPackaged()
	} else if !systemd.Booted() {
		err = errors.New("systemd does not run this machine: have your init system run `gavel serve` as root")
	} else {
		err = place(l, parser.Model)
	}
	if err == nil && l.System {
		err = prepareSystem(ctx, l)
	} else if err == nil {
		err = os.Chmod(l.ConfigFolder, 0o700) // Keys and passwords may be kept there.
	}
	if err != nil {
		return err
	}
	if !systemd.Booted() {
		fmt.Println("systemd is not running, so gavel was not started. Without systemd, run `gavel serve` as root.")
		return nil
	}
	if c.IfEnabled {
		if err := l.Reload(ctx); err != nil || l.Control(ctx, "is-enabled") != nil && l.Control(ctx, "is-active") != nil {
			return err
		}
	} else if err := cmp.Or(l.Control(ctx, "enable", "--no-reload"), l.Reload(ctx)); err != nil {
		return err
	}
	return start(ctx, l)
}

// checkPackaged keeps two installations from hiding each other.
func checkPackaged() error {
	if systemd.Bare().Installed() {
		return errors.New("an earlier `gavel install` hides the package: run `sudo gavel uninstall && sudo /usr/bin/gavel install`, which keeps the data")
	}
	if self, _ := os.Executable(); self != systemd.Packaged().Binary {
		return errors.New("gavel is installed as a package: upgrade that, or remove it first, which keeps the data")
	}
	return nil
}

// place copies this binary and writes the files around it. A config file that is there stays.
func place(l systemd.Layout, grammar *kong.Application) error {
	binary, readErr := os.ReadFile("/proc/self/exe")
	files, err := filesOf(l, grammar)
	if err := cmp.Or(readErr, err); err != nil {
		return err
	}
	if _, err := os.Lstat(l.ConfigPath()); errors.Is(err, fs.ErrNotExist) {
		files = append(files, configOf(l))
	}
	return writeAll("/", append(files, file{l.Binary, string(binary), 0o755}))
}

// prepareSystem makes the service's account, and lets it use its config folder and user namespaces.
func prepareSystem(ctx context.Context, l systemd.Layout) error {
	if _, _, err := systemd.AccountIDs(); err != nil {
		group := "--user-group"
		if _, err := user.LookupGroup(systemd.Account); err == nil {
			group = "--gid=" + systemd.Account
		}
		_, err := systemd.Run(ctx, "useradd", "--system", group, "--no-create-home", "--home-dir", systemd.SystemData, "--shell", "/usr/sbin/nologin", systemd.Account)
		if err != nil {
			return err
		}
	}
	_, gid, err := systemd.AccountIDs()
	if err != nil {
		return err
	}
	// Keys and passwords may be kept there.
	if err := errors.Join(os.MkdirAll(l.ConfigFolder, 0o750), os.Chown(l.ConfigFolder, 0, gid), os.Chmod(l.ConfigFolder, 0o750)); err != nil {
		return err
	}
	if !apparmor.Applies() {
		return nil
	}
	profile := file{apparmor.Path(l.Binary), apparmor.Profile(l.Binary) + "\n", 0o644}
	if err = writeAll("/", []file{profile}); err == nil && systemd.Booted() {
		_, err = systemd.Run(ctx, "apparmor_parser", "--replace", profile.path)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "gavel: its AppArmor profile is not loaded:", err) // It may not be needed.
	}
	return nil
}

// start starts the service anew, and says how to reach it, or why it failed.
func start(ctx context.Context, l systemd.Layout) error {
	gavel := "sudo gavel"
	if !l.System {
		gavel = l.Binary
		if found, _ := exec.LookPath("gavel"); found == l.Binary {
			gavel = "gavel"
		}
		if _, err := systemd.Run(ctx, "loginctl", "--no-ask-password", "enable-linger"); err != nil && !systemd.Lingers() {
			fmt.Println(`gavel will run while you are signed in. To have it start at boot: sudo loginctl enable-linger "$USER"`)
		}
	}
	if err := l.Control(ctx, "restart"); err != nil {
		return fmt.Errorf("the service is installed, but did not start, and systemd keeps trying:\n  %s\nIts settings are in %s, and `%s doctor` checks the machine",
			cmp.Or(l.LastWords(ctx), err.Error()), l.ConfigPath(), gavel)
	}
	file := config.File(l.ConfigPath())
	settings, err := Load(&file)
	if err == nil {
		err = webcli.Greet(ctx, file, settings)
	}
	fmt.Printf("Its settings are in %s\n`%s status` shows this again, and `%[2]s doctor` checks the machine.\n", l.ConfigPath(), gavel)
	return err
}

type uninstall struct {
	scope `embed:""`
}

func (c uninstall) Run(ctx context.Context, parser *kong.Kong, settings config.Settings) error {
	l, err := c.layout()
	if err != nil {
		return err
	}
	if !l.Installed() {
		return fmt.Errorf("no service is installed with the binary %s; if gavel came as a package, remove that", l.Binary)
	}
	files, err := filesOf(l, parser.Model)
	if err := cmp.Or(err, l.Control(ctx, "disable", "--now", "--no-reload")); err != nil {
		return err
	}
	files = append(files, file{path: l.Binary})
	if l.System {
		_, _ = systemd.Run(ctx, "apparmor_parser", "--remove", apparmor.Path(l.Binary)) // Most hosts have no profile.
		files = append(files, file{path: apparmor.Path(l.Binary)})
	}
	for _, f := range files {
		if err := os.Remove(f.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	data, _ := settings.Server.DataFolder()
	fmt.Printf("gavel is removed. Its data stays in %s, and its settings in %s\n", data, l.ConfigPath())
	return l.Reload(ctx)
}
