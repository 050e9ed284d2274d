package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
	"pgregory.net/rapid"

	"gavel/judge/verdict"
)

func (s *Store) submit(t fataler, user uint64, problem string, claim *Claim) Submission {
	t.Helper()
	sub := Submission{User: user, Problem: problem, Time: noon}
	check(t, s.AddSubmission(&sub, Source{}, &Entry{User: user, Problem: problem}, claim))
	return sub
}

func TestSourcesComeBackByteForByte(t *testing.T) {
	s := open(t).withProblems("a", "ab", "b")
	for _, size := range []int{1, maxInlineSource} {
		source := Source{Entry: "b", Files: []SourceFile{{"a", bytes.Repeat([]byte("\xc4\xe3\x00\r\n"), size)}, {"b", []byte("b")}}}
		var sub Submission
		check(t, s.AddSubmission(&sub, source, &Entry{}, nil))
		s.reopen()
		if got, err := s.Source(sub.ID); err != nil || !reflect.DeepEqual(got, source) {
			t.Errorf("a source of %d lines changed: %v", size, err)
		}
	}
	if s.filesOnDisk() != 2 {
		t.Errorf("%d files on disk, want the two of the large source", s.filesOnDisk())
	}
}

func TestAnEntryYieldsOneResult(t *testing.T) {
	s := open(t).withProblems("a", "ab", "b")
	id := s.submit(t, 1, "a", nil).ID
	s.reopen()
	if queue, err := s.Queue(); err != nil || len(queue) != 1 || queue[0].Submission != id {
		t.Fatalf("got %v, %v", queue, err)
	}
	if list, err := s.Submissions(Filter{User: 1}, 9); err != nil || len(list) != 1 {
		t.Errorf("its user's list: %v, %v", list, err)
	}
	check(t, s.Finish(id, 0, verdict.Result{Verdict: verdict.AC}, 1, noon))
	late := func() error { return s.Finish(id, 0, verdict.Result{Verdict: verdict.WA}, 1, noon) }
	if err := late(); !errors.Is(err, ErrNotFound) {
		t.Errorf("a second result: %v", err)
	}
	job, err := s.AddJob("a", noon)
	check(t, err)
	check(t, s.AdvanceJob(job.ID, &Entry{}))
	if err := late(); !errors.Is(err, ErrNotFound) {
		t.Errorf("a result from before the rejudge: %v", err)
	}
	check(t, s.Finish(id, job.ID, verdict.Result{Verdict: verdict.JE}, 2, noon))
	job, err = s.Job(job.ID)
	check(t, err)
	if sub, result, _ := s.Submission(id); result.Verdict != verdict.AC || sub.Outcome.Version != 1 || job.Failed != 1 || job.Done != 1 {
		t.Errorf("after a rejudge that failed: %+v, %+v", result, job)
	}
}

func TestAKeyIsPerUserAndKeptForADay(t *testing.T) {
	s := open(t).withProblems("a", "ab", "b")
	first := func(user uint64) uint64 {
		claim, err := s.ClaimKey(t.Context(), user, "k", time.Minute)
		check(t, err)
		claim.Release()
		return claim.First
	}
	claim, err := s.ClaimKey(t.Context(), 1, "k", time.Minute)
	check(t, err)
	if _, err := s.ClaimKey(t.Context(), 1, "k", time.Millisecond); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a key that is held gave %v", err)
	}
	rival := make(chan uint64)
	go func() { rival <- first(1) }()
	id := s.submit(t, 1, "a", claim).ID
	claim.Release()
	if got := <-rival; got != id {
		t.Errorf("a concurrent repeat found %d, want %d", got, id)
	}
	check(t, s.Expire(noon.Add(keyLifetime)))
	if s.reopen(); first(1) != id || first(2) != 0 {
		t.Errorf("within a day: %d for its user and %d for another", first(1), first(2))
	}
	check(t, s.Expire(noon.Add(keyLifetime+time.Second)))
	inMemory := first(1)
	if s.reopen(); inMemory != 0 || first(1) != 0 {
		t.Error("the key outlived its day")
	}
}

