// Package cli holds the commands that run a server or talk to one.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"gavel/assets"
	"gavel/store"
	"gavel/systemd/config"
	"gavel/web"
	"gavel/web/service"
)

const adminPasswordVariable = "GAVEL_ADMIN_PASSWORD"

// Serve is the command that runs the appliance.
type Serve struct {
	DataFlag  `embed:""`
	Listen    string `help:"The host and port to serve on (default: 127.0.0.1:8080)." placeholder:"ADDR" env:"GAVEL_LISTEN"`
	SiteFlags `embed:""`
}

// Help adds to the command's summary.
func (Serve) Help() string {
	return "On a first start, " + adminPasswordVariable + " sets the password of admin. Without it, a one-time set-up link is printed."
}

// Run serves until ctx ends.
func (c Serve) Run(ctx context.Context, file config.File, loaded config.Settings) error {
	settings, err := c.override(loaded)
	if err != nil {
		return err
	}
	settings.Log.Start()
	site, err := c.site(settings.Server)
	if err != nil {
		return err
	}
	reload := make(chan os.Signal, 1)
	signal.Notify(reload, syscall.SIGHUP)
	defer signal.Stop(reload)

	return withService(settings, func(svc *service.Service) error {
		public, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(c.Listen, settings.Server.Listen, web.DefaultListen))
		if err != nil {
			return fmt.Errorf("%w (choose another address with --listen)", err)
		}
		local, err := listenLocally(ctx, settings.Server.Data)
		if err != nil {
			return err
		}
		if err := welcome(ctx, svc, site.URL(public.Addr()), settings.Server.Data); err != nil {
			return err
		}

		ctx, stop := context.WithCancel(ctx)
		var tasks sync.WaitGroup
		defer tasks.Wait()
		defer stop()
		tasks.Go(func() { svc.Run(ctx) })
		imported := svc.ExpectExamples()
		tasks.Go(func() {
			importExamples(ctx, svc, settings.Server.SkipExamples)
			imported()
			svc.Warm(ctx)
		})
		tasks.Go(func() { file.Watch(ctx, loaded, reload, svc.Reload) })
		tasks.Go(func() { trimWhenIdle(ctx) })
		return site.Serve(ctx, svc, public, local)
	})
}

// welcome prints the address and, on a first start, arranges the admin's account.
func welcome(ctx context.Context, svc *service.Service, url, data string) error {
	password := os.Getenv(adminPasswordVariable)
	if password != "" && svc.NeedsSetUp() {
		admin := service.NewUser{Name: service.AdminName, Password: &password, Role: store.Admin}
		if _, err := svc.CreateUser(ctx, service.Local(), admin); err != nil {
			return fmt.Errorf("%s: %w", adminPasswordVariable, err)
		}
	}
	fmt.Printf("gavel is serving at %s\nIts data is in %s\n", url, data)
	if svc.NeedsSetUp() {
		fmt.Printf("Choose the admin's password at %s/setup?token=%s\n", url, svc.SetUpToken())
	}
	return nil
}

func importExamples(ctx context.Context, svc *service.Service, skipExamples bool) {
	names := assets.ExampleNames
	if skipExamples {
		names = nil
	}
	if err := svc.ImportExamples(ctx, assets.Examples, names); err != nil && ctx.Err() == nil {
		slog.Warn("an example problem was not imported", "error", err)
	}
}
