package web

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
)

// DefaultListen keeps a server to this machine unless it is told otherwise.
const DefaultListen = "127.0.0.1:8080"

// Settings is the [server] table of the config file. The zero value gives the defaults.
type Settings struct {
	// Data is the data folder.
	Data string `toml:"data"`
	// Listen is the host and port to serve on.
	Listen string `toml:"listen"`
	// SkipExamples keeps the example problems out of a new data folder.
	SkipExamples bool `toml:"skip_examples"`
}

// Validate returns an error that starts with the key at fault.
func (s Settings) Validate() error {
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
