package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"
	bolt "go.etcd.io/bbolt"
)

// baselineVariable makes the test binary the baseline server, in a process of its own as gavel is.
const baselineVariable = "GAVEL_TEST_BASELINE"

func TestMain(m *testing.M) {
	if dir := os.Getenv(baselineVariable); dir != "" {
		panic(serveBaseline(dir))
	}
	m.Run()
}

// serveBaseline has an empty handler, and one that makes a bbolt Update of its body.
func serveBaseline(dir string) error {
	db, err := bolt.Open(filepath.Join(dir, "baseline.db"), 0o600, nil)
	if err != nil {
		return err
	}
	app := fiber.New(fiber.Config{DisableStartupMessage: true})
	app.Post("/empty", func(*fiber.Ctx) error { return nil })
	app.Post("/update", func(c *fiber.Ctx) error {
		return db.Update(func(tx *bolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists([]byte("submissions"))
			if err != nil {
				return err
			}
			id, err := bucket.NextSequence()
			return errors.Join(err, bucket.Put(fmt.Appendf(nil, "%08d", id), c.Body()))
		})
	})
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println("http://" + l.Addr().String())
	return app.Listener(l)
}

func startBaseline(b *testing.B) (url string) {
	b.Helper()
	command := exec.CommandContext(b.Context(), os.Args[0])
	command.Env = append(os.Environ(), baselineVariable+"="+b.TempDir())
	output, err := command.StdoutPipe()
	check(b, errors.Join(err, command.Start()))
	b.Cleanup(func() { _ = command.Wait() })
	_, err = fmt.Fscanln(output, &url)
	check(b, err)
	return url
}

// rawPost is a whole POST request.
func rawPost(path, authorization, key, body string) []byte {
	if key != "" {
		key = "Idempotency-Key: " + key + "\r\n"
	}
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: gavel\r\nAuthorization: %s\r\n%sContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		path, authorization, key, len(body), body)
}

// flood makes count requests over 128 connections, each of which must get that status.
func flood(b *testing.B, url string, count, status int, request func(n int) []byte) (perSecond float64, p99 time.Duration) {
	b.Helper()
	latencies := make([]time.Duration, count)
	var next atomic.Int64
	send := func(conn io.ReadWriter) error {
		reader := bufio.NewReader(conn)
		var response fasthttp.Response
		for n := int(next.Add(1)) - 1; n < count; n = int(next.Add(1)) - 1 {
			sent := time.Now()
			if _, err := conn.Write(request(n)); err != nil {
				return err
			}
			if err := response.Read(reader); err != nil || response.StatusCode() != status {
				return errors.Join(err, fmt.Errorf("got %d %s", response.StatusCode(), response.Body()))
			}
			latencies[n] = time.Since(sent)
		}
		return nil
	}
	failures := make([]error, 128)
	var senders sync.WaitGroup
	started := time.Now()
	for i := range failures {
		conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
		check(b, err)
		senders.Go(func() { failures[i] = errors.Join(send(conn), conn.Close()) })
	}
	senders.Wait()
	perSecond = float64(count) / time.Since(started).Seconds()
	for _, err := range failures {
		check(b, err)
	}
	slices.Sort(latencies)
	return perSecond, latencies[count*99/100]
}

func report(b *testing.B, metrics map[string]float64) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	for unit, value := range metrics {
		b.ReportMetric(value, unit)
	}
}

func timed(work func()) (milliseconds float64) {
	started := time.Now()
	work()
	return time.Since(started).Seconds() * 1000
}

func median(samples []float64) float64 {
	slices.Sort(samples)
	return samples[len(samples)/2]
}
