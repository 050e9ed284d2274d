// Package store is the record of truth: one bbolt file, and beside it the
// problems' files, named by their content.
//
// A method that changes something returns once the change is on disk. All
// changes pass through one writer, which commits whatever is waiting in one
// transaction. Accounts, credentials, the problem list and idempotency keys are
// also held in memory, so a caller is identified and refused without the disk.
// Nothing that grows with the number of judged submissions is read at start.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Format is the version of the data folder that this program reads and writes.
const Format = 1

// The errors that callers tell apart.
var (
	ErrNotFound = errors.New("no such record")
	ErrExists   = errors.New("the record already exists")
	ErrInUse    = errors.New("another gavel is using this data folder")
	// ErrWrite marks a change that the disk did not take. Nothing of it was stored.
	ErrWrite = errors.New("cannot write to the data folder")
)

// The buckets. Numbers in keys are big-endian, so that keys sort by them.
var (
	metaBucket        = []byte("meta")        // "format" → Format, and the tasks done Once
	usersBucket       = []byte("users")       // user id → User
	credentialsBucket = []byte("credentials") // hash of the secret → Credential
	problemsBucket    = []byte("problems")    // problem id → Problem
	versionsBucket    = []byte("versions")    // problem id, 0, version → problem.Problem
	filesBucket       = []byte("files")       // hash of each file that a record names
	submissionsBucket = []byte("submissions") // submission id → Submission
	sourcesBucket     = []byte("sources")     // submission id → Source
	resultsBucket     = []byte("results")     // submission id → verdict.Result
	indexBucket       = []byte("index")       // see index.go
	queueBucket       = []byte("queue")       // submission id → Entry
	keysBucket        = []byte("keys")        // submission id → its idempotency key
	quotasBucket      = []byte("quotas")      // token bucket's key → its state
	jobsBucket        = []byte("jobs")        // job id → Job

	coursesBucket     = []byte("courses")     // course id → Course
	assignmentsBucket = []byte("assignments") // assignment id → Assignment
	triesBucket       = []byte("tries")       // event, 0, user id, submission id → Try, packed
	commentsBucket    = []byte("comments")    // submission id → its Comments
	auditBucket       = []byte("audit")       // entry id → AuditEntry

	collectionsBucket = []byte("collections") // collection id → Collection
	collectedBucket   = []byte("collected")   // collection id, index → collect.Contestant

	comparisonsBucket = []byte("comparisons") // assignment id → Comparison
	pairsBucket       = []byte("pairs")       // assignment id → its SimilarPairs

	contestsBucket = []byte("contests") // contest id → Contest
	papersBucket   = []byte("papers")   // see contest_papers.go

	formatKey = []byte("format")
)

// buckets are made at start where they are missing.
var buckets = [][]byte{
	metaBucket, usersBucket, credentialsBucket, problemsBucket, versionsBucket, filesBucket, submissionsBucket,
	sourcesBucket, resultsBucket, indexBucket, queueBucket, keysBucket, quotasBucket, jobsBucket,
	coursesBucket, assignmentsBucket, triesBucket, commentsBucket, auditBucket,
	collectionsBucket, collectedBucket,
	contestsBucket, papersBucket,
	comparisonsBucket, pairsBucket,
}

// Store is an open data folder. It is safe for concurrent use.
type Store struct {
	dir string
	db  *bolt.DB

	writes     chan *write
	closing    chan struct{}
	background sync.WaitGroup
	report     atomic.Pointer[func(time.Duration)]

	// placing is held from when files enter the store until their record commits.
	placing sync.Mutex

	accounts accounts
	problems problems
	keys     keys
	unjudged unjudged
	school

	Collections Table[Collection]
	Contests    Table[Contest]
	Papers      Papers
}

// Open opens the data folder dir, creating it if need be.
func Open(dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, filesFolder), 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	db, err := bolt.Open(filepath.Join(dir, "gavel.db"), 0o600, &bolt.Options{
		Timeout:         time.Second,
		InitialMmapSize: 1 << 30,
		FreelistType:    bolt.FreelistMapType,
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = ErrInUse
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	s := &Store{dir: dir, db: db, writes: make(chan *write), closing: make(chan struct{})}
	if err := s.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", dir, err), db.Close())
	}
	s.background.Go(s.commitWrites)
	return s, nil
}

func (s *Store) load() error {
	var format uint64
	var incomplete bool
	err := s.db.View(func(tx *bolt.Tx) error {
		if meta := tx.Bucket(metaBucket); meta != nil {
			format = number(meta.Get(formatKey))
		}
		incomplete = slices.ContainsFunc(buckets, func(name []byte) bool { return tx.Bucket(name) == nil })
		return nil
	})
	if err == nil && incomplete && format <= Format {
		err = errors.Join(s.db.Update(create), syncPath(s.dir), syncPath(filepath.Dir(s.dir)))
	}
	if err != nil {
		return err
	}
	if format > Format {
		return fmt.Errorf("its data has format %d, from a newer gavel, and this one reads up to %d: upgrade gavel", format, Format)
	}
	err = s.db.View(func(tx *bolt.Tx) error {
		return errors.Join(s.accounts.load(tx), s.problems.load(tx), s.keys.load(tx), s.unjudged.load(tx), s.loadCollections(tx), s.loadSchool(tx), s.loadContests(tx))
	})
	if err != nil {
		return err
	}
	return s.clearLeftovers()
}

func create(tx *bolt.Tx) error {
	for _, name := range buckets {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	return tx.Bucket(metaBucket).Put(formatKey, key(Format))
}

// Close finishes the commit in progress and releases the folder.
func (s *Store) Close() error {
	close(s.closing)
	s.background.Wait()
	return s.db.Close()
}

// Dir is the data folder's absolute path.
func (s *Store) Dir() string { return s.dir }

// Once runs task unless it has succeeded before, in this process or an earlier one.
func (s *Store) Once(name string, task func() error) error {
	if _, err := read[time.Time](s, metaBucket, []byte(name)); !errors.Is(err, ErrNotFound) {
		return err
	}
	if err := task(); err != nil {
		return err
	}
	return s.update(func(tx *bolt.Tx) error { return put(tx.Bucket(metaBucket), []byte(name), time.Now()) })
}

// Expire forgets the sessions and idempotency keys whose time has passed.
func (s *Store) Expire(now time.Time) error {
	return errors.Join(s.expireKeys(now), s.RemoveCredentials(func(c Credential) bool { return c.expired(now) }))
}
