package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"gavel/judge"
	"gavel/store"
	"gavel/systemd"
	"gavel/systemd/config"
	"gavel/web/app"
	"gavel/web/service"
)

// DataFlag is the flag of every command that works on a data folder.
type DataFlag struct {
	Data string `help:"The data folder (default: ~/.local/share/gavel)." placeholder:"DIR" env:"GAVEL_DATA"`
}

// override returns the settings with Server.Data made absolute, the flag winning.
func (f DataFlag) override(s config.Settings) (_ config.Settings, err error) {
	s.Server.Data = cmp.Or(f.Data, s.Server.Data)
	s.Server.Data, err = s.Server.DataFolder()
	return s, err
}

// AfterRun is called by the parser. It leaves no file of root's in a data folder that is another's.
func (f DataFlag) AfterRun(loaded config.Settings) error {
	settings, err := f.override(loaded)
	if err != nil {
		return nil // The command has said so.
	}
	return systemd.HandBack(settings.Server.Data)
}

// withService opens the judge, the store and the service on them for as long as use runs.
func withService(s config.Settings, use func(app.App) error) error {
	return withNode(s, service.Cluster{}, use)
}

// withNode is withService for a server that may be in a cluster.
func withNode(s config.Settings, cluster service.Cluster, use func(app.App) error) error {
	// The sandbox can hide only a folder that exists. It starts before the store
	// is locked, since it may start this process anew to get a cgroup.
	if err := os.MkdirAll(s.Server.Data, 0o700); err != nil {
		return fmt.Errorf("create the data folder: %w", err)
	}
	j, err := judge.Open(s.Judging())
	if err != nil {
		return err
	}
	defer func() {
		if err := j.Close(); err != nil {
			slog.Warn("the sandbox was not cleared up", "error", err)
		}
	}()
	return withStore(s.Server.Data, func(st *store.Store) error {
		svc, err := app.New(st, j, s.Admit, cluster)
		if err != nil {
			return err
		}
		svc.ScheduleBackups(s.Backup)
		return errors.Join(use(svc), svc.Close())
	})
}

// reach works on an existing data folder: through its server, or on its store if none runs.
func (f DataFlag) reach(ctx context.Context, loaded config.Settings, running func(*localServer) error, stopped func(*store.Store) error) error {
	settings, err := f.override(loaded)
	if err != nil {
		return err
	}
	data := settings.Server.Data
	server, err := findServer(ctx, data)
	if err != nil {
		return err
	}
	if server != nil {
		return running(server)
	}
	if _, err := os.ReadDir(data); err != nil {
		return fmt.Errorf("find the data folder: %w", err)
	}
	if !store.Exists(data) {
		return fmt.Errorf("%s is not gavel's data folder: name that with --data", data)
	}
	return withStore(data, func(st *store.Store) error {
		st.HealFrom(settings.Backup.Folders(data)...)
		return stopped(st)
	})
}

func withStore(dir string, use func(*store.Store) error) error {
	st, err := store.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(use(st), st.Close())
}
