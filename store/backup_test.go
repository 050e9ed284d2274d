package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/collect"
	"gavel/judge/contest"
	"gavel/judge/problem"
	"gavel/judge/verdict"
	"gavel/store/backup"
	"gavel/store/disk"
)

// dump is every key, value and sequence of a database.
func dump(t fataler, s *Store) map[string]string {
	all := map[string]string{}
	check(t, s.view(func(tx *bolt.Tx) error {
		return tx.ForEach(func(name []byte, b *bolt.Bucket) error {
			all[string(name)] = fmt.Sprint(b.Sequence())
			return b.ForEach(func(key, value []byte) error {
				all[string(name)+"/"+string(key)] = string(value)
				return nil
			})
		})
	}))
	return all
}

func mustBeSound(t *testing.T, s *Store) Findings {
	t.Helper()
	found, err := s.Check(t.Context())
	if err != nil || len(found.Faults) > 0 {
		t.Fatalf("%v: %q", err, found.Faults)
	}
	return found
}

func samplePath(format uint64) string { return fmt.Sprint("testdata/format-", format) }

// openSample opens a copy of a sample folder.
func openSample(t *testing.T, format uint64) *folder {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(samplePath(format))))
	return openIn(t, dir)
}

func restored(t *testing.T, path string) *folder {
	t.Helper()
	from, err := backup.Open(t.Context(), path)
	check(t, err)
	defer from.Close()
	dir := t.TempDir()
	_, err = Restore(t.Context(), dir, from, RestoreOptions{})
	check(t, err)
	return openIn(t, dir)
}

func strictly[T any](data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(new(T))
}

// TestNoStoredFieldIsForgotten fails if a field is renamed or dropped without a migration, or a new format has no sample.
func TestNoStoredFieldIsForgotten(t *testing.T) {
	kinds := map[string]func([]byte) error{
		"users": strictly[User], "credentials": strictly[Credential], "problems": strictly[Problem], "versions": strictly[problem.Problem],
		"submissions": strictly[Submission], "sources": strictly[sourceRecord], "results": strictly[verdict.Result], "queue": strictly[Entry],
		"jobs": strictly[Job], "courses": strictly[Course], "assignments": strictly[Assignment], "comments": strictly[[]Comment],
		"audit": strictly[AuditEntry], "collections": strictly[Collection], "collected": strictly[collect.Contestant],
		"comparisons": strictly[Comparison], "pairs": strictly[[]SimilarPair], "contests": strictly[Contest],
		"papers/c": strictly[Clarification], "papers/p": strictly[Print], "papers/b": strictly[Delivery], "papers/r": strictly[Rejudge],
		"papers/s": strictly[Ruling], "papers/v": strictly[VirtualRun], "papers/f": strictly[[]contest.Attempt],
	}
	for format := range currentFormat() {
		s := openSample(t, format+1)
		mustBeSound(t, s.Store)
		records := dump(t, s.Store)
		for kind, decode := range kinds {
			if !strings.Contains(kind, "/") {
				kind += "/"
			}
			seen := 0
			for key, value := range records {
				if strings.HasPrefix(key, kind) {
					if seen++; decode([]byte(value[:len(value)-sealSize])) != nil {
						t.Errorf("format %d, %q: %v", format+1, key, decode([]byte(value[:len(value)-sealSize])))
					}
				}
			}
			if seen == 0 {
				t.Errorf("the sample of format %d has no %s", format+1, kind)
			}
		}
	}
}

func TestAMigrationTakesABackupFirst(t *testing.T) {
	s := openSample(t, currentFormat())
	before, known := dump(t, s.Store), migrations
	check(t, s.Close())
	defer func() { migrations = known }()
	rename := func(tx *bolt.Tx) error { return put(tx.Bucket(usersBucket), key(1), User{ID: 1, Name: "migrated"}) }
	refused := func(want string) {
		t.Helper()
		if _, err := Open(s.dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %s", err, want)
		}
	}
	vault := backup.DefaultFolder(s.dir)

	migrations = append(slices.Clip(known), rename)
	check(t, os.WriteFile(vault, nil, 0o600))
	refused("the backup before its upgrade")
	check(t, os.Remove(vault))
	migrations = append(migrations, func(*bolt.Tx) error { return errors.New("a bug") })
	refused("a bug")

	migrations = migrations[:len(migrations)-1]
	var err error
	s.Store, err = Open(s.dir)
	check(t, err)
	s.reopen()
	taken, err := backup.Vault{Dir: vault}.Labels()
	if err != nil || len(taken) != 2 || s.User(1).Name != "migrated" {
		t.Fatalf("%v, with the backups %v and the user %+v", err, taken, s.User(1))
	}
	migrations = known
	if !maps.Equal(dump(t, restored(t, vault).Store), before) {
		t.Error("the backup is not the data as it was")
	}
}

func TestACopyAtAnotherPathIsAnotherJudge(t *testing.T) {
	if first, second := openSample(t, 1), openSample(t, 1); first.Origin() == second.Origin() {
		t.Errorf("both copies have the origin %s", first.Origin())
	}
}

