package problem

import (
	"archive/zip"
	"bytes"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/flate"
)

// BenchmarkReadZip unpacks 1 GiB of tests, and 40,000 tiny files, beside unzip on the same archive.
func BenchmarkReadZip(b *testing.B) {
	b.Run("large", func(b *testing.B) { readBesideUnzip(b, bigArchive(b, 64, 8*mib)) })
	b.Run("tiny", func(b *testing.B) { readBesideUnzip(b, bigArchive(b, 20_000, 30)) })
}

func readBesideUnzip(b *testing.B, archive string) {
	target := b.TempDir()
	start := time.Now()
	must(b, exec.CommandContext(b.Context(), "unzip", "-q", archive, "-d", target).Run())
	baseline := time.Since(start)
	syscall.Sync() // Removing them instead would slow ext4, which avoids inodes that were just freed.

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start = time.Now()
	for _, err := range Read(archive, b.TempDir()) {
		must(b, err)
	}
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(elapsed.Seconds(), "gavel-s")
	b.ReportMetric(baseline.Seconds(), "unzip-s")
	b.ReportMetric(elapsed.Seconds()/baseline.Seconds(), "x-unzip")
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/mib, "allocated-MiB")
}

// bigArchive holds tests of random numbers, compressed once and stored many times.
func bigArchive(b *testing.B, tests, size int) string {
	b.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	var data []byte
	for len(data) < size {
		data = append(strconv.AppendInt(data, random.Int64N(1e9), 10), '\n')
	}
	var packed bytes.Buffer
	deflater, err := flate.NewWriter(&packed, flate.DefaultCompression)
	must(b, err)
	_, err = deflater.Write(data)
	must(b, err)
	must(b, deflater.Close())

	f, err := os.Create(filepath.Join(b.TempDir(), "big.zip"))
	must(b, err)
	w := zip.NewWriter(f)
	for i := range 2 * tests {
		entry, err := w.CreateRaw(&zip.FileHeader{
			Name: fmt.Sprint(i/2, []string{".in", ".out"}[i%2]), Method: zip.Deflate, CRC32: crc32.ChecksumIEEE(data),
			CompressedSize64: uint64(packed.Len()), UncompressedSize64: uint64(len(data)),
		})
		must(b, err)
		_, err = entry.Write(packed.Bytes())
		must(b, err)
	}
	must(b, w.Close())
	must(b, f.Close())
	return f.Name()
}
