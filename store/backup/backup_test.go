package backup

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gavel/store/disk"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func check(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

// source is a data folder whose database is any bytes.
type source struct {
	dir, origin string
	database    []byte
	files       []string
	damage      error
}

func newSource(t testing.TB, size int, files ...string) *source {
	s := &source{dir: t.TempDir(), origin: "ours", database: make([]byte, size)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(s.database)
	for _, content := range files {
		s.files = append(s.files, hashOf(content))
		check(t, os.WriteFile(filepath.Join(s.dir, hashOf(content)), []byte(content), 0o600))
	}
	return s
}

func hashOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func (s *source) Origin() string                     { return s.origin }
func (s *source) CheckRecords(context.Context) error { return s.damage }

func (s *source) Snapshot(w io.Writer) ([]string, func(), error) {
	_, err := w.Write(s.database)
	return s.files, func() {}, err
}

func (s *source) IntactFile(hash string) (string, error) {
	_, err := os.Stat(filepath.Join(s.dir, hash)) // it vouches for more than it knows
	return filepath.Join(s.dir, hash), err
}

func (s *source) archive(t testing.TB) []byte {
	var packed bytes.Buffer
	check(t, WriteArchive(t.Context(), s, &packed))
	return packed.Bytes()
}

// matches extracts a backup, and fails the test if that succeeds with anything but the source's content.
func (s *source) matches(t testing.TB, path string) error {
	t.Helper()
	b, err := Open(t.Context(), path)
	if err != nil {
		return err
	}
	defer b.Close()
	dir := t.TempDir()
	if _, err := b.Extract(t.Context(), dir); err != nil {
		return err
	}
	database, err := os.ReadFile(filepath.Join(dir, disk.Database))
	for _, hash := range s.files {
		err = errors.Join(err, disk.Verify(filepath.Join(dir, disk.HashPath(hash)), hash))
	}
	if err != nil || !bytes.Equal(database, s.database) {
		t.Fatalf("%s gave other content: %v", path, err)
	}
	return nil
}

func contentOf(v Vault) map[string]os.FileInfo {
	all := map[string]os.FileInfo{}
	paths, _ := filepath.Glob(v.Dir + "/files/*/*")
	for _, path := range paths {
		all[filepath.Base(path)], _ = os.Stat(path)
	}
	return all
}

func TestAVaultWritesOnlyWhatChanged(t *testing.T) {
	s, v := newSource(t, 3*pieceSize+5, "kept", "dropped", ""), Vault{Dir: t.TempDir()}
	check(t, os.WriteFile(v.Dir+"/notes.txt", nil, 0o600))
	check(t, v.Take(t.Context(), s, Daily, Retention{}, noon))
	first := contentOf(v)
	s.database[pieceSize]++
	s.files = slices.Delete(s.files, 1, 2)
	check(t, v.Take(t.Context(), s, Daily, Retention{}, noon.AddDate(-20, 0, 0))) // the clock has been reset
	check(t, s.matches(t, v.Dir))
	written := 0
	for hash, info := range contentOf(v) {
		if first[hash] == nil || !os.SameFile(first[hash], info) {
			written++
		}
	}
	if _, err := os.Stat(v.Dir + "/notes.txt"); err != nil || written != 1 || len(contentOf(v)) != 6 {
		t.Errorf("%v; wrote %d and holds %d, want 1 and 6", err, written, len(contentOf(v)))
	}
}

func TestAFailedBackupSparesTheOthers(t *testing.T) {
	s, v := newSource(t, 100, "a"), Vault{Dir: t.TempDir()}
	check(t, v.Take(t.Context(), s, Daily, Retention{}, noon))
	altered := newSource(t, 200, "b")
	check(t, os.WriteFile(filepath.Join(altered.dir, hashOf("b")), []byte("c"), 0o600))
	damaged := newSource(t, 200)
	damaged.damage = errors.New("damaged")
	for want, err := range map[string]error{
		"read back": v.Take(t.Context(), altered, Daily, Retention{}, noon),
		"damaged":   v.Take(t.Context(), damaged, Daily, Retention{}, noon),
		"room":      Vault{v.Dir, 1 << 60}.Take(t.Context(), newSource(t, 300), Daily, Retention{}, noon),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if check(t, s.matches(t, v.Dir)); len(contentOf(v)) != 2 {
		t.Errorf("the vault holds %d files", len(contentOf(v)))
	}
}

func TestADailyBackupMendsItsVault(t *testing.T) {
	s, v := newSource(t, 100, "a", "b"), Vault{Dir: t.TempDir()}
	check(t, v.Take(t.Context(), s, Daily, Retention{}, noon))
	check(t, os.WriteFile(filepath.Join(v.Dir, disk.HashPath(hashOf("a"))), []byte("z"), 0o600))
	if lacking, ok := errors.AsType[*Incomplete](s.matches(t, v.Dir)); !ok || len(lacking.Hashes) != 1 {
		t.Fatal("the decay went unseen")
	}
	check(t, os.Remove(filepath.Join(s.dir, hashOf("b")))) // the vault's is now the only copy
	check(t, v.Take(t.Context(), s, Daily, Retention{}, noon))
	check(t, s.matches(t, v.Dir))
}

func TestAFreshInstallDoesNotPushOutAnothersBackups(t *testing.T) {
	old, fresh, v := newSource(t, 100, "a"), newSource(t, 50), Vault{Dir: t.TempDir()}
	fresh.origin = "fresh"
	for _, s := range []*source{old, fresh, fresh} {
		check(t, v.Take(t.Context(), s, Daily, Retention{}, noon))
	}
	list := filepath.Join(v.Dir, Label{1, Daily, noon, "ours"}.FileName())
	if err := old.matches(t, v.Dir); err == nil || !strings.Contains(err.Error(), list) {
		t.Fatalf("got %v, want a choice", err)
	}
	check(t, old.matches(t, list))
}

func TestRetention(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keep := Retention{rapid.IntRange(1, 7).Draw(t, "newest"), rapid.IntRange(0, 4).Draw(t, "weeks"), 7 * 24 * time.Hour}
		var ever, kept []Label
		now := noon
		for n, hours := range rapid.SliceOfN(rapid.IntRange(0, 200), 1, 60).Draw(t, "gaps") {
			now = now.Add(time.Duration(hours) * time.Hour)
			ever, kept = slices.Insert(ever, 0, Label{Number: n, Taken: now}), slices.Insert(kept, 0, Label{Number: n, Taken: now})
			old := keep.expired(kept)
			kept = slices.DeleteFunc(kept, func(l Label) bool { return slices.Contains(old, l) })
		}
		weeks := map[[2]int]bool{}
		for i, label := range ever {
			year, week := label.Taken.ISOWeek()
			endsWeek := !weeks[[2]int{year, week}]
			weeks[[2]int{year, week}] = true
			if want := i < keep.Newest || endsWeek && len(weeks) <= keep.Periods; slices.Contains(kept, label) != want {
				t.Fatalf("backup %d: want it kept: %t", label.Number, want)
			}
		}
	})
}

