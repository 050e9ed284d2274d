package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"syscall"

	"gavel/web/api"
	"gavel/web/route"
	"gavel/web/service"
)

const socketName = "gavel.sock"

// atSocket calls use with a short path to a data folder's socket, since a
// socket's own path may have only 107 bytes.
func atSocket[T any](data string, use func(path string) (T, error)) (result T, err error) {
	folder, err := os.Open(data)
	if err != nil {
		return result, err
	}
	result, err = use(fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), socketName))
	return result, errors.Join(err, folder.Close())
}

// listenLocally opens the owner's socket. The caller holds the store's lock, so one found there is stale.
func listenLocally(ctx context.Context, data string) (net.Listener, error) {
	if err := os.Remove(filepath.Join(data, socketName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// The file takes the socket's mode when it is bound, so it is never open to others.
	ownerOnly := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) (err error) {
		controlErr := raw.Control(func(fd uintptr) { err = syscall.Fchmod(int(fd), 0o600) })
		return errors.Join(controlErr, err)
	}}
	l, err := atSocket(data, func(path string) (net.Listener, error) { return ownerOnly.Listen(ctx, "unix", path) })
	if err != nil {
		return nil, fmt.Errorf("open %s in %s: %w", socketName, data, err)
	}
	if unix, ok := l.(*net.UnixListener); ok {
		unix.SetUnlinkOnClose(false) // its short path is gone
	}
	return l, nil
}

// localServer is the running server of a data folder.
type localServer struct{ data string }

// findServer returns nil if no server has the folder open, and the command may open it itself.
func findServer(ctx context.Context, data string) (*localServer, error) {
	server := &localServer{data}
	conn, err := server.dial(ctx, "", "")
	if err == nil {
		return server, conn.Close()
	}
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ECONNREFUSED) {
		return nil, fmt.Errorf("reach the server of %s: %w", data, err)
	}
	return nil, nil
}

func (s *localServer) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	return atSocket(s.data, func(path string) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "unix", path) })
}

func (s *localServer) send(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://gavel"+path, body)
	if err != nil {
		return nil, err
	}
	return (&http.Transport{DialContext: s.dial, DisableKeepAlives: true}).RoundTrip(request)
}

// call makes an API request, and hands the body of a successful reply to read.
func (s *localServer) call(ctx context.Context, method, path string, body io.Reader, read func(*http.Response) error) (err error) {
	response, err := s.send(ctx, method, api.Prefix+path, body)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	if response.StatusCode < http.StatusBadRequest {
		return read(response)
	}
	failure := route.Failure{Detail: response.Status}
	_ = json.NewDecoder(response.Body).Decode(&failure) // the status serves otherwise
	return errors.New(failure.Detail)
}

// exchange is call with JSON both ways. request may be nil.
func (s *localServer) exchange(ctx context.Context, method, path string, request, reply any) error {
	var body io.Reader
	if request != nil {
		text, err := json.Marshal(request)
		if err != nil {
			return err
		}
		body = bytes.NewReader(text)
	}
	return s.call(ctx, method, path, body, func(r *http.Response) error { return json.NewDecoder(r.Body).Decode(reply) })
}

// pulse is the watchdog's question: does the server answer a request, and do its store and scheduler?
func pulse(svc *service.Service, data string) func(context.Context) error {
	return func(ctx context.Context) error {
		svc.Pulse()
		response, err := (&localServer{data}).send(ctx, http.MethodGet, "/healthz", nil)
		if err != nil {
			return err
		}
		return response.Body.Close() // A refusal is a sign of life too.
	}
}
