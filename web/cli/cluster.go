package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"gavel/admit/redis"
	"gavel/judge/queue/remote"
	"gavel/systemd/version"
	"gavel/web"
	"gavel/web/link"
	"gavel/web/service"
)

// ClusterFlags make a server one node of a cluster.
type ClusterFlags struct {
	Redis string `help:"Run as a cluster's home node, on this Redis. It needs GAVEL_CLUSTER_SECRET." placeholder:"URL" env:"GAVEL_REDIS"`
	Join  string `help:"With --redis, run as another node of this home node." placeholder:"HOME_URL" env:"GAVEL_JOIN"`
}

// cluster is what home and joined nodes both need. The zero value is a single node.
type cluster struct {
	service.Cluster
	member  *link.Member
	version string
	quotas  *redis.Backend
	leases  goredis.UniversalClient
}

// open checks the flags and the secret. It needs no answer from Redis.
func (f ClusterFlags) open(settings remote.Settings) (c cluster, err error) {
	if f.Redis == "" {
		if f.Join != "" {
			err = errors.New("--join needs --redis too, with the home node's Redis")
		}
		return c, err
	}
	if c.version, err = exactVersion(); err != nil {
		return c, err
	}
	if c.member, err = link.NewMember(os.Getenv(link.SecretVariable), c.version); err != nil {
		return c, err
	}
	if c.leases, err = redis.Open(f.Redis); err != nil {
		return c, fmt.Errorf("--redis: %w", err)
	}
	if c.quotas, err = redis.NewBackend(f.Redis); err != nil {
		return c, errors.Join(err, c.leases.Close())
	}
	c.Quotas, c.Settings = c.quotas, settings
	if f.Join == "" {
		c.Leases = c.leases
	}
	return c, nil
}

func (c cluster) close() {
	if c.quotas != nil {
		_, _ = c.quotas.Close(), c.leases.Close() // the process is ending
	}
}

// exactVersion tells apart even the builds that no commit describes.
func exactVersion() (string, error) {
	name := version.String()
	if !strings.HasSuffix(name, "devel") && !strings.HasSuffix(name, "dirty") {
		return name, nil
	}
	binary, err := os.Open("/proc/self/exe")
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, binary)
	return fmt.Sprintf("%s (%.4x)", name, hash.Sum(nil)), errors.Join(err, binary.Close())
}

// lead opens the site to other nodes if this is a home node, and returns the task that shares work with them.
func (c cluster) lead(site *web.Site, svc *service.Service, address net.Addr) (run func(context.Context)) {
	hub := svc.Hub()
	if hub == nil {
		return func(context.Context) {}
	}
	site.Home = &web.Home{Member: c.member, Work: hub.Handler()}
	return func(ctx context.Context) { hub.Run(ctx, svc.Machine(nodeName(address), c.version, true)) }
}

func nodeName(address net.Addr) string {
	host, _ := os.Hostname()
	_, port, _ := net.SplitHostPort(address.String())
	return net.JoinHostPort(cmp.Or(host, "localhost"), port)
}
