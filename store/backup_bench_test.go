package store

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/problem"
	"gavel/judge/verdict"
	"gavel/store/backup"
)

// fillForBackup stores 50 problems of 20 files, 32 MB in all, and 10,000 submissions, each of them scale times.
func fillForBackup(b *testing.B, s *Store, scale int) {
	random := rand.NewChaCha8([32]byte{})
	content := make([]byte, 512<<10)
	for n := range 5 * scale { // ten problems at a time, to spare syncs
		scratch, err := s.NewScratch()
		check(b, err)
		p := &problem.Problem{}
		for i := range 200 {
			size := []int{100, 100, 100, 100, 4 << 10, 4 << 10, 4 << 10, 16 << 10, 32 << 10, 256 << 10}[i%10]
			_, _ = random.Read(content[:size])
			p.Attachments = append(p.Attachments, problem.File{Name: fmt.Sprint(i), Path: filepath.Join(scratch.Dir, fmt.Sprint(i))})
			check(b, os.WriteFile(p.Attachments[i].Path, content[:size], 0o600))
		}
		check(b, scratch.Stage(p.Files()))
		_, err = s.AddVersion(fmt.Sprint("p", n), "", 0, p, noon)
		check(b, err)
		scratch.Remove()
	}
	for batch := range uint64(scale) {
		check(b, s.update(func(tx *bolt.Tx) (err error) {
			for id := batch*10_000 + 1; id <= (batch+1)*10_000; id++ {
				_, _ = random.Read(content[:1000])
				sub := Submission{ID: id, User: id % 500, Problem: "p0", Time: noon, Outcome: &Outcome{Verdict: verdict.AC}}
				err = errors.Join(err, putJudged(tx, sub), put(appending(tx, sourcesBucket), key(id), sourceRecord{Files: []sourceFileRecord{{Data: content[:1000]}}}))
			}
			return err
		}))
	}
}

// BenchmarkBackup sets a verified backup and restore against tar and sync, which verify
// nothing. The minute's backup is the one of a contest, after 50 more submissions.
func BenchmarkBackup(b *testing.B) {
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint(scale, "x"), func(b *testing.B) {
			s, dir, ctx := open(b), b.TempDir(), b.Context()
			fillForBackup(b, s.Store, scale)
			s.reopen() // so that no file is known to be sound
			timed := func(name string, work func() error) float64 {
				check(b, exec.Command("sync", "-f", dir).Run())
				started := time.Now()
				check(b, work())
				took := time.Since(started).Seconds() * 1000
				b.ReportMetric(took, name+"-ms")
				return took
			}
			shell := func(script string) func() error {
				return func() error { return exec.Command("sh", "-ec", script, "sh", s.dir, dir).Run() }
			}
			var summary backup.Summary
			tar := timed("tar", shell(`tar -cf "$2/tar" -C "$1" .; sync "$2/tar"`))
			saved := timed("backup", func() (err error) {
				summary, err = backup.SaveArchive(ctx, dir+"/zip", func(w io.Writer) error { return backup.WriteArchive(ctx, s, w) })
				return err
			})
			untar := timed("untar", shell(`mkdir "$2/untarred"; tar -xf "$2/tar" -C "$2/untarred"; sync -f "$2"`))
			restored := timed("restore", func() error {
				from, err := backup.Open(ctx, dir+"/zip")
				if err == nil {
					defer from.Close()
					_, err = Restore(ctx, dir+"/restored", from, RestoreOptions{})
				}
				return err
			})
			vault := backup.Vault{Dir: b.TempDir()}
			take := func() error { return vault.Take(ctx, s, backup.Contest, backup.Retention{Newest: 10}, time.Now()) }
			check(b, take())
			for range 50 {
				check(b, s.AddSubmission(&Submission{Problem: "p0"}, Source{Files: []SourceFile{{Data: make([]byte, 1000)}}}, &Entry{}, nil))
			}
			minute := timed("minute", take)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(summary.Bytes)/1e6, "MB")
			b.ReportMetric(saved/tar, "backup/tar")
			b.ReportMetric(restored/untar, "restore/untar")
			b.ReportMetric(minute/tar, "minute/tar")
		})
	}
}