func TestListsAgreeWithAScan(t *testing.T) {
	users := rapid.SampledFrom([]uint64{1, 2, 256})
	problems := rapid.SampledFrom([]string{"a", "ab", "b"})
	verdicts := rapid.SampledFrom([]verdict.Verdict{verdict.AC, verdict.WA, verdict.JE})
	s := open(t).withProblems("a", "ab", "b")
	s.db.NoSync = true
	var model []Submission // newest first; it grows from one case to the next
	rapid.Check(t, func(t *rapid.T) {
		sub := s.submit(t, users.Draw(t, "user"), problems.Draw(t, "problem"), nil)
		for round := range rapid.IntRange(0, 2).Draw(t, "judgings") {
			if round > 0 {
				check(t, s.update(func(tx *bolt.Tx) error { return put(tx.Bucket(queueBucket), key(sub.ID), Entry{}) }))
			}
			sub.Outcome = &Outcome{Verdict: verdicts.Draw(t, "verdict"), Time: noon}
			check(t, s.Finish(sub.ID, 0, verdict.Result{Verdict: sub.Outcome.Verdict}, 0, noon))
		}
		model = slices.Insert(model, 0, sub)

		f := Filter{
			User:    rapid.OneOf(rapid.Just[uint64](0), users).Draw(t, "by user"),
			Problem: rapid.OneOf(rapid.Just(""), problems).Draw(t, "by problem"),
			Verdict: rapid.OneOf(rapid.Just[verdict.Verdict](""), verdicts).Draw(t, "by verdict"),
			Before:  rapid.Uint64Range(0, sub.ID+2).Draw(t, "before"),
		}
		var want []Submission
		solved := map[string]bool{}
		for _, m := range model {
			var v verdict.Verdict
			if m.Outcome != nil {
				v = m.Outcome.Verdict
			}
			if m.User == sub.User && v != "" && v != verdict.JE {
				solved[m.Problem] = solved[m.Problem] || v == verdict.AC
			}
			if (f.User == 0 || f.User == m.User) && (f.Problem == "" || f.Problem == m.Problem) &&
				(f.Verdict == "" || f.Verdict == v) && (f.Before == 0 || m.ID < f.Before) && len(want) < 5 {
				want = append(want, m)
			}
		}
		if got, err := s.Submissions(f, 5); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v, want %v", got, err, want)
		}
		if got, err := s.Solved(sub.User); err != nil || !maps.Equal(got, solved) {
			t.Fatalf("solved %v, %v, want %v", got, err, solved)
		}
	})
}

// BenchmarkListing sets a filtered page and a start beside a scan of the same records.
func BenchmarkListing(b *testing.B) {
	const submissions, perCommit, users, problems = 200_000, 5000, 5000, 1000
	s := open(b)
	s.db.NoSync = true
	for first := uint64(1); first <= submissions; first += perCommit {
		check(b, s.update(func(tx *bolt.Tx) (err error) {
			for id := first; id < first+perCommit && err == nil; id++ {
				outcome := &Outcome{Verdict: []verdict.Verdict{verdict.AC, verdict.WA, verdict.TLE}[id%3]}
				sub := &Submission{ID: id, User: id*7919%users + 1, Problem: fmt.Sprint(id % problems), Outcome: outcome}
				_, err = nextID(tx.Bucket(submissionsBucket))
				err = errors.Join(err, put(tx.Bucket(submissionsBucket), key(id), sub), reindex(tx, nil, sub))
			}
			return err
		}))
	}
	timed := func(work func()) float64 {
		started := time.Now()
		work()
		return time.Since(started).Seconds() * 1000
	}
	start := timed(s.reopen)
	page := timed(func() {
		if list, err := s.Submissions(Filter{Problem: "7", Verdict: verdict.TLE}, 50); err != nil || len(list) != 50 {
			b.Fatal(len(list), err)
		}
	})
	scan := timed(func() {
		_, err := readAll[Submission](s.Store, submissionsBucket)
		check(b, err)
	})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(start, "start-ms")
	b.ReportMetric(page, "page-ms")
	b.ReportMetric(scan, "scan-ms")
	b.ReportMetric(scan/page, "scan/page")
}
