package runs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"gavel/admit/timing"
	"gavel/web/judge0/wire"
)

// A callback is tried again only if it got no answer.
const (
	CallbackTries   = 3
	CallbackTimeout = 5 * time.Second

	callbackPause   = 500 * time.Millisecond
	maxRedirects    = 5
	callers         = 16
	maxOwedCallback = 1 << 16
)

var (
	hostName     = regexp.MustCompile(`^[\w.:-]+$`)
	defaultPorts = map[string]string{"http": "80", "https": "443"}
	errUnlisted  = errors.New("setting callback is not allowed")
)

// checkCallback says why an address may not be called.
func (s Settings) checkCallback(address string) error {
	if len(s.CallbackHosts) == 0 {
		return errUnlisted
	}
	u, err := url.Parse(address)
	if err != nil || defaultPorts[u.Scheme] == "" || !hostName.MatchString(u.Hostname()) {
		return errors.New("is not an http or https URL")
	}
	usual := defaultPorts[u.Scheme]
	for _, host := range s.CallbackHosts {
		listed := url.URL{Host: host}
		if strings.EqualFold(listed.Hostname(), u.Hostname()) && cmp.Or(listed.Port(), usual) == cmp.Or(u.Port(), usual) {
			return nil
		}
	}
	return fmt.Errorf("%w: %s is not in the server's judge0.callback_hosts", errUnlisted, u.Host)
}

// callback is owed for a finished run.
type callback struct{ token, address string }

// startCallers sends callbacks in the background, if there is any host to send them to.
func (r *Runner) startCallers() {
	if len(r.settings.CallbackHosts) == 0 {
		return
	}
	client := &http.Client{
		Transport: &http.Transport{MaxIdleConnsPerHost: callers, IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: 64 << 10},
		Timeout:   CallbackTimeout,
		CheckRedirect: func(next *http.Request, before []*http.Request) error {
			if err := r.settings.checkCallback(next.URL.String()); err != nil || len(before) > maxRedirects {
				slog.Warn("a callback's redirect was not followed", "from", before[0].URL.Host, "to", next.URL.Host, "redirects", len(before))
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
	r.owed = make(chan callback, maxOwedCallback)
	for range callers {
		r.spawn(func() {
			for r.ctx.Err() == nil {
				select {
				case <-r.ctx.Done():
				case c := <-r.owed:
					if err := r.call(r.ctx, client, c); err != nil && r.ctx.Err() == nil {
						slog.Warn("a callback failed", "run", c.token, "error", err)
					}
				}
			}
		})
	}
}

func (r *Runner) owe(c callback) {
	select {
	case r.owed <- c:
	default:
		slog.Warn("a callback was dropped: too many are waiting, or no host is listed any more", "run", c.token)
	}
}

func (r *Runner) call(ctx context.Context, client *http.Client, c callback) error {
	// The list may have changed since a run from before the last start was accepted.
	if err := r.settings.checkCallback(c.address); err != nil {
		return err
	}
	s, err := r.Read(c.token, false)
	if s == nil {
		return err
	}
	body, err := wire.Format{Fields: wire.DefaultFields, Base64: true}.Append(nil, s)
	if err != nil {
		return err
	}
	for try := 1; ; try++ {
		if err = put(ctx, client, c.address, body); err == nil || try == CallbackTries {
			return err
		}
		_ = timing.Sleep(ctx, callbackPause)
	}
}

func put(ctx context.Context, client *http.Client, address string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the address, which may hold a secret
	}
	return response.Body.Close()
}
