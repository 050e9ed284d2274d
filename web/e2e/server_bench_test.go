package e2e

import (
	"archive/zip"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"gavel/web/servertest"
)

// megabytes reads a field that is stated in kB from one of a process's files.
func megabytes(b *testing.B, pid, file, field string) (size float64) {
	b.Helper()
	text, err := os.ReadFile(filepath.Join("/proc", pid, file))
	check(b, err)
	_, rest, _ := strings.Cut(string(text), "\n"+field+":")
	_, err = fmt.Sscan(rest, &size)
	check(b, err)
	return size * 1024 / 1e6
}

// familyPSS is the proportional set size of a process and all its descendants.
func familyPSS(b *testing.B, pid string) float64 {
	b.Helper()
	total := megabytes(b, pid, "smaps_rollup", "Pss")
	statuses, err := filepath.Glob("/proc/[0-9]*/status")
	check(b, err)
	for _, path := range statuses {
		if status, _ := os.ReadFile(path); strings.Contains(string(status), "\nPPid:\t"+pid+"\n") {
			total += familyPSS(b, filepath.Base(filepath.Dir(path)))
		}
	}
	return total
}

// BenchmarkIdleServer measures the time from start to an answer, and the memory at
// rest after some work. The targets are 300 ms and 60 MB.
func BenchmarkIdleServer(b *testing.B) {
	s := servertest.New(b, servertest.Options{})
	servertest.Binary(b)
	first := timed(s.Start)
	s.WaitReady()
	admin := s.WithPassword("admin", servertest.AdminPassword)
	for _, id := range []uint64{admin.Submit("sum", "python", sleeper), admin.Submit("sum", "python", sleeper)} {
		admin.Wait(id)
	}
	admin.Get("/problems/sum").Want(http.StatusOK)
	time.Sleep(2 * time.Second)
	pss := familyPSS(b, strconv.Itoa(s.PID()))
	s.Stop()
	report(b, map[string]float64{"first-start-ms": first, "restart-ms": timed(s.Start), "idle-PSS-MB": pss})
}

// writeLargePackage zips 1 GB of random numbers as 50 tests.
func writeLargePackage(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 2))
	var numbers []byte
	for len(numbers) < 20e6 {
		numbers = append(strconv.AppendInt(numbers, random.Int64N(1e9), 10), " \n"[random.IntN(2)])
	}
	archive := zip.NewWriter(file)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.HuffmanOnly) })
	for i := range 50 {
		// Each starts elsewhere, so that no two are stored as one.
		for extension, content := range map[string][]byte{"in": numbers[i*10:], "out": numbers[:i+1]} {
			entry, createErr := archive.Create(fmt.Sprintf("large/%d.%s", i+1, extension))
			if createErr == nil {
				_, createErr = entry.Write(content)
			}
			err = errors.Join(err, createErr)
		}
	}
	return errors.Join(err, archive.Close(), file.Close())
}

// BenchmarkImport sets the upload of a 1 GB package, until it is durable, beside
// unzip. The targets are 1.5 times its time, and 100 MB of memory.
func BenchmarkImport(b *testing.B) {
	dir := b.TempDir()
	archive := filepath.Join(dir, "large.zip")
	check(b, writeLargePackage(archive))
	s := startWarm(b, servertest.Options{})
	syscall.Sync()
	file, err := os.Open(archive)
	check(b, err)
	imported := timed(func() { s.Admin.Do(post, problems, file).Want(http.StatusCreated, `"skipped":[]`) })
	peak := megabytes(b, strconv.Itoa(s.PID()), "status", "VmHWM")
	unzipped := timed(func() { check(b, exec.Command("unzip", "-q", archive, "-d", dir).Run()) })
	report(b, map[string]float64{"import-ms": imported, "unzip-ms": unzipped, "import/unzip": imported / unzipped, "peak-RSS-MB": peak})
}
