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
	"gavel/systemd"
	"gavel/systemd/config"
	"gavel/web"
	"gavel/web/app"
	"gavel/web/service"
)

const adminPasswordVariable = "GAVEL_ADMIN_PASSWORD"

// Serve is the command that runs the appliance.
type Serve struct {
	DataFlag     `embed:""`
	Listen       string `help:"The host and port to serve on (default: 127.0.0.1:8080)." placeholder:"ADDR" env:"GAVEL_LISTEN"`
	SiteFlags    `embed:""`
	ClusterFlags `embed:""`

	// beside runs beside the server, and is not waited for. Only DrillServer sets it.
	beside func(*service.Service)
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

	watch := file.Watcher(reload).Watch
	cluster, err := c.open(settings.Cluster)
	if err != nil {
		return err
	}
	defer cluster.close()
	if c.Join != "" {
		return c.join(ctx, settings, site, cluster, watch)
	}

	return withNode(settings, cluster.Cluster, func(svc app.App) error {
		public, err := c.listen(ctx, settings.Server)
		if err != nil {
			return err
		}
		local, err := listenLocally(ctx, settings.Server.Data)
		if err != nil {
			return err
		}
		if err := listenForJudge0(ctx, &site, settings.Judge0); err != nil {
			return err
		}
		stopRuns, err := svc.OpenRuns(settings.Judge0)
		if err != nil {
			return err
		}
		defer stopRuns()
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
		tasks.Go(func() { watch(ctx, svc.Reload) })
		lead := cluster.lead(&site, svc.Service, public.Addr())
		tasks.Go(func() { lead(ctx) })
		tasks.Go(func() { trimWhenIdle(ctx) })
		if c.beside != nil {
			go c.beside(svc.Service)
		}
		tasks.Go(func() { systemd.Supervise(ctx, pulse(svc.Service, settings.Server.Data)) })
		return site.Serve(ctx, svc, public, local)
	})
}

func (c Serve) listen(ctx context.Context, settings web.Settings) (net.Listener, error) {
	public, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(c.Listen, settings.Listen, web.DefaultListen))
	if err != nil {
		return nil, fmt.Errorf("%w (choose another address with --listen, or server.listen in the config file)", err)
	}
	return public, nil
}

// welcome prints the address and, on a first start, arranges the admin's account.
func welcome(ctx context.Context, svc app.App, url, data string) error {
	svc.ServeAt(url)
	password := os.Getenv(adminPasswordVariable)
	if password != "" && svc.NeedsSetUp() {
		admin := service.NewUser{Name: service.AdminName, Password: &password, Role: store.Admin}
		if _, err := svc.CreateUser(ctx, service.Local(), admin); err != nil {
			return fmt.Errorf("%s: %w", adminPasswordVariable, err)
		}
	}
	fmt.Printf("gavel is serving at %s\nIts data is in %s\n", url, data)
	switch {
	case !svc.NeedsSetUp():
	case systemd.PrintsToJournal():
		fmt.Println("There is no admin yet. `gavel status` shows the set-up link; for the system's service, use sudo.")
	default:
		fmt.Printf("Choose the admin's password at %s/setup?token=%s\n", url, svc.SetUpToken())
	}
	return nil
}

func importExamples(ctx context.Context, svc app.App, skipExamples bool) {
	names := assets.ExampleNames
	if skipExamples {
		names = nil
	}
	if err := svc.ImportExamples(ctx, assets.Examples, names); err != nil && ctx.Err() == nil {
		slog.Warn("an example problem was not imported", "error", err)
	}
}
