package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"gavel/web/servertest"
)

// rawly sends text over a connection of its own, and reads nothing.
func rawly(tb testing.TB, s *servertest.Server, text string) net.Conn {
	tb.Helper()
	conn, err := new(net.Dialer).DialContext(tb.Context(), "tcp", s.Address)
	check(tb, err)
	tb.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, text)
	check(tb, err)
	return conn
}

func rawGet(c *servertest.Client, path string) string {
	return fmt.Sprintf("GET %s HTTP/1.1\r\nHost: gavel\r\nAuthorization: %s\r\n\r\n", path, c.Authorization)
}

// untilClosed returns all that the server sends.
func untilClosed(t *testing.T, conn net.Conn) string {
	t.Helper()
	check(t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
	text, err := io.ReadAll(conn)
	if os.IsTimeout(err) {
		t.Fatalf("the connection stays open after %.200q", text)
	}
	return string(text)
}

func TestSlowStalledAndOversizedRequestsAreCutOffWhileOthersAreServed(t *testing.T) {
	s, ada := start(t, unlimited+"admit.limits.requests = 64\n")
	bob := s.NewUser("bob", "student")
	// Together these are many times the server's permits.
	var stalled []net.Conn
	for range 100 {
		stalled = append(stalled, rawly(t, s, ""), rawly(t, s, "GET / HTTP/1.1\r\nHost: ga"), begin(t, s, bob, submissions, 1000, "{"))
	}
	inBody := begin(t, s, bob, submissions, 500<<10, "{")
	dripping := []net.Conn{rawly(t, s, "GET / HTTP/1.1\r\nX-Slow: "), begin(t, s, bob, submissions, 500<<10, "{")}
	for _, conn := range dripping {
		go func() {
			for err := error(nil); err == nil; time.Sleep(100 * time.Millisecond) {
				_, err = io.WriteString(conn, "a")
			}
		}()
	}
	equal(t, "a huge header", statusOn(t, rawly(t, s, "GET / HTTP/1.1\r\nX-Long: "+strings.Repeat("a", 9<<10))), http.StatusRequestHeaderFieldsTooLarge)
	equal(t, "a huge body", statusOn(t, begin(t, s, bob, submissions, 1<<40, "{")), http.StatusRequestEntityTooLarge)
	equal(t, "verdict", ada.Wait(ada.Submit("sum", "python", adder)).Verdict, "AC")

	equal(t, "a stalled body", statusOn(t, inBody), http.StatusRequestTimeout)
	for _, conn := range append(stalled, dripping...) {
		untilClosed(t, conn)
	}
	equal(t, "stored submissions", len(listed(s.Admin, "")), 1)
}

func TestOneAccountsStalledUploadsLeaveRoomForOthers(t *testing.T) {
	s, ada := start(t, unlimited+"admit.limits = {requests = 64, uploads_mb = 64}\n")
	bob := s.NewUser("bob", "student")
	for i := range 100 {
		begin(t, s, bob, "/api/v1/runs", 100<<10+i%2<<21, "{")
	}
	time.Sleep(time.Second) // for them to take what they can
	ada.Get(problems).Want(http.StatusOK)
	ada.Do(post, "/api/v1/runs", object{"language": "python", "source": adder, "input": "1 2" + strings.Repeat(" ", 1<<20)}).Want(http.StatusOK)
}