func TestABackupIsOfOneInstant(t *testing.T) {
	s := open(t).withProblems("a")
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stop()
	keep := func(write func(n int) error) {
		writers.Go(func() {
			for n := 0; ctx.Err() == nil && n < 200; n++ {
				if err := write(n); err != nil {
					t.Error(err)
				}
			}
		})
	}
	keep(func(n int) error {
		large := Source{Files: []SourceFile{{Data: fmt.Append(make([]byte, maxInlineSource), n)}}}
		return s.AddSubmission(&Submission{Problem: "a"}, large, &Entry{}, nil)
	})
	keep(func(n int) error {
		p, scratch := s.staged(fmt.Sprint("version ", n))
		defer scratch.Remove()
		_, err := s.AddVersion("a", "", 0, p, noon)
		if err == nil {
			_, err = s.Reclaim(false)
		}
		return err
	})
	for range 4 {
		check(t, s.AddSubmission(&Submission{Problem: "a"}, Source{}, &Entry{}, nil))
		path := filepath.Join(t.TempDir(), "backup")
		_, err := backup.SaveArchive(ctx, path, func(w io.Writer) error { return backup.WriteArchive(ctx, s, w) })
		check(t, err)
		if mustBeSound(t, restored(t, path).Store).Submissions == 0 {
			t.Error("it is empty")
		}
	}
}

func TestReclaimUnlistsAFileBeforeRemovingIt(t *testing.T) {
	s := open(t)
	for _, content := range []string{"old", "new"} {
		p, scratch := s.staged(content)
		_, err := s.AddVersion("a", "", 0, p, noon)
		check(t, err)
		scratch.Remove()
	}
	atCommit := 0
	s.OnCommit(func(time.Duration) { atCommit = len(s.pathsOnDisk()) })
	if freed, err := s.Reclaim(false); err != nil || freed.Files != 1 || atCommit != 2 || len(s.pathsOnDisk()) != 1 {
		t.Errorf("%v: freed %+v, with %d files there at the commit", err, freed, atCommit)
	}
}

func TestCompactingKeepsEveryRecord(t *testing.T) {
	s := openSample(t, currentFormat())
	bulk := &Collection{}
	check(t, s.AddCollection(bulk, slices.Repeat([]collect.Contestant{{Name: strings.Repeat("x", 10000)}}, 300)))
	check(t, s.RemoveCollection(bulk.ID))
	before := dump(t, s.Store)
	check(t, s.Close())
	saved, err := Compact(s.dir)
	check(t, err)
	s.Store, err = Open(s.dir)
	check(t, err)
	if mustBeSound(t, s.Store); saved < 3e6 || !maps.Equal(dump(t, s.Store), before) {
		t.Errorf("saved %d bytes, or changed a record", saved)
	}
}

func TestCheckFindsBrokenReferences(t *testing.T) {
	for bucket, want := range map[string]string{
		"sources": "its source", "results": "its result", "queue": "in the queue", "tries": "gradebook", "index": "in the index",
		"submissions": "last id", "versions": "lacks its version", "files": "list of files",
	} {
		s := openSample(t, currentFormat())
		check(t, s.update(func(tx *bolt.Tx) error {
			cursor := tx.Bucket([]byte(bucket)).Cursor()
			last, _ := cursor.Last()
			return remove(cursor.Bucket(), last)
		}))
		if found, err := s.Check(t.Context()); err != nil || !strings.Contains(strings.Join(found.Faults, "\n"), want) {
			t.Errorf("without one of the %s: %v, %q", bucket, err, found.Faults)
		}
	}
}

var flips = flag.Int("flips", 200, "how many damaged databases TestDamageIsNeverSilent tries")

// Whichever bit of a page changes, either the damage is reported or the records are as they were.
func TestDamageIsNeverSilent(t *testing.T) {
	s := openSample(t, currentFormat())
	isRecord := func(key, _ string) bool {
		return !slices.ContainsFunc([]string{"keys", "quotas", "index"}, func(b string) bool { return strings.HasPrefix(key, b) })
	}
	records := func(s *Store) map[string]string {
		all := dump(t, s)
		maps.DeleteFunc(all, func(key, value string) bool { return !isRecord(key, value) || !strings.Contains(key, "/") })
		return all
	}
	before := records(s.Store)
	check(t, s.Close())
	path := filepath.Join(s.dir, disk.Database)
	sound, err := os.ReadFile(path)
	check(t, err)
	random, page := rand.New(rand.NewPCG(1, 2)), os.Getpagesize()
	// bbolt copies small buckets to the heap. A wild pointer into such a copy ends the process if the
	// collector happens to see it. That is not silent, but would end the test too.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for round := range *flips {
		if round%200 == 199 {
			runtime.GC()
		}
		place := 2*page + random.IntN(len(sound)-2*page)
		if round%2 == 0 {
			place += random.IntN(64) - place%page // where a page says what it holds
		}
		damaged := bytes.Clone(sound)
		damaged[place] ^= 1 << random.IntN(8)
		check(t, errors.Join(os.Remove(path), os.WriteFile(path, damaged, 0o600)))
		opened, err := Open(s.dir)
		if errors.Is(err, ErrDamaged) {
			continue
		}
		check(t, err)
		found, err := opened.Check(t.Context())
		if check(t, err); len(found.Faults) == 0 {
			if !maps.Equal(records(opened), before) {
				t.Errorf("with byte %d changed, so are the records, and the check passed", place)
			}
		}
		check(t, opened.Close())
	}
	check(t, errors.Join(os.Remove(path), os.WriteFile(path, sound, 0o600)))
	s.Store, err = Open(s.dir)
	check(t, err)
}
