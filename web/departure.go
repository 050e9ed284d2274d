package web

import (
	"cmp"
	"log/slog"
	"time"
)

// seeOff accounts for a request that has its answer.
func (d *door) seeOff(v *visit) {
	user := ""
	if v.Caller.User != nil {
		user = v.Caller.User.Name
	}
	d.outbox.hold(v.Context(), cmp.Or(user, v.Caller.Address))
	if slog.Default().Enabled(d.running, slog.LevelDebug) {
		// Never the query: it may hold a token.
		slog.Debug("request", "method", v.Method(), "path", v.Path(), "status", v.Response().StatusCode(),
			"took", time.Since(v.Context().Time()), "user", user, "address", v.Caller.Address)
	}
}
