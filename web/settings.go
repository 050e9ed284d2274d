package web

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"gavel/web/route"
)

// DefaultListen keeps a server to this machine unless it is told otherwise.
const DefaultListen = "127.0.0.1:8080"

// Settings is the [server] table of the config file. The zero value gives the defaults.
type Settings struct {
	// Data is the data folder.
	Data string `toml:"data"`
	// Listen is the host and port to serve on.
	Listen string `toml:"listen"`
	// Prefix is the path under which a reverse proxy shows the site.
	Prefix string `toml:"prefix"`
	// Certificate and Key are PEM files. With them, Listen takes HTTPS only.
	Certificate string `toml:"certificate"`
	Key         string `toml:"key"`
	// SkipExamples keeps the example problems out of a new data folder.
	SkipExamples bool `toml:"skip_examples"`
}

// Validate returns an error that starts with the key at fault.
func (s Settings) Validate() error {
	switch {
	case s.Certificate != "" && s.Key == "":
		return errors.New("server.certificate: needs server.key too")
	case s.Certificate == "" && s.Key != "":
		return errors.New("server.key: needs server.certificate too")
	}
	if err := checkPrefix(s.prefix()); err != nil {
		return fmt.Errorf("server.prefix: %w", err)
	}
	if s.Listen == "" {
		return nil
	}
	_, port, err := net.SplitHostPort(s.Listen)
	if err == nil {
		_, err = net.LookupPort("tcp", port)
	}
	if err != nil {
		return fmt.Errorf("server.listen: %q is not a host and a port, as in %q", s.Listen, DefaultListen)
	}
	return nil
}

func (s Settings) prefix() route.Prefix { return route.Prefix(strings.TrimSuffix(s.Prefix, "/")) }

// Site reads the certificate, if there is one.
func (s Settings) Site() (site Site, err error) {
	site.Prefix = s.prefix()
	if s.Certificate != "" {
		site.TLS, err = followCertificate(s.Certificate, s.Key)
	}
	return site, err
}

// DataFolder is the absolute path of Data, which defaults to gavel in the user's data folder.
func (s Settings) DataFolder() (string, error) {
	if s.Data != "" {
		return filepath.Abs(s.Data)
	}
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "gavel"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", errors.New("there is no home folder to keep data in: give --data")
	}
	return filepath.Join(home, ".local", "share", "gavel"), nil
}
