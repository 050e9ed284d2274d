package link

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// idleLinks are kept for less time than home keeps them, so none is closed while a request sets out.
	idleLinks    = 256
	idleLinkLife = time.Minute
	longestReply = 64 << 10
)

// ParseHome reads the address of a home node.
func ParseHome(text string) (*url.URL, error) {
	home, err := url.Parse(text)
	if err != nil || home.Scheme != "http" && home.Scheme != "https" || home.Hostname() == "" || home.User != nil || home.RawQuery != "" {
		return nil, errors.New("give the home node's address as a browser would, such as http://judge.example:8080")
	}
	home.Path, home.RawPath = strings.TrimSuffix(home.Path, "/"), ""
	return home, nil
}

// Transport sends every request to home over links, whatever host it names.
func (m *Member) Transport(home *url.URL, purpose Purpose) *http.Transport {
	return &http.Transport{
		DialContext:         func(ctx context.Context, _, _ string) (net.Conn, error) { return m.Dial(ctx, home, purpose) },
		MaxIdleConnsPerHost: idleLinks,
		IdleConnTimeout:     idleLinkLife,
		DisableCompression:  true,
	}
}

// Dial opens a link to home.
func (m *Member) Dial(ctx context.Context, home *url.URL, purpose Purpose) (_ net.Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	dial := new(net.Dialer).DialContext
	if home.Scheme == "https" {
		dial = new(tls.Dialer).DialContext
	}
	carrier, err := dial(ctx, "tcp", net.JoinHostPort(home.Hostname(), cmp.Or(home.Port(), home.Scheme)))
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, fmt.Errorf("%w: %w (SSL_CERT_FILE can name a certificate to trust)", ErrRefused, err)
	}
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = carrier.Close() // the first error says more
		}
	}()
	defer context.AfterFunc(ctx, func() { _ = carrier.Close() })()
	upgraded, err := upgrade(carrier, home, purpose)
	if err != nil {
		return nil, err
	}
	c, err := m.open(ctx, tls.Server(upgraded, m.tls))
	if err != nil {
		return nil, err
	}
	return c, nil
}

func upgrade(carrier net.Conn, home *url.URL, purpose Purpose) (net.Conn, error) {
	target := *home
	target.Path += Path
	request := &http.Request{URL: &target, Header: http.Header{"Connection": {"Upgrade"}, "Upgrade": {string(purpose)}}}
	if err := request.Write(carrier); err != nil {
		return nil, err
	}
	head := bufio.NewReader(io.LimitReader(carrier, longestReply))
	response, err := http.ReadResponse(head, request) //nolint:bodyclose // It is the connection, which the caller closes.
	switch {
	case err != nil:
		return nil, err
	case response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests:
		return nil, fmt.Errorf("%s answered %s", home, response.Status)
	case response.StatusCode != http.StatusSwitchingProtocols:
		return nil, fmt.Errorf("%w: %s answered %s; a home node runs with --redis and without --join, and a proxy before it must pass on upgrades",
			ErrRefused, home, response.Status)
	}
	return readAhead{carrier, io.MultiReader(io.LimitReader(head, int64(head.Buffered())), carrier)}, nil
}

// readAhead is a connection of which some bytes have been read too early.
type readAhead struct {
	net.Conn
	all io.Reader
}

func (r readAhead) Read(p []byte) (int, error) { return r.all.Read(p) }
