package scratch

import (
	"context"
	"fmt"
	"net"
	"strings"
)

func (s *Server) startRedis(ctx context.Context) error {
	// Redis cannot choose a port by itself.
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", Loopback)
	if err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(free.Addr().String()) // a listener's address is well formed
	if err := free.Close(); err != nil {
		return err
	}
	command := s.command(s.options.Redis, "-")
	command.Stdin = strings.NewReader(fmt.Sprintf("bind %s\nport %s\nrequirepass %s\nsave \"\"\ndir %q\n", host, port, s.secret, s.dir))
	redis, err := s.start("Redis", command)
	if err != nil {
		return err
	}
	s.redisURL = "redis://" + free.Addr().String()
	return redis.await(ctx, func() bool { return strings.Contains(redis.output(), "Ready to accept connections") })
}

// Join starts a second node on this machine, and returns once that is ready. The server must have Redis.
func (s *Server) Join(ctx context.Context) error {
	command := s.command(s.options.Binary,
		"serve", "--data", s.path("node"), "--listen", Loopback, "--redis", s.redisURL, "--join", "http://"+s.Address)
	// A real node brings its own cores. This one takes the server's, so it takes as few as it can.
	command.Env = append(command.Env, "GAVEL_JUDGE_SLOTS=1")
	node, err := s.start("node", command)
	if err == nil {
		_, err = s.awaitReady(ctx, node)
	}
	return err
}
