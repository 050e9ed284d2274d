package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/problem"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

type fataler interface {
	Helper()
	Fatal(...any)
}

func check(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder is a store that can be reopened, and is checked for consistency at the end.
type folder struct {
	*Store
	t testing.TB
}

func open(t testing.TB) *folder {
	t.Helper()
	return openIn(t, t.TempDir())
}

func openIn(t testing.TB, dir string) *folder {
	t.Helper()
	s, err := Open(dir)
	check(t, err)
	f := &folder{s, t}
	t.Cleanup(func() {
		check(t, f.db.View(func(tx *bolt.Tx) (err error) {
			for fault := range tx.Check() {
				err = errors.Join(err, fault)
			}
			return err
		}))
		check(t, errors.Join(f.CheckRecords(context.Background()), f.Close()))
	})
	return f
}

func (f *folder) reopen() {
	f.t.Helper()
	check(f.t, f.Close())
	s, err := Open(f.dir)
	check(f.t, err)
	f.Store = s
}

// withProblems adds empty problems to submit to.
func (f *folder) withProblems(ids ...string) *folder {
	f.t.Helper()
	for _, id := range ids {
		_, err := f.AddVersion(id, "", 0, new(problem.Problem), noon)
		check(f.t, err)
	}
	return f
}

// filesOnDisk counts what lies beside the database.
func (f *folder) filesOnDisk() (count int) {
	f.t.Helper()
	f.placing.Lock() // waits for the clearing of leftovers
	defer f.placing.Unlock()
	check(f.t, filepath.WalkDir(f.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != "gavel.db" {
			count++
		}
		return err
	}))
	return count
}

// staged makes a problem with one attachment for each content.
func (f *folder) staged(contents ...string) (*problem.Problem, Scratch) {
	f.t.Helper()
	scratch, err := f.NewScratch()
	check(f.t, err)
	p, outside := &problem.Problem{Title: contents[0]}, f.t.TempDir()
	for i, content := range contents {
		path := filepath.Join([]string{scratch.Dir, outside}[i%2], content)
		check(f.t, os.WriteFile(path, []byte(content), 0o600))
		p.Attachments = append(p.Attachments, problem.File{Name: content, Path: path})
	}
	check(f.t, scratch.Stage(p.Files()))
	return p, scratch
}

func TestANewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	s, err := Open(dir)
	check(t, err)
	check(t, s.update(func(tx *bolt.Tx) error { return put(tx.Bucket(metaBucket), formatKey, currentFormat()+1) }))
	check(t, s.Close())
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "newer gavel") {
		t.Fatalf("got %v", err)
	}
}

func TestAFailedWriteSparesItsBatch(t *testing.T) {
	s := open(t)
	broken := errors.New("broken")
	var batch []*write
	for i, outcome := range []error{nil, broken, nil} {
		batch = append(batch, &write{done: make(chan error, 1), apply: func(tx *bolt.Tx) error {
			return errors.Join(set(tx.Bucket(quotasBucket), []byte{'a' + byte(i)}, []byte{1}), outcome)
		}})
	}
	first, second, third := batch[0], batch[1], batch[2]
	s.commit(batch)
	if a, b, c := <-first.done, <-second.done, <-third.done; a != nil || !errors.Is(b, broken) || c != nil {
		t.Errorf("got %v, %v, %v", a, b, c)
	}
	var stored string
	check(t, s.LoadBuckets(func(key string, _ []byte) { stored += key }))
	if stored != "ac" {
		t.Errorf("stored %q, want ac", stored)
	}
}

func TestANameIsGivenOutOnce(t *testing.T) {
	s := open(t)
	var adders sync.WaitGroup
	for _, name := range []string{"ada", "Ada", "ADA", "aDa"} {
		adders.Go(func() {
			if _, err := s.AddUser(User{Name: name}); err != nil && !errors.Is(err, ErrExists) {
				t.Error(err)
			}
		})
	}
	adders.Wait()
	s.reopen()
	if users := s.Users(); len(users) != 1 || s.UserNamed("adA") != users[0] {
		t.Errorf("got %v", users)
	}
}

func TestSessionsExpireAndTokensDoNot(t *testing.T) {
	s := open(t)
	token, err := s.AddCredential(Credential{User: 1})
	check(t, err)
	session, err := s.AddCredential(Credential{User: 1, Expires: noon})
	check(t, err)
	s.reopen()
	_, early := s.Credential(session, noon.Add(-time.Second))
	_, late := s.Credential(session, noon.Add(time.Second))
	check(t, s.Expire(noon.Add(time.Second)))
	s.reopen()
	if _, ok := s.Credential(token, noon.AddDate(9, 0, 0)); !ok || !early || late || s.CredentialCount(1) != 1 {
		t.Errorf("token %v, session early %v and late %v, %d held", ok, early, late, s.CredentialCount(1))
	}
	if db, _ := os.ReadFile(filepath.Join(s.dir, "gavel.db")); strings.Contains(string(db), token) {
		t.Error("the database holds the token's secret")
	}
}

func TestVersionsKeepTheirFilesAndShareEqualOnes(t *testing.T) {
	s := open(t)
	for _, contents := range [][]string{{"old", "shared"}, {"new", "shared"}} {
		p, scratch := s.staged(contents...)
		_, err := s.AddVersion("a", contents[0], 0, p, noon)
		check(t, err)
		scratch.Remove()
	}
	s.reopen()
	if p, _ := s.Problem("a"); p.Version != 2 || p.Title != "new" || p.Published || s.filesOnDisk() != 3 {
		t.Errorf("got %+v with %d files", p, s.filesOnDisk())
	}
	for version := range uint64(2) {
		p, err := s.Version("a", version+1)
		check(t, err)
		for f := range p.Files() {
			if content, err := os.ReadFile(f.Path); err != nil || string(content) != f.Name {
				t.Errorf("%s holds %q, %v", f.Name, content, err)
			}
		}
	}
}

func TestFilesWithoutARecordDoNotStay(t *testing.T) {
	s := open(t)
	p, scratch := s.staged("kept")
	_, err := s.AddVersion("a", "", 0, p, noon)
	check(t, err)
	scratch.Remove()

	p, scratch = s.staged("kept", "refused")
	if s.updateWithFiles(p.Files(), func(*bolt.Tx) error { return ErrExists }) == nil {
		t.Fatal("the failure was not reported")
	}
	if scratch.Remove(); s.filesOnDisk() != 1 {
		t.Errorf("%d files after a failed commit, want 1", s.filesOnDisk())
	}

	p, _ = s.staged("crashed")
	f := p.Attachments[0]
	_, err = s.place(map[string]string{f.Hash: f.Path}, map[string]bool{f.Hash: true})
	check(t, err)
	if s.reopen(); s.filesOnDisk() != 1 {
		t.Errorf("%d files after a crash before the commit, want 1", s.filesOnDisk())
	}
}
