package remote

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"gavel/judge/problem"
)

// shelf is home's files, each of 200 KiB: five fit in a cache of 1 MiB.
type shelf struct {
	files   []problem.File
	content map[string][]byte
	fetches atomic.Int64
}

func newShelf(count int) *shelf {
	s := &shelf{content: map[string][]byte{}}
	for i := range count {
		data := bytes.Repeat([]byte{byte(i)}, 200<<10)
		hash := fmt.Sprintf("%x", sha256.Sum256(data))
		s.files, s.content[hash] = append(s.files, problem.File{Name: "in", Size: int64(len(data)), Hash: hash}), data
	}
	return s
}

func (s *shelf) fetch(_ context.Context, hash string) (io.ReadCloser, error) {
	s.fetches.Add(1)
	return io.NopCloser(bytes.NewReader(s.content[hash])), nil
}

func (s *shelf) problem(files ...int) *problem.Problem {
	p := &problem.Problem{}
	for _, i := range files {
		p.Attachments = append(p.Attachments, s.files[i])
	}
	return p
}

func TestTheCacheKeepsItsLimitAndWhatIsInUse(t *testing.T) {
	s := newShelf(9)
	rapid.Check(t, func(r *rapid.T) {
		dir := t.TempDir()
		cache := must(OpenCache(dir, Settings{TestDataMiB: 1}))
		var inUse *problem.Problem
		release := func() {}
		for _, files := range rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 8), 0, 7), 1, 3).Draw(r, "problems") {
			p, needed := s.problem(files...), map[string]bool{}
			done, err := cache.provide(t.Context(), p, s.fetch)
			for _, each := range []*problem.Problem{inUse, p} {
				for i := 0; each != nil && i < len(each.Attachments); i++ {
					f := each.Attachments[i]
					if needed[f.Hash] = true; (err == nil || each == inUse) && !bytes.Equal(must(os.ReadFile(f.Path)), s.content[f.Hash]) {
						r.Fatalf("%s is wrong", f.Path)
					}
				}
			}
			if stored := len(must(os.ReadDir(dir))); stored > 5 || (err == nil) != (len(needed) <= 5) {
				r.Fatalf("%d files are needed and %d stored, with the error %v", len(needed), stored, err)
			}
			if err != nil {
				done()
				continue
			}
			release()
			inUse, release = p, done
		}
	})
}

func TestTheCacheBelievesOnlyHashes(t *testing.T) {
	s, dir := newShelf(2), t.TempDir()
	provide := func(cache *Cache, p *problem.Problem) error {
		release, err := cache.provide(t.Context(), p, s.fetch)
		release()
		return err
	}
	cache := must(OpenCache(dir, Settings{}))
	for range 2 {
		equal(t, "the error", provide(cache, s.problem(0, 1)), nil)
	}
	equal(t, "fetches", s.fetches.Load(), 2)

	damaged := filepath.Join(dir, s.files[0].Hash)
	equal(t, "the error", os.WriteFile(damaged, s.content[s.files[1].Hash], 0o600), nil)
	equal(t, "the error", provide(must(OpenCache(dir, Settings{})), s.problem(0, 1)), nil)
	equal(t, "fetches after a restart with one file damaged", s.fetches.Load(), 3)

	s.content[s.files[0].Hash][7]++
	cache = must(OpenCache(t.TempDir(), Settings{}))
	for range 2 {
		if err := provide(cache, s.problem(0)); err == nil || !strings.Contains(err.Error(), "does not match") {
			t.Errorf("a changed file gave %v", err)
		}
	}
	s.files[1].Hash = "../outside"
	equal(t, "a path is taken for a hash", provide(cache, s.problem(1)) == nil, false)
}
