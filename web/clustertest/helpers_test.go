package clustertest

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gavel/admit/redis/redistest"
	"gavel/judge/queue/remote"
	"gavel/web/servertest"
)

type object = servertest.Object

const (
	post        = http.MethodPost
	submissions = "/api/v1/submissions"
	adder       = "print(sum(map(int, input().split())))"

	// steady keeps a busy test machine from being taken for overload, or for a slow Redis.
	steady = "judge.slots = 1\nadmit.overload.enter_after = '1h'\nadmit.shared.wait = '5s'\n"
)

var sumTests = map[string]string{"1.in": "1 2\n", "1.out": "3\n", "2.in": "20 22\n", "2.out": "42\n"}

// startHome gives a home node with the problem "sum".
func startHome(tb testing.TB, redis *redistest.Server, options servertest.Options) *servertest.Server {
	tb.Helper()
	options.SkipExamples = true
	home := servertest.StartHome(tb, redis.URL, options)
	home.AddProblem("sum", sumTests)
	return home
}

// trustedCertificate writes a certificate for the loopback address, and its key. Call it before t.Parallel.
func trustedCertificate(t *testing.T) (certificate, key string) {
	donor := httptest.NewTLSServer(nil)
	defer donor.Close()
	servertest.Roots.AddCert(donor.Certificate())
	private, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	check(t, err)
	write := func(kind string, data []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600))
		return path
	}
	return write("CERTIFICATE", donor.Certificate().Raw), write("PRIVATE KEY", private)
}

func status(home *servertest.Server) (s remote.Status) {
	home.Admin.Get("/api/v1/cluster").Want(http.StatusOK).Decode(&s)
	return s
}

// row is the newest run of a node, as home sees it.
func row(home, node *servertest.Server) remote.Node {
	port := node.Address[strings.LastIndex(node.Address, ":"):]
	nodes := status(home).Nodes
	if i := slices.IndexFunc(nodes, func(n remote.Node) bool { return strings.HasSuffix(n.Name, port) }); i >= 0 {
		return nodes[i]
	}
	return remote.Node{}
}

func awaitShare(tb testing.TB, home *servertest.Server, nodes ...*servertest.Server) {
	tb.Helper()
	for _, node := range nodes {
		servertest.Eventually(tb, "home offers a node work", func() bool { return row(home, node).Share > 0 })
		node.WaitReady()
	}
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
