package web

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/gofiber/fiber/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"gavel/admit"
	"gavel/web/link"
	"gavel/web/relay"
	"gavel/web/service"
)

// mostUnproved bounds the links that are still to prove themselves, which the server no longer counts.
const mostUnproved = 1024

// Home makes a server the home node of a cluster.
type Home struct {
	Member *link.Member
	// Work answers the other nodes' judges.
	Work http.Handler
}

// acceptLinks upgrades a joined node's connection. Its requests then come through the door like any.
func (d *door) acceptLinks(home *Home) fiber.Handler {
	unproved, complain := semaphore.NewWeighted(mostUnproved), rate.Sometimes{Interval: 10 * time.Second}
	return func(c *fiber.Ctx) error {
		purpose, carrier, server := link.Purpose(c.Get(fiber.HeaderUpgrade)), c.Context().Conn(), c.App().Server()
		if purpose != link.Requests && purpose != link.Work {
			return fiber.ErrNotFound
		}
		c.Context().Hijack(func(net.Conn) {
			if !unproved.TryAcquire(1) {
				return
			}
			conn, err := home.Member.Accept(d.running, carrier)
			unproved.Release(1)
			switch {
			case errors.Is(err, link.ErrRefused):
				complain.Do(func() { slog.Warn("a node was refused", "address", carrier.RemoteAddr().String(), "error", err) })
			case err == nil && purpose == link.Work:
				conn.Serve(d.running, home.Work)
			case err == nil:
				_ = server.ServeConn(conn) // the node sees that it broke
			}
		})
		c.Set(fiber.HeaderConnection, "Upgrade")
		c.Set(fiber.HeaderUpgrade, string(purpose))
		c.Status(fiber.StatusSwitchingProtocols)
		return nil
	}
}

// noteOf reads what a joined node says of a request. It is nil for one that came directly.
func noteOf(c *fiber.Ctx) (note *relay.Note) {
	if _, linked := c.Context().Conn().(*link.Conn); !linked || json.Unmarshal(c.Request().Header.Peek(relay.NoteHeader), &note) != nil {
		return nil
	}
	return note
}

// serveRelayed serves a request that a joined node has passed on, or only asks about.
func (d *door) serveRelayed(v *visit, arrival service.Arrival) error {
	if v.note.AskKey {
		if d.service.HasUsedKey(d.running, v.Caller) {
			v.Status(fiber.StatusNoContent)
		}
		return nil
	}
	if v.note.Ask {
		standing, err := d.service.Standing(v.Caller, arrival)
		if err != nil {
			return err
		}
		text, err := json.Marshal(standing)
		v.Set(relay.StandingHeader, string(text)) // since the answer to a HEAD has no body
		return err
	}
	arrival.Prepaid, arrival.Class = v.note.Prepaid, v.note.Class
	if v.note.Age > 0 {
		v.Caller.Arrived = v.Context().Time().Add(-v.note.Age)
	}
	err := d.admit(v, arrival)
	if _, refused := errors.AsType[*admit.Refusal](err); v.note.Prepaid && (refused || v.Caller.Repeats()) {
		v.Set(relay.UnspentHeader, "1")
	}
	return err
}