func TestWhenTheDailyBackupIsDue(t *testing.T) {
	const day = 24 * time.Hour
	for _, c := range []struct {
		age, sinceTry, uptime time.Duration
		inContest, off, due   bool
	}{
		{age: day, sinceTry: day, uptime: time.Hour, due: true},
		{age: day, sinceTry: day, uptime: time.Hour, off: true},
		{age: day - time.Minute, sinceTry: day, uptime: day},
		{age: 90 * day, sinceTry: day, uptime: time.Minute},
		{age: day, sinceTry: time.Minute, uptime: day},
		{age: -day, sinceTry: day, uptime: day, due: true},
		{age: day, sinceTry: day, uptime: day, inContest: true},
		{age: 2 * day, sinceTry: day, uptime: day, inContest: true, due: true},
	} {
		p := Settings{Off: c.off}.plans("data")[0]
		if p.Last, p.tried = noon.Add(-c.age), noon.Add(-c.sinceTry); p.due(noon, c.uptime, c.inContest) != c.due {
			t.Errorf("%+v", c)
		}
	}
}

func TestADamagedArchiveIsRefusedOrRight(t *testing.T) {
	s := newSource(t, 300, "a file")
	sound, path := s.archive(t), filepath.Join(t.TempDir(), "backup")
	for place := 0; place < len(sound); place += 7 {
		flipped := bytes.Clone(sound)
		flipped[place] ^= 4
		for _, content := range [][]byte{flipped, sound[:place]} {
			check(t, os.WriteFile(path, content, 0o600))
			_ = s.matches(t, path)
		}
	}
	check(t, os.WriteFile(path, sound, 0o600))
	check(t, s.matches(t, path))
}

func FuzzArchive(f *testing.F) {
	f.Add(newSource(f, 300, "a file").archive(f))
	f.Fuzz(func(t *testing.T, content []byte) {
		path := filepath.Join(t.TempDir(), "backup")
		check(t, os.WriteFile(path, content, 0o600))
		if b, err := Open(t.Context(), path); err == nil {
			defer b.Close()
			if summary, err := b.Verify(t.Context()); err == nil && summary.Files != len(b.content.Files) {
				t.Errorf("it passed with %d of %d files", summary.Files, len(b.content.Files))
			}
		}
	})
}
