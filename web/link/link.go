// Package link connects a joined node to its home node.
//
// A link starts as an HTTP request to home's ordinary address, and is upgraded to
// TLS 1.3 in which both ends show the key that the cluster's secret gives. So the
// secret never travels, and all that follows is private, with or without HTTPS.
// Home plays the TLS client: it shows its key only to a peer that has shown the
// same, and a stranger gets nothing against which to try guesses.
package link

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

const (
	// Path is where a link starts.
	Path = "/cluster/link"
	// SecretVariable names the secret in the environment.
	SecretVariable = "GAVEL_CLUSTER_SECRET"

	shortestSecret = 8
	// stretch slows the guessing of a weak secret by someone who poses as home.
	stretch  = 200_000
	patience = 10 * time.Second
)

// Purpose is what a link carries. It is the protocol of the upgrade.
type Purpose string

// The purposes.
const (
	Requests Purpose = "gavel-requests"
	Work     Purpose = "gavel-work"
)

// ErrRefused marks the failures that trying again will not mend.
var ErrRefused = errors.New("cannot join the cluster")

// Member is a node's proof that it belongs to the cluster.
type Member struct {
	tls     *tls.Config
	version string
}

// NewMember derives the cluster's key. Only members of one version link up.
func NewMember(secret, version string) (*Member, error) {
	// One node may have it from a file, with the end of its line.
	if secret = strings.TrimSpace(secret); len(secret) < shortestSecret {
		return nil, fmt.Errorf("a cluster needs the same %s, of at least %d characters, on every node; make one with: openssl rand -hex 32",
			SecretVariable, shortestSecret)
	}
	seed, err := pbkdf2.Key(sha256.New, secret, []byte("gavel cluster link"), stretch, ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	key := ed25519.NewKeyFromSeed(seed)
	blank := &x509.Certificate{}
	certificate, err := x509.CreateCertificate(rand.Reader, blank, blank, key.Public(), key)
	if err != nil {
		return nil, err
	}
	return &Member{version: version, tls: &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		ClientAuth:             tls.RequireAnyClientCert,
		SessionTicketsDisabled: true,
		// No authority vouches for a name here. The peer's key must be our own.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if peer, ok := state.PeerCertificates[0].PublicKey.(ed25519.PublicKey); !ok || !peer.Equal(key.Public()) {
				return errOtherSecret
			}
			return nil
		},
	}}, nil
}

var errOtherSecret = fmt.Errorf("%w: the two nodes have different values of %s", ErrRefused, SecretVariable)

// Conn is an open link. It hides that it is TLS, which says nothing of how a user connected.
type Conn struct {
	net.Conn
	// Carrier is the connection that was upgraded.
	Carrier net.Conn
}

// Accept is home's side, once it has agreed to the upgrade.
func (m *Member) Accept(ctx context.Context, carrier net.Conn) (*Conn, error) {
	return m.open(ctx, tls.Client(carrier, m.tls))
}

func (m *Member) open(ctx context.Context, c *tls.Conn) (*Conn, error) {
	err := cmp.Or(c.SetDeadline(time.Now().Add(patience)), c.HandshakeContext(ctx))
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		err = errOtherSecret
	}
	if err == nil {
		err = m.compareVersions(c)
	}
	if err = cmp.Or(err, c.SetDeadline(time.Time{})); err != nil {
		return nil, err
	}
	return &Conn{c, c.NetConn()}, nil
}

// compareVersions must keep its form in every release, so that any two can tell that they differ.
func (m *Member) compareVersions(c net.Conn) error {
	if _, err := c.Write(append([]byte{byte(len(m.version))}, m.version...)); err != nil {
		return err
	}
	var length uint8
	if err := binary.Read(c, binary.BigEndian, &length); err != nil {
		return err
	}
	other := make([]byte, length)
	if _, err := io.ReadFull(c, other); err != nil {
		return err
	}
	if string(other) != m.version {
		return fmt.Errorf("%w: this node runs gavel %s and the other runs %s; install the same version on every node", ErrRefused, m.version, other)
	}
	return nil
}
