package web

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"gavel/web/link"
)

// renewalCheck is how often, at most, the certificate's files are read again.
const renewalCheck = time.Second

// certificate follows a pair of PEM files, so that a renewal needs no restart.
type certificate struct {
	chainFile, keyFile string

	mu      sync.Mutex
	checked time.Time
	seen    []byte // both files, as last read
	current *tls.Certificate
}

func followCertificate(chainFile, keyFile string) (*tls.Config, error) {
	c := &certificate{chainFile: chainFile, keyFile: keyFile}
	return &tls.Config{GetCertificate: c.get, NextProtos: []string{"http/1.1"}}, c.loadLocked()
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.checked) >= renewalCheck {
		// A renewal writes one file after the other, so for a moment they may not match.
		if err := c.loadLocked(); err != nil {
			slog.Error("the certificate was not renewed, and the old one stays", "error", err)
		}
	}
	return c.current, nil
}

// loadLocked takes up the files if they have changed. So it reports a fault once.
func (c *certificate) loadLocked() error {
	c.checked = time.Now()
	chain, chainErr := os.ReadFile(c.chainFile)
	key, keyErr := os.ReadFile(c.keyFile)
	both := append(bytes.Clone(chain), key...)
	if c.current != nil && bytes.Equal(both, c.seen) {
		return nil
	}
	c.seen = both
	if err := errors.Join(chainErr, keyErr); err != nil {
		return fmt.Errorf("read the certificate and its key: %w", err)
	}
	const byteOrderMark = "\ufeff"
	pair, err := tls.X509KeyPair(bytes.TrimPrefix(chain, []byte(byteOrderMark)), bytes.TrimPrefix(key, []byte(byteOrderMark)))
	if err != nil {
		return fmt.Errorf("%s and %s are not a certificate and its key in PEM, without a passphrase: %w", c.chainFile, c.keyFile, err)
	}
	c.current = &pair
	if expires := pair.Leaf.NotAfter; expires.Before(c.checked) {
		slog.Warn("the certificate has expired, so browsers will warn of it", "path", c.chainFile, "expired", expires)
	} else {
		slog.Info("read the certificate", "path", c.chainFile, "expires", expires)
	}
	return nil
}

// secureConn tells someone who typed http:// what is wrong.
type secureConn struct{ *tls.Conn }

func (c secureConn) Handshake() error {
	err := c.Conn.Handshake()
	if plain, ok := errors.AsType[tls.RecordHeaderError](err); ok && plain.Conn != nil {
		lingerOnClose(plain.Conn)
		_, _ = io.WriteString(plain.Conn, // it is closed either way
			"HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\nThis address takes HTTPS. Write https:// before it.\n")
	}
	return err
}

// beneathTLS is the connection that carries c, or c itself.
func beneathTLS(c net.Conn) net.Conn {
	if linked, ok := c.(*link.Conn); ok {
		c = linked.Carrier
	}
	if secure, ok := c.(secureConn); ok {
		return secure.NetConn()
	}
	return c
}
