package store

import (
	"fmt"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// maxBatch bounds the writes of one transaction, and so its memory and latency.
const maxBatch = 1024

type write struct {
	apply func(*bolt.Tx) error
	done  chan error
}

// update runs apply in a transaction shared with other waiting writes, and
// returns after the sync. apply runs again if a neighbour fails, so it must
// leave memory alone except through tx.OnCommit.
func (s *Store) update(apply func(*bolt.Tx) error) error {
	w := &write{apply: apply, done: make(chan error, 1)}
	if s.audit != nil {
		w.apply = func(tx *bolt.Tx) error {
			if err := apply(tx); err != nil {
				return err
			}
			return s.audit.put(tx)
		}
	}
	select {
	case s.writes <- w:
		return <-w.done
	case <-s.closing:
		return fmt.Errorf("%w: the store is closed", ErrWrite)
	}
}

func (s *Store) commitWrites() {
	for {
		select {
		case first := <-s.writes:
			s.commit(s.gather(first))
		case <-s.closing:
			return
		}
	}
}

// gather takes what queued up during the last commit. It never waits for more,
// so a lone write pays for one sync and no delay.
func (s *Store) gather(first *write) []*write {
	batch := []*write{first}
	for len(batch) < maxBatch {
		select {
		case w := <-s.writes:
			batch = append(batch, w)
		default:
			return batch
		}
	}
	return batch
}

func (s *Store) commit(batch []*write) {
	for len(batch) > 0 {
		culprit, started := -1, time.Now()
		err := s.guard(func() error {
			return s.db.Update(func(tx *bolt.Tx) error {
				for i, w := range batch {
					culprit = i
					if err := w.apply(tx); err != nil {
						return err
					}
				}
				culprit = -1
				return nil
			})
		})
		if culprit >= 0 {
			batch[culprit].done <- err
			batch = slices.Delete(batch, culprit, culprit+1)
			continue
		}
		if report := s.report.Load(); report != nil {
			(*report)(time.Since(started))
		}
		for _, w := range batch {
			w.done <- writeError(err)
		}
		return
	}
}

func writeError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrWrite, err)
}

// OnCommit has the writer report how long each commit takes, before its writes return.
func (s *Store) OnCommit(report func(took time.Duration)) { s.report.Store(&report) }
