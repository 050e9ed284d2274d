package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"

	"gavel/store"
	"gavel/systemd/config"
	"gavel/web/service"
)

// ResetPassword is the command that gives an account a new password.
type ResetPassword struct {
	DataFlag `embed:""`
	Name     string `arg:"" optional:"" default:"admin" help:"The account (default: admin)."`
}

// Run resets the password through the folder's server, or by itself if none runs, and prints it.
func (c ResetPassword) Run(ctx context.Context, loaded config.Settings) error {
	var reset service.NewPassword
	err := c.reach(ctx, loaded, func(server *localServer) error {
		return server.call(ctx, http.MethodPost, "/users/"+url.PathEscape(c.Name)+"/reset-password", nil, func(r *http.Response) error {
			return json.NewDecoder(r.Body).Decode(&reset)
		})
	}, func(st *store.Store) (err error) {
		reset, err = service.ResetPasswordIn(st, c.Name)
		return err
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%s is signed out everywhere, its tokens are revoked, and its new password is:\n", reset.Name)
	fmt.Println(reset.Password)
	return nil
}
