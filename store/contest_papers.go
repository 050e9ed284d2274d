package store

import (
	"bytes"
	"errors"
	"slices"
	"sync"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/contest"
)

// Papers are what contests gather as they run.
type Papers struct {
	Clarifications Shelf[Clarification]
	Prints         Shelf[Print]
	Deliveries     Shelf[Delivery]          // by the submission that earned the balloon
	VirtualRuns    Shelf[VirtualRun]        // by user id
	Recorded       Shelf[[]contest.Attempt] // one record: the attempts of an imported feed
	Rejudges       Shelf[Rejudge]
	// Rulings are shelved by rejudge in place of contest, and then by submission.
	Rulings Shelf[Ruling]
	// JobChanges are the rulings of a Job that changed something, shelved likewise.
	JobChanges Shelf[Ruling]
}

// The first bytes of keys in the papers bucket. The contest's id and the record's follow.
const (
	clarificationPaper = 'c'
	printPaper         = 'p'
	printTextPaper     = 't'
	deliveryPaper      = 'b'
	virtualPaper       = 'v'
	recordedPaper      = 'f'
	rejudgePaper       = 'r'
	rulingPaper        = 's'
	jobChangePaper     = 'j'
	stagedResultPaper  = 'S'
)

// open ties the shelves to a store. Copies of open shelves keep sharing what they have loaded.
func (p *Papers) open(s *Store) {
	p.Clarifications.open(s, clarificationPaper)
	p.Prints.open(s, printPaper)
	p.Deliveries.open(s, deliveryPaper)
	p.VirtualRuns.open(s, virtualPaper)
	p.Recorded.open(s, recordedPaper)
	p.Rejudges.open(s, rejudgePaper)
	p.Rulings.open(s, rulingPaper)
	p.JobChanges.open(s, jobChangePaper)
}

func paperPrefix(kind byte, contest uint64) []byte { return append([]byte{kind}, key(contest)...) }

func paperKey(kind byte, contest, id uint64) []byte {
	return slices.Concat(paperPrefix(kind, contest), key(id))
}

// Shelf holds each contest's numbered records of one kind. What has been read stays in memory until it changes.
type Shelf[T any] struct {
	store *Store
	kind  byte

	mu     *sync.Mutex
	loaded map[uint64][]T
}

func (sh *Shelf[T]) open(s *Store, kind byte) {
	if sh.store = s; sh.loaded == nil {
		sh.kind, sh.mu, sh.loaded = kind, new(sync.Mutex), map[uint64][]T{}
	}
}

// All returns a contest's records by ascending id. The slice is shared and must not be changed.
func (sh *Shelf[T]) All(contest uint64) ([]T, error) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	records, known := sh.loaded[contest]
	if known {
		return records, nil
	}
	err := sh.store.view(func(tx *bolt.Tx) (err error) {
		records, err = sh.all(tx, contest)
		return err
	})
	if err == nil {
		sh.loaded[contest] = records
	}
	return records, err
}

func (sh *Shelf[T]) all(tx *bolt.Tx, contest uint64) (records []T, _ error) {
	prefix, cursor := paperPrefix(sh.kind, contest), tx.Bucket(papersBucket).Cursor()
	for k, v := cursor.Seek(prefix); bytes.HasPrefix(k, prefix); k, v = cursor.Next() {
		record, err := decode[T](k, v)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// Get returns one record.
func (sh *Shelf[T]) Get(contest, id uint64) (T, error) {
	return read[T](sh.store, papersBucket, paperKey(sh.kind, contest, id))
}

// Add stores a record under a new id, which it first writes to id, a field of the record.
func (sh *Shelf[T]) Add(contest uint64, record *T, id *uint64) error {
	return sh.store.update(func(tx *bolt.Tx) error { return sh.add(tx, contest, record, id) })
}

func (sh *Shelf[T]) add(tx *bolt.Tx, contest uint64, record *T, id *uint64) (err error) {
	if *id, err = nextID(tx.Bucket(papersBucket)); err != nil {
		return err
	}
	return sh.put(tx, contest, *id, *record)
}

// Put stores a record under an id of the caller's choice.
func (sh *Shelf[T]) Put(contest, id uint64, record T) error {
	return sh.store.update(func(tx *bolt.Tx) error { return sh.put(tx, contest, id, record) })
}

// Update stores what change makes of a record, unless it returns an error. change may run more than once.
func (sh *Shelf[T]) Update(contest, id uint64, change func(*T) error) (record T, err error) {
	err = sh.store.update(func(tx *bolt.Tx) (err error) {
		record, err = sh.change(tx, contest, id, change)
		return err
	})
	return record, err
}

func (sh *Shelf[T]) change(tx *bolt.Tx, contest, id uint64, change func(*T) error) (T, error) {
	record, err := get[T](tx.Bucket(papersBucket), paperKey(sh.kind, contest, id))
	if err == nil {
		err = change(&record)
	}
	if err != nil {
		return record, err
	}
	return record, sh.put(tx, contest, id, record)
}

func (sh *Shelf[T]) put(tx *bolt.Tx, contest, id uint64, record T) error {
	tx.OnCommit(func() {
		sh.mu.Lock()
		defer sh.mu.Unlock()
		delete(sh.loaded, contest)
	})
	return put(tx.Bucket(papersBucket), paperKey(sh.kind, contest, id), record)
}

// AddPrint stores a print with its text, and gives it its id.
func (s *Store) AddPrint(contest uint64, p *Print, text []byte) error {
	return s.update(func(tx *bolt.Tx) error {
		err := s.Papers.Prints.add(tx, contest, p, &p.ID)
		return errors.Join(err, put(tx.Bucket(papersBucket), paperKey(printTextPaper, contest, p.ID), text))
	})
}

// PrintText returns what is to be printed, byte for byte.
func (s *Store) PrintText(contest, id uint64) ([]byte, error) {
	return read[[]byte](s, papersBucket, paperKey(printTextPaper, contest, id))
}

// RecordContest changes a contest and replaces its recorded attempts, in one transaction.
func (s *Store) RecordContest(id uint64, attempts []contest.Attempt, change func(*Contest) error) error {
	return s.update(func(tx *bolt.Tx) error {
		// The attempts go first, so that whoever sees the new contest finds them.
		if err := s.Papers.Recorded.put(tx, id, 0, attempts); err != nil {
			return err
		}
		_, err := s.Contests.change(tx, id, change)
		return err
	})
}
