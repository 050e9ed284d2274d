package web

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gofiber/fiber/v2"

	"gavel/admit"
	"gavel/judge"
	"gavel/store"
	"gavel/web/app"
	"gavel/web/route"
	"gavel/web/service"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// TestAFaultyHandlerHoldsNoPermit needs handlers that no real route has.
func TestAFaultyHandlerHoldsNoPermit(t *testing.T) {
	j, st := must(judge.Open(judge.Settings{Slots: 1})), must(store.Open(t.TempDir()))
	svc := must(app.New(st, j, admit.Settings{}, service.Cluster{}))
	defer func() { must(0, errors.Join(svc.Close(), st.Close(), j.Close())) }()
	writes := func(text string) func(*route.Request) error {
		return func(r *route.Request) error {
			r.Writer = func(w io.Writer) error {
				_, _ = io.Copy(w, strings.NewReader(text))
				return errors.New("secret cause")
			}
			return nil
		}
	}
	d, router := &door{running: t.Context(), service: svc.Service}, fiber.New()
	get := func(path string, handle func(*route.Request) error) (string, error) {
		router.Get(path, d.handler(route.Route{Path: path, Operation: service.OpRead, Public: true, Handle: handle}))
		response, err := router.Test(httptest.NewRequest(http.MethodGet, path, nil), -1)
		if err != nil {
			return "", err
		}
		body, err := io.ReadAll(response.Body)
		return string(body), errors.Join(err, response.Body.Close())
	}
	for path, handle := range map[string]func(*route.Request) error{
		"/api/panic": func(*route.Request) error { panic("secret cause") },
		"/api/early": writes(""),
	} {
		if body, err := get(path, handle); !strings.Contains(body, `"status":500`) || strings.Contains(body, "secret") {
			t.Errorf("%s: got %s, %v", path, body, err)
		}
	}
	if body, err := get("/api/late", writes("half")); err == nil {
		t.Errorf("a download that failed ended well, with %q", body)
	}
	for _, resource := range must(svc.Admission(service.Local())).Resources {
		if resource.Used != 0 {
			t.Errorf("%d permits of %s are still held", resource.Used, resource.Name)
		}
	}
}
