package web

import (
	"context"
	"errors"
	"strings"

	"gavel/admit"
	"gavel/store"
	"gavel/web/relay"
	"gavel/web/route"
	"gavel/web/service"
)

// Joined makes a server a joined node, which admits requests and has its home node answer them.
type Joined struct {
	Relay *relay.Relay
	// Ready says why the node is not ready, or returns nil.
	Ready func() error
}

// serveJoined is the door of a joined node.
func (d *door) serveJoined(v *visit) error {
	path, op := v.route.Path, v.route.Operation
	if path == "/readyz" {
		if err := d.joined.Ready(); err != nil {
			return err
		}
	}
	if path == "/readyz" || path == "/healthz" || strings.HasPrefix(path, "/static/") || v.route.Method == "" {
		return v.route.Handle(&v.Request)
	}
	d.locate(v)
	if op == service.OpStatic {
		ctx, cancel := context.WithTimeout(d.running, op.Timeout)
		defer cancel()
		v.SetUserContext(ctx)
		return v.finish(d.joined.Relay.Forward(d.running, &v.Request, relay.Note{}, func() {}))
	}
	if err := checkOrigin(v.Ctx); err != nil && !v.Dialect.TakesOnlyTokens() {
		return err
	}
	arrival, arrivalErr := readArrival(v)
	standing, refusal, err := d.joined.Relay.Standing(d.running, &v.Request, arrival.Event) //nolint:bodyclose // It has been read.
	switch {
	case err != nil:
		return err
	case refusal != nil && (arrivalErr != nil || !v.holdsTyped()):
		return v.finish(relay.Answer(&v.Request, refusal, func() {}))
	case arrivalErr != nil:
		return arrivalErr
	}
	who := standing.Subject
	if who.User != "" {
		v.Caller.User = &store.User{Name: who.User, Role: store.Role(who.Role)}
	}
	// Only home can give a refused form back to its author, or know a repeat for certain.
	keyed := op == service.OpSubmit && v.Caller.Key != ""
	standing.Undecided = refusal != nil || keyed && (arrival.Retry || d.joined.Relay.HasSent(who.User, v.Caller.Key))
	arrival.Standing = &standing
	if path != "/metrics" { // each node has its own
		forwarding := *v.route
		forwarding.Handle = func(r *route.Request) error {
			if keyed {
				d.joined.Relay.NoteSent(who.User, r.Caller.Key)
			}
			return d.forward(r, relay.Note{Prepaid: !standing.Undecided, Class: standing.Class})
		}
		v.route = &forwarding
	}
	err = d.admit(v, arrival)
	if refused, ok := errors.AsType[*admit.Refusal](err); ok && refused.Reason == admit.OverQuota && keyed && d.joined.Relay.IsRepeat(d.running, &v.Request, who.User) {
		standing.Undecided = true
		return d.admit(v, arrival)
	}
	return err
}

// forward has home answer an admitted request.
func (d *door) forward(r *route.Request, note relay.Note) error {
	scope := r.Scope()
	err := d.joined.Relay.Forward(d.running, r, note, func() { d.service.Park(scope) })
	if errors.Is(err, relay.ErrHomeDown) || r.GetRespHeader(relay.UnspentHeader) != "" {
		r.Response().Header.Del(relay.UnspentHeader)
		d.service.Refund(scope)
	}
	return err
}

// holdsTyped reports whether the request may be a form with code in it.
func (v *visit) holdsTyped() bool {
	return v.route.Operation == service.OpSubmit && v.route.Contract == nil && v.Dialect == nil && v.body.size > 0 && v.body.size <= maxTyped
}

// finish writes out a relayed reply that holds no permits.
func (v *visit) finish(err error) error {
	if err != nil || v.Writer == nil {
		return err
	}
	return v.Writer(v)
}
