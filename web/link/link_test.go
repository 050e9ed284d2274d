package link

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

const secret, message = "a secret of the cluster", "a student's source"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// tapped keeps what each end sends.
type tapped struct {
	net.Conn
	fromNode, fromHome bytes.Buffer
}

func (t *tapped) Read(p []byte) (int, error)  { return io.TeeReader(t.Conn, &t.fromNode).Read(p) }
func (t *tapped) Write(p []byte) (int, error) { return io.MultiWriter(t.Conn, &t.fromHome).Write(p) }

// meet has a node dial a home and send the message.
func meet(t *testing.T, home, node *Member) (wire *tapped, heard string, homeErr, nodeErr error) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	dialled := make(chan error)
	go func() {
		c, err := node.Dial(t.Context(), &url.URL{Scheme: "http", Host: listener.Addr().String()}, Work)
		if err == nil {
			_, err = io.WriteString(c, message)
			err = errors.Join(err, c.Close())
		}
		dialled <- err
	}()
	wire = &tapped{Conn: must(listener.Accept())}
	defer wire.Close()
	must(http.ReadRequest(bufio.NewReader(wire)))
	must(io.WriteString(wire, "HTTP/1.1 101 Switching Protocols\r\n\r\n"))
	c, homeErr := home.Accept(t.Context(), wire)
	if homeErr == nil {
		heard = string(must(io.ReadAll(c)))
	}
	return wire, heard, homeErr, <-dialled
}

func TestOnlyMembersLinkUp(t *testing.T) {
	home := must(NewMember(secret, "1.0"))
	wire, heard, homeErr, nodeErr := meet(t, home, must(NewMember(secret+"\r\n", "1.0")))
	if err := errors.Join(homeErr, nodeErr); err != nil || heard != message {
		t.Fatalf("home heard %q, with %v", heard, err)
	}
	if seen := wire.fromNode.String() + wire.fromHome.String(); strings.Contains(seen, secret) || strings.Contains(seen, message) {
		t.Error("the secret or the message can be read on the wire")
	}

	_, _, homeErr, nodeErr = meet(t, home, must(NewMember(secret, "1.1")))
	for _, err := range []error{homeErr, nodeErr} {
		if !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), "1.0") || !strings.Contains(err.Error(), "1.1") {
			t.Errorf("another version gave %v", err)
		}
	}

	// One that lacks the secret and checks nothing is refused, in either role.
	stranger := must(NewMember("some other secret", "1.0"))
	stranger.tls.VerifyConnection = nil
	if _, _, homeErr, _ = meet(t, home, stranger); !errors.Is(homeErr, ErrRefused) {
		t.Errorf("a false node gave %v", homeErr)
	}
	if _, heard, _, nodeErr = meet(t, stranger, home); !errors.Is(nodeErr, ErrRefused) || heard != "" {
		t.Errorf("a false home heard %q, and gave %v", heard, nodeErr)
	}
}
