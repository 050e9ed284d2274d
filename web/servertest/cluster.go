package servertest

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"testing"
)

// ClusterSecret is the secret of every cluster that StartHome makes.
const ClusterSecret = "the cluster's secret"

// StartHome starts a home node, which keeps its port across restarts.
func StartHome(tb testing.TB, redisURL string, options Options) *Server {
	tb.Helper()
	// Nodes must be of one build, and the checkout's may be replaced meanwhile.
	options.Binary, options.SamePort = CopyOfBinary(tb), true
	options.Env = slices.Concat([]string{"GAVEL_REDIS=" + redisURL, "GAVEL_CLUSTER_SECRET=" + ClusterSecret}, options.Env)
	return Start(tb, options)
}

// NewNode sets up a node that joins s, but does not start it.
func (s *Server) NewNode(options Options) *Server {
	s.tb.Helper()
	if options.Binary == "" {
		options.Binary = s.options.Binary
	}
	options.NoAdmin, options.SamePort = true, true
	options.Env = slices.Concat(s.options.Env, []string{"GAVEL_JOIN=" + s.URL}, options.Env)
	node := New(s.tb, options)
	node.Admin = s.Admin.At(node)
	return node
}

// Join starts a node that joins s, and returns once it answers. It may still be warming up.
func (s *Server) Join(options Options) *Server {
	s.tb.Helper()
	node := s.NewNode(options)
	node.Start()
	return node
}

// Fixed is s for callers that run while it restarts. It needs SamePort.
func (s *Server) Fixed() *Server { return &Server{tb: s.tb, URL: s.URL, Address: s.Address} }

// Has reports whether the body holds the text.
func (r Reply) Has(text string) bool { return bytes.Contains(r.Body, []byte(text)) }

// Follow opens a reply that keeps coming. It ends after a while, if it is not closed before.
func (c *Client) Follow(path string) io.ReadCloser {
	c.server.tb.Helper()
	request, err := http.NewRequestWithContext(c.server.tb.Context(), http.MethodGet, c.server.URL+path, nil)
	c.server.must(err)
	request.Header.Set("Authorization", c.Authorization)
	response, err := (&http.Client{Transport: transport, Timeout: patience}).Do(request)
	c.server.must(err)
	return response.Body
}

// At is the same caller at another node.
func (c *Client) At(node *Server) *Client { return &Client{c.Authorization, node} }
