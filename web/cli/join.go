package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"sync"
	"time"

	"gavel/admit"
	"gavel/judge/queue/remote"
	"gavel/systemd"
	"gavel/systemd/config"
	"gavel/web"
	"gavel/web/app"
	"gavel/web/link"
	"gavel/web/relay"
	"gavel/web/route"
	"gavel/web/service"
)

// joinedFolder keeps a joined node's files apart from any records in the same data folder.
const joinedFolder = "node"

// watcher follows the config file, and hands on its admission settings.
type watcher func(ctx context.Context, apply func(admit.Settings) error)

// join runs a joined node until ctx ends and it has drained.
func (c Serve) join(ctx context.Context, settings config.Settings, site web.Site, cl cluster, watch watcher) error {
	home, err := link.ParseHome(c.Join)
	if err != nil {
		return fmt.Errorf("--join: %w", err)
	}
	if err := knock(ctx, cl.member, home); err != nil {
		return err
	}
	site.Prefix = cmp.Or(site.Prefix, route.Prefix(home.Path))
	settings.Judge.Hide = append(settings.Judge.Hide, settings.Server.Data)
	settings.Server.Data = filepath.Join(settings.Server.Data, joinedFolder)

	return withNode(settings, cl.Cluster, func(svc app.App) error {
		public, err := c.listen(ctx, settings.Server)
		if err != nil {
			return err
		}
		local, err := listenLocally(ctx, settings.Server.Data) // for the watchdog
		if err != nil {
			return err
		}
		if err := listenForJudge0(ctx, &site, settings.Judge0); err != nil {
			return err
		}
		worker := svc.Worker(settings.Admit)
		if worker.Cache, err = remote.OpenCache(filepath.Join(settings.Server.Data, "test-data"), settings.Cluster); err != nil {
			return fmt.Errorf("open the test data's cache: %w", err)
		}
		site.Joined = cl.follow(home, svc.Service, worker, public.Addr())
		fmt.Printf("gavel is serving at %s\nIts home node is %s\n", site.URL(public.Addr()), home)

		// Requests are served until the judging has drained.
		serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
		ctx, stop := context.WithCancel(ctx)
		var tasks sync.WaitGroup
		defer tasks.Wait()
		defer stop()
		tasks.Go(func() {
			defer stopServing()
			svc.RunJoined(ctx, worker)
		})
		tasks.Go(func() { watch(ctx, worker.Reload) })
		tasks.Go(func() { trimWhenIdle(ctx) })
		tasks.Go(func() { systemd.Supervise(ctx, pulse(svc.Service, settings.Server.Data)) })
		return site.Serve(serving, svc, public, local)
	})
}

// knock tries home once, so that a wrong secret or version ends the command. A home that is down is waited for.
func knock(ctx context.Context, member *link.Member, home *url.URL) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	conn, err := member.Dial(ctx, home, link.Work)
	if err == nil {
		_ = conn.Close() // it has served
	} else if errors.Is(err, link.ErrRefused) {
		return err
	}
	return nil
}

// follow connects the worker to home, and returns the door that goes with it.
func (c cluster) follow(home *url.URL, svc *service.Service, worker *remote.Worker, address net.Addr) *web.Joined {
	requests := relay.New(c.member.Transport(home, link.Requests), func() bool {
		_, err := worker.State()
		return err != nil
	})
	worker.Home, worker.Redis = c.member.Transport(home, link.Work), c.leases
	worker.Machine = svc.Machine(nodeName(address), c.version, false)
	worker.Warm = func(ctx context.Context) remote.Machine {
		svc.Warm(ctx)
		_ = requests.Warm(ctx) // if home is down, the node is not ready in any case
		return svc.Machine(nodeName(address), c.version, ctx.Err() == nil)
	}
	return &web.Joined{Relay: requests, Ready: func() error {
		switch state, err := worker.State(); {
		case err != nil:
			return relay.ErrHomeDown
		case state == remote.Warming:
			return service.Errorf(service.Unavailable, "The server is still warming up.")
		case state == remote.Draining || state == remote.Left:
			return context.Canceled
		}
		return nil
	}}
}
