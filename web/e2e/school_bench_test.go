package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"gavel/web/servertest"
)

// enters does what a browser does from the sign-in form to the first page, and never retries.
func enters(b *testing.B, s *servertest.Server, name string) bool {
	var cookies []string
	step := func(method, path, body string, want int) bool {
		reply, err := s.Anonymous().Try(method, path, []byte(body), "Content-Type", "application/x-www-form-urlencoded", "Cookie", strings.Join(cookies, "; "))
		cookies = append(cookiesOf(reply), cookies...)
		if err != nil || reply.Status != want {
			b.Logf("%s %s: %d %v", method, path, reply.Status, err)
			return false
		}
		return true
	}
	return step(http.MethodGet, "/sign-in", "", http.StatusOK) &&
		step(post, "/sign-in", url.Values{"name": {name}, "password": {"secret"}}.Encode(), http.StatusSeeOther) &&
		step(http.MethodGet, "/", "", http.StatusOK)
}

// BenchmarkSchoolSignsIn has 300 pupils sign in within 5 s from one address, under default settings. The target is
// all in within 20 s, with no error page. The baseline is the creation of their accounts, which hashes as much.
func BenchmarkSchoolSignsIn(b *testing.B) {
	const pupils, within = 300, 5 * time.Second
	s := startWarm(b, servertest.Options{})
	hashing := timed(func() {
		var creating errgroup.Group
		creating.SetLimit(runtime.NumCPU())
		for i := range pupils {
			creating.Go(func() error {
				_, err := s.Admin.Try(post, "/api/v1/users", object{"name": fmt.Sprint("pupil", i), "password": "secret"})
				return err
			})
		}
		check(b, creating.Wait())
	})
	s.Admin.Get("/api/v1/users?role=student").Want(http.StatusOK, fmt.Sprint(`"total":`, pupils))
	var refused atomic.Int64
	allIn := timed(func() {
		var room sync.WaitGroup
		for i := range pupils {
			room.Go(func() {
				if time.Sleep(within * time.Duration(i) / pupils); !enters(b, s, fmt.Sprint("pupil", i)) {
					refused.Add(1)
				}
			})
		}
		room.Wait()
	})
	report(b, map[string]float64{"all-in-ms": allIn, "error-pages": float64(refused.Load()), "hashing-ms": hashing, "all-in/hashing": allIn / hashing})
}
