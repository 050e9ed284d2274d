package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"gavel/store/disk"
)

// logins are what gavel login has stored. Each token is only ever sent to the address that it is filed under.
type logins struct {
	Version int              `json:"version"`
	Current string           `json:"current,omitempty"`
	Servers map[string]login `json:"servers"`
}

type login struct {
	User    string `json:"user"`
	Token   string `json:"token"`
	TokenID string `json:"token_id,omitempty"` // if gavel login made it, and so may revoke it
}

const loginsVersion = 1

func loginsPath() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "gavel", "logins.json"), err
}

func readLogins() (logins, error) {
	stored := logins{Version: loginsVersion, Servers: map[string]login{}}
	path, homeless := loginsPath()
	data, err := os.ReadFile(path)
	if homeless != nil || errors.Is(err, fs.ErrNotExist) {
		return stored, nil
	}
	if err != nil {
		return stored, err
	}
	if json.Unmarshal(data, &stored) != nil || stored.Version != loginsVersion || stored.Servers == nil {
		return stored, fmt.Errorf("%s is damaged or from a later gavel; delete it and run gavel login", path)
	}
	return stored, nil
}

// save replaces the file at once, by one that only its owner could ever read.
func (l logins) save() error {
	path, err := loginsPath()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	return disk.Write(path, 0o600, func(file *os.File) error { return json.NewEncoder(file).Encode(l) })
}
