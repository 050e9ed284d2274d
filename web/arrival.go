package web

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"gavel/web/route"
	"gavel/web/service"
)

// Lag is how long the request lay unread. What came after, such as checking its password, does not count.
func (v *visit) Lag() time.Duration {
	return max(0, silence(v.Context().Conn())-time.Since(v.Context().Time()))
}

// readArrival reads the terms that a request's headers state.
func readArrival(v *visit) (service.Arrival, error) {
	arrival := service.Arrival{Operation: v.route.Operation, BodySize: v.body.size, Lag: v, Cheap: v.effort.cheap()}
	for _, kind := range []string{"assignment", "contest"} {
		if id := v.Params(kind); id != "" {
			arrival.Event = kind + ":" + id
		}
	}
	if v.body.size < 0 {
		arrival.BodySize = v.body.limit
	} else if v.body.size <= smallBody {
		v.Caller.Arrived = v.Context().Time()
	}
	// Fiber would inflate such a body with no bound.
	if v.Get(fiber.HeaderContentEncoding) != "" {
		return arrival, fiber.NewError(fiber.StatusUnsupportedMediaType, "Send the body without a Content-Encoding.")
	}
	if v.body.size > v.body.limit {
		return arrival, v.body.tooLarge()
	}
	if stated := v.Get("Request-Timeout"); stated != "" {
		timeout, err := route.Duration("Request-Timeout", stated)
		if err != nil {
			return arrival, err
		}
		arrival.Deadline = time.Now().Add(timeout)
	}
	if stated := v.Get("X-Attempt"); stated != "" {
		attempt, _ := strconv.Atoi(stated) // only counted
		arrival.Retry = attempt > 1
	}
	caching := strings.ToLower(v.Get(fiber.HeaderCacheControl))
	v.Caller.Fresh = strings.Contains(caching, "no-cache") || strings.Contains(caching, "max-age=0")
	// A form cannot set a header, and its body comes too late for the door.
	v.Caller.Key = cmp.Or(strings.Trim(v.Get("Idempotency-Key"), `"`), v.Query("key"))
	return arrival, nil
}
