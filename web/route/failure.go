package route

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"

	"github.com/gofiber/fiber/v2"

	"gavel/admit"
	"gavel/judge"
	"gavel/store"
	"gavel/web/memo"
	"gavel/web/service"
)

// Failure is an error as a caller is told it: an RFC 9457 problem document.
type Failure struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Reason names the cause, for programs.
	Reason string `json:"reason"`
	// Rule names the quota rule that refused, if one did.
	Rule string `json:"rule,omitempty"`
	// Retry says whether the same request may succeed after RetryAfter seconds.
	Retry      bool `json:"retry"`
	RetryAfter int  `json:"retry_after,omitempty"`

	document []byte // set if the Failure is shared
}

// Document is the Failure as JSON. The caller may not change it.
func (f *Failure) Document() []byte {
	if f.document != nil {
		return f.document
	}
	document, _ := json.Marshal(f) // it is plain data
	return document
}

var statuses = map[service.Reason]int{
	service.Malformed:       http.StatusBadRequest,
	service.Unauthenticated: http.StatusUnauthorized,
	service.Forbidden:       http.StatusForbidden,
	service.NotFound:        http.StatusNotFound,
	service.Conflict:        http.StatusConflict,
	service.TooLarge:        http.StatusRequestEntityTooLarge,
	service.Invalid:         http.StatusUnprocessableEntity,
	service.KeyReused:       http.StatusUnprocessableEntity,
	service.Unavailable:     http.StatusServiceUnavailable,
}

// Explain words any error for the caller, who may not change the result.
// What is the server's own fault goes to the log instead.
func Explain(err error) *Failure {
	if refusal, ok := errors.AsType[*admit.Refusal](err); ok {
		return explainRefusal(refusal)
	}
	if e, ok := errors.AsType[*service.Error](err); ok {
		return failure(statuses[e.Reason], string(e.Reason), e.Message)
	}
	if e, ok := errors.AsType[*fiber.Error](err); ok {
		reason := service.Malformed
		if e.Code == http.StatusNotFound {
			reason = service.NotFound
		}
		return failure(e.Code, string(reason), e.Message)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return failure(http.StatusServiceUnavailable, string(admit.Expired), "The request's deadline passed.")
	case errors.Is(err, context.Canceled):
		return failure(http.StatusServiceUnavailable, string(service.Unavailable), "The server is stopping.")
	case errors.Is(err, store.ErrNoProblem):
		return failure(http.StatusConflict, string(service.Conflict), "The problem has just been deleted, so this was not stored.")
	case errors.Is(err, store.ErrDamaged):
		slog.Error("a request met damaged data", "error", err)
		return failure(http.StatusInternalServerError, "internal", "Stored data is damaged. The admin can find out more with gavel check.")
	case service.IsDiskError(err):
		slog.Error("the data folder's disk is full or failing", "error", err)
		return failure(http.StatusServiceUnavailable, string(admit.LowDisk), "The server's disk is full or failing, so this was not stored.")
	case errors.Is(err, judge.ErrTransient):
		slog.Error("the machine cannot judge at present", "error", err)
		return failure(http.StatusServiceUnavailable, string(service.Unavailable), "The server cannot judge at present. Its log has the cause.")
	}
	slog.Error("a request failed", "error", err)
	return failure(http.StatusInternalServerError, "internal", "The server failed. Its log has the cause.")
}

// refusalKey is all that a refusal's Failure says.
type refusalKey struct {
	reason     admit.Reason
	rule       string
	retryAfter int
}

var refusals memo.Memo[refusalKey, *Failure]

// explainRefusal words and encodes each refusal once, since under overload they come by the thousand.
func explainRefusal(r *admit.Refusal) *Failure {
	const limit = 1024
	f, _ := refusals.Get(refusalKey{r.Reason, r.Rule, r.RetrySeconds()}, limit, func() (*Failure, error) {
		f := failure(r.Status(), string(r.Reason), r.Error())
		f.Rule, f.Retry, f.RetryAfter = r.Rule, true, r.RetrySeconds()
		f.document = f.Document()
		return f, nil
	})
	return f
}

func failure(status int, reason, detail string) *Failure {
	f := &Failure{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail, Reason: reason}
	if status == http.StatusServiceUnavailable || status == http.StatusRequestTimeout {
		f.Retry, f.RetryAfter = true, 2
	}
	return f
}
