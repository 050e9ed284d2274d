// Package systemd is gavel's life on a host: where it is installed, its unit,
// what it tells the service manager, and what it does in place of one.
//
// The unit is written once, in gavel.service. A Layout fills it in for the
// packages, for gavel install, and for gavel install --user.
package systemd

import (
	"cmp"
	_ "embed"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"
)

const (
	// Account is the user and the group of the system's service.
	Account = "gavel"
	// SystemConfig and SystemData are the config file and default data folder of the system's service.
	SystemConfig = "/etc/gavel/gavel.toml"
	SystemData   = "/var/lib/gavel"

	unitName = "gavel.service"
)

//go:embed gavel.service
var unitTemplate string

// Layout is where one kind of installation keeps its files.
type Layout struct {
	// System is false for a service of the user's own systemd.
	System bool
	Binary string
	// Share holds the manual page and the completions.
	Share        string
	UnitFolder   string
	ConfigFolder string
	// Environment holds the service's variables, each as NAME=value.
	Environment []string
}

// Packaged is the layout of the .deb and the .rpm.
func Packaged() Layout { return system("/usr", "/usr/lib/systemd/system") }

// Bare is the layout of gavel install.
func Bare() Layout { return system("/usr/local", "/etc/systemd/system") }

func system(prefix, units string) Layout {
	return Layout{
		System: true, Binary: prefix + "/bin/gavel", Share: prefix + "/share", UnitFolder: units, ConfigFolder: filepath.Dir(SystemConfig),
		// These move the defaults, so that the config file can still choose other folders.
		Environment: []string{"XDG_CONFIG_HOME=/etc", "XDG_DATA_HOME=/var/lib", "XDG_CACHE_HOME=/var/cache"},
	}
}

// ForUser is the layout of gavel install --user. The service finds the same folders and compilers as this shell.
func ForUser() (Layout, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Layout{}, err
	}
	config, err := os.UserConfigDir()
	l := Layout{
		Binary: filepath.Join(home, ".local/bin/gavel"), Share: cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share")),
		UnitFolder: filepath.Join(config, "systemd/user"), ConfigFolder: filepath.Join(config, "gavel"),
	}
	for _, name := range []string{"PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"} {
		if value := os.Getenv(name); value != "" {
			l.Environment = append(l.Environment, name+"="+value)
		}
	}
	return l, err
}

// UnitPath is the unit's file.
func (l Layout) UnitPath() string { return filepath.Join(l.UnitFolder, unitName) }

// ConfigPath is the service's config file.
func (l Layout) ConfigPath() string {
	return filepath.Join(l.ConfigFolder, filepath.Base(SystemConfig))
}

// Installed reports whether the unit and the binary are there. A unit alone may be an edited copy of the package's.
func (l Layout) Installed() bool { return exists(l.UnitPath()) && exists(l.Binary) }

// Unit is the text of the unit's file.
func (l Layout) Unit() (string, error) {
	var text strings.Builder
	unit := template.Must(template.New(unitName).Funcs(template.FuncMap{"quote": Quote, "escape": escape}).Parse(unitTemplate))
	err := unit.Execute(&text, l)
	return text.String(), err
}

// ServiceFor returns the installed service that reads a config file, if there is one.
func ServiceFor(configPath string) (Layout, bool) {
	user, _ := ForUser() // Without a home it matches nothing.
	for _, l := range []Layout{Bare(), Packaged(), user} {
		if l.ConfigPath() == configPath && l.Installed() {
			return l, true
		}
	}
	return Layout{}, false
}

// escape keeps systemd from reading a specifier in a value.
func escape(value string) string { return strings.ReplaceAll(value, "%", "%%") }

// Quote makes one word of a value in a unit's file.
func Quote(value string) string {
	if strings.ContainsAny(value, " \t\n\"'\\") {
		value = strconv.Quote(value)
	}
	return escape(value)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
