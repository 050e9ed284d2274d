package servertest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Binary returns the path of gavel, built from the checkout under test.
func Binary(tb testing.TB) string {
	tb.Helper()
	path, err := build()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// CopyOfBinary returns a gavel that no later build replaces. Any padding makes it another build.
func CopyOfBinary(tb testing.TB, padding ...byte) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "gavel")
	program, err := os.ReadFile(Binary(tb))
	if err == nil {
		syscall.ForkLock.RLock() // a child that inherited the open file would make it "busy"
		err = os.WriteFile(path, append(program, padding...), 0o755)
		syscall.ForkLock.RUnlock()
	}
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// build keeps one binary for each checkout, so that test packages share one linking.
var build = sync.OnceValues(func() (_ string, err error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(module)))
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "gavel-test", fmt.Sprintf("%.8x", sha256.Sum256([]byte(root+raceFlag))))
	if err := errors.Join(os.MkdirAll(dir, 0o755), dependOn(root)); err != nil {
		return "", err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	binary := filepath.Join(dir, "gavel")
	command := exec.Command("go", "build", "-buildvcs=false", raceFlag, "-o", binary, ".")
	command.Dir, command.Env = root, append(os.Environ(), cgo)
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build gavel: %w\n%s", err, output)
	}
	return binary, nil
})

// dependOn lists the checkout's folders. go test notes that, and so reuses no
// result from before a change that only the binary holds.
func dependOn(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && (entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
}
