package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"runtime"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/argon2"

	"gavel/web/servertest"
	"gavel/web/sheet"
)

// bareHashRate is how many passwords all cores hash in a second, with the server's parameters.
func bareHashRate() float64 {
	const each = 40
	var cores sync.WaitGroup
	started := time.Now()
	for range runtime.GOMAXPROCS(0) {
		cores.Go(func() {
			for range each {
				argon2.IDKey([]byte("password"), []byte("some salt"), 2, 19<<10, 1, 32)
			}
		})
	}
	cores.Wait()
	return float64(each*runtime.GOMAXPROCS(0)) / time.Since(started).Seconds()
}

// BenchmarkRoster previews and imports a workbook of 2,000 pupils, while someone signs in twice a second.
func BenchmarkRoster(b *testing.B) {
	const pupils = 2000
	s := servertest.Start(b, servertest.Options{SkipExamples: true})
	s.WaitReady()
	rows := [][]any{{"学号", "姓名", "班级"}}
	for i := range pupils {
		rows = append(rows, []any{fmt.Sprintf("%07d", i), fmt.Sprint("学生", i), fmt.Sprint(i/45, "班")})
	}
	var workbook bytes.Buffer
	check(b, sheet.Write(&workbook, sheet.XLSX, rows))
	bare := bareHashRate()

	started := time.Now()
	equal(b, "previewed", len(sendRoster(s.Admin, "?dry_run=true", workbook.String()).Users), pupils)
	preview := time.Since(started)

	started = time.Now()
	result, slowest := sendRoster(s.Admin, "?background=true", workbook.String()), time.Duration(0)
	for result.Status != "done" {
		time.Sleep(500 * time.Millisecond)
		asked := time.Now()
		signIn(s, "admin", servertest.AdminPassword, "").Want(http.StatusSeeOther)
		slowest = max(slowest, time.Since(asked))
		s.Admin.Get("/api/v1/rosters/" + result.ID).Want(http.StatusOK).Decode(&result)
	}
	rate := pupils / time.Since(started).Seconds()

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(preview.Milliseconds()), "preview-ms")
	b.ReportMetric(rate, "pupils/s")
	b.ReportMetric(bare, "bare-hashes/s")
	b.ReportMetric(rate/bare, "x-bare")
	b.ReportMetric(float64(slowest.Milliseconds()), "slowest-sign-in-ms")
}
