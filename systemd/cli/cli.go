// Package cli holds the commands that put gavel on a host.
package cli

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/alecthomas/kong"

	"gavel/judge/sandbox/cgroup"
	"gavel/systemd"
	"gavel/systemd/config"
	"gavel/systemd/version"
)

// Commands is this package's part of the command-line grammar.
type Commands struct {
	Install    install      `cmd:"" help:"Install this binary as a systemd service, and start it. Run it again to upgrade."`
	Uninstall  uninstall    `cmd:"" help:"Remove what install added. The data and the config file stay."`
	Completion completion   `cmd:"" help:"Print the completion script for a shell."`
	Manual     manual       `cmd:"" help:"Print the manual page, for man -l -."`
	Version    printVersion `cmd:"" help:"Print the version, as --version does."`

	Stage    stage    `cmd:"" hidden:"" help:"Write the files of a package beneath a folder."`
	HandOver handOver `cmd:"" hidden:"" help:"As root, ready the service's cgroups and data folder for its user."`
}

// Load reads the config file. Where the system's service is installed, its file
// and its data folder are the defaults for root and for its own account.
func Load(file *config.File) (config.Settings, error) {
	if *file == "" && systemd.ActsForService() {
		*file = systemd.SystemConfig
	}
	settings, err := file.Load()
	if *file == systemd.SystemConfig {
		settings.Server.Data = cmp.Or(settings.Server.Data, systemd.SystemData)
		if systemd.IsRoot() {
			settings.Judge.Cache = "" // The service could not use what root left in its cache.
		}
	}
	return settings, err
}

type printVersion struct{}

func (printVersion) Run() error {
	_, err := fmt.Println(version.String())
	return err
}

type handOver struct{}

// temporary matches the folders of which PrivateTmp gives the service passing copies.
var temporary = regexp.MustCompile(`^(/var)?/tmp(/|$)`)

// Run also mends what a command of root's left behind if it was killed.
func (handOver) Run(settings config.Settings) error {
	data, err := settings.Server.DataFolder()
	if err != nil {
		return err
	}
	if temporary.MatchString(data) {
		return fmt.Errorf("server.data: the service's %s would be erased each time that it stops; choose a folder such as /srv/gavel", data)
	}
	uid, gid, err := systemd.AccountIDs()
	if err != nil {
		return err
	}
	return cmp.Or(cgroup.Grant(uid, gid), systemd.HandBack(data))
}

type stage struct {
	Folder string `arg:""`
}

func (c stage) Run(parser *kong.Kong) error {
	l := systemd.Packaged()
	files, err := filesOf(l, parser.Model)
	if err != nil {
		return err
	}
	return writeAll(c.Folder, append(files, configOf(l)))
}
