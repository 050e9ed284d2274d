package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"gavel/store"
	"gavel/systemd/config"
	"gavel/web/service"
	"gavel/web/service/authoring"
)

// Export is the command that writes a stored problem as a Kattis package.
type Export struct {
	DataFlag `embed:""`
	Problem  string `arg:"" help:"The problem's id."`
	File     string `arg:"" optional:"" help:"The zip to write, which must not exist (default: named after the problem)."`
	Version  uint64 `placeholder:"N" help:"The version to write (default: the current one)."`
}

// Run exports through the folder's server, or by itself if none runs.
func (c Export) Run(ctx context.Context, loaded config.Settings) error {
	return c.reach(ctx, loaded, func(server *localServer) error {
		path := fmt.Sprintf("/problems/%s/export?version=%d", url.PathEscape(c.Problem), c.Version)
		return server.call(ctx, http.MethodGet, path, nil, func(r *http.Response) error {
			_, params, err := mime.ParseMediaType(r.Header.Get("Content-Disposition"))
			if err != nil {
				return err
			}
			return c.save(service.Package{FileName: params["filename"], Write: func(w io.Writer) error {
				_, err := io.Copy(w, r.Body)
				return err
			}})
		})
	}, func(st *store.Store) error {
		pkg, err := authoring.ExportFrom(st, c.Problem, c.Version)
		if err != nil {
			return err
		}
		return c.save(pkg)
	})
}

func (c Export) save(pkg service.Package) error {
	path := cmp.Or(c.File, filepath.Base(pkg.FileName))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(pkg.Write(file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	fmt.Println(path)
	return nil
}
