package redistest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Cluster is a Redis Cluster of three masters.
type Cluster struct {
	URL     string
	Masters []*Server
}

// StartCluster takes two seconds, for which a new master refuses writes.
func StartCluster(t testing.TB) *Cluster {
	t.Helper()
	const slots, masters = 16384, 3
	c := new(Cluster)
	for i := range masters {
		s := c.add(t)
		s.Do("cluster", "addslotsrange", i*slots/masters, (i+1)*slots/masters-1)
		c.Masters = append(c.Masters, s)
	}
	for _, s := range c.Masters {
		s.await("cluster_state:ok", "cluster", "info")
	}
	c.URL = c.Masters[0].URL + "?cluster=true&addr=" + c.Masters[1].Addr
	return c
}

func (c *Cluster) add(t testing.TB) *Server {
	bus := ReservePort(t)
	s := StartWith(t, Options{}, "--cluster-enabled", "yes", "--cluster-port", bus)
	s.Do("cluster", "set-config-epoch", len(c.Masters)+1)
	host, port, _ := strings.Cut(s.Addr, ":")
	for _, earlier := range c.Masters {
		earlier.Do("cluster", "meet", host, port, bus)
	}
	return s
}

// Replace freezes a master and gives its slots to a new one, as a failover does.
func (c *Cluster) Replace(master *Server) {
	master.t.Helper()
	id, successor := fmt.Sprint(master.Do("cluster", "myid")), c.add(master.t)
	master.Do("config", "set", "repl-diskless-sync-delay", 0)
	successor.await(id, "cluster", "nodes")
	successor.Do("cluster", "replicate", id)
	successor.await("master_link_status:up", "info", "replication")
	for _, other := range c.Masters {
		other.await("slave "+id, "cluster", "nodes")
	}
	master.Freeze()
	successor.Do("cluster", "failover", "takeover")
}

// Watched is a master and its replica under a sentinel. A few seconds after the
// master is killed, the replica has taken its place.
type Watched struct {
	URL                       string
	Master, Replica, Sentinel *Server
}

// StartSentinel returns once a failover would work. All three have passwords.
func StartSentinel(t testing.TB) *Watched {
	t.Helper()
	guarded := Options{Password: "of-the-data"}
	w := &Watched{Master: StartWith(t, guarded, "--repl-diskless-sync-delay", "0")}
	host, port, _ := strings.Cut(w.Master.Addr, ":")
	w.Replica = StartWith(t, guarded, "--replicaof", host, port)
	w.Replica.await("master_link_status:up", "info", "replication")

	config := filepath.Join(t.TempDir(), "sentinel.conf")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `sentinel monitor gavel %s %s 1
sentinel auth-pass gavel %s
sentinel down-after-milliseconds gavel 1000
sentinel failover-timeout gavel 3000
`, host, port, guarded.Password), 0o600))
	w.Sentinel = StartWith(t, Options{Password: "of-the-sentinel"}, config, "--sentinel")
	// A sentinel that a busy machine has kept waiting would stand back for 30 s.
	w.Sentinel.Do("sentinel", "debug", "tilt-period", 100)
	w.Sentinel.await("master-link-status:ok", "sentinel", "replicas", "gavel")
	w.URL = fmt.Sprintf("redis://:%s@%s?master_name=gavel&sentinel_password=of-the-sentinel", guarded.Password, w.Sentinel.Addr)
	return w
}

func (s *Server) await(text string, command ...any) {
	s.t.Helper()
	Eventually(s.t, "Redis says "+text, func() bool { return strings.Contains(fmt.Sprint(s.Do(command...)), text) })
}
