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
	"io"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
)

// The errors that callers tell apart.
var (
	ErrNotFound = errors.New("no such record")
	ErrExists   = errors.New("the record already exists")
	ErrInUse    = errors.New("another gavel is using this data folder")
	// ErrNoProblem refuses a record that names a problem which has just been deleted.
	ErrNoProblem = errors.New("the problem has been deleted")
	// ErrWrite marks a change that the disk did not take. Nothing of it was stored.
	ErrWrite = errors.New("cannot write to the data folder")
	// ErrDamaged marks a record or a file that is not as it was stored.
	ErrDamaged = errors.New("stored data is damaged")
)

// The buckets. Numbers in keys are big-endian, so that keys sort by them. See tally.go for their sequences.
var (
	metaBucket        = []byte("meta")        // the format, the origin, and the tasks done Once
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
	deathsBucket      = []byte("deaths")      // name of some work → how often the server died during it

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
	originKey = []byte("origin")
)

// buckets are those of a new database. A further one needs a migration.
var buckets = [][]byte{
	metaBucket, usersBucket, credentialsBucket, problemsBucket, versionsBucket, filesBucket, submissionsBucket,
	sourcesBucket, resultsBucket, indexBucket, queueBucket, keysBucket, quotasBucket, jobsBucket, deathsBucket,
	coursesBucket, assignmentsBucket, triesBucket, commentsBucket, auditBucket,
	collectionsBucket, collectedBucket,
	contestsBucket, papersBucket,
	comparisonsBucket, pairsBucket,
}

// Store is an open data folder. It is safe for concurrent use.
type Store struct {
	*shared
	// audit is set on what Audited returns.
	audit *AuditEntry

	Courses     Table[Course]
	Assignments Table[Assignment]
	Collections Table[Collection]
	Contests    Table[Contest]
	Papers      Papers
}

// shared is what a Store has in common with those that Audited makes of it.
type shared struct {
	dir    string
	db     *bolt.DB
	lock   io.Closer
	origin string

	writes     chan *write
	closing    chan struct{}
	background sync.WaitGroup
	report     atomic.Pointer[func(time.Duration)]

	// placing is held from when files enter the store until their record commits.
	placing sync.Mutex
	// keeping is read-held by backups, whose files must stay. It is taken before placing.
	keeping sync.RWMutex
	health  health

	accounts accounts
	problems problems
	keys     keys
	unjudged unjudged
	bySeated grouping[Contest]
	school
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
	s.health.expire(now)
	return errors.Join(s.expireKeys(now), s.RemoveCredentials(func(c Credential) bool { return c.expired(now) }))
}
