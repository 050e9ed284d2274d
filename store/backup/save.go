package backup

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"gavel/store/disk"
)

// Source is a data folder that is open.
type Source interface {
	// Origin is the same for all backups of one judge's data, and for what is restored in its place.
	Origin() string
	// CheckRecords fails if the database is damaged.
	CheckRecords(ctx context.Context) error
	// Snapshot writes the database as it is at one instant, and returns the hashes
	// of the files that it names. They stay in place until release is called.
	Snapshot(w io.Writer) (files []string, release func(), err error)
	// IntactFile returns the path of a stored file, unless it is missing or altered.
	IntactFile(hash string) (string, error)
}

// pool takes a backup's content. It is asked once about each hash, from several goroutines.
type pool interface {
	has(hash string) bool
	add(hash string, size int64, content io.Reader) error
}

// saving is one copy in progress.
type saving struct {
	pool    pool
	ctx     context.Context
	workers *errgroup.Group
	seen    sync.Map
	// piece is being filled, and pieces are those before it. A worker gives each its hash.
	piece  []byte
	pieces []*string
	spare  sync.Pool
}

// save copies a snapshot into a pool. A damaged file is left out, and returned
// as lost, because the rest is worth having.
func save(ctx context.Context, source Source, into pool) (l list, lost []string, err error) {
	s := &saving{pool: into, piece: make([]byte, 0, pieceSize)}
	s.spare.New = func() any { return new([pieceSize]byte) }
	s.workers, s.ctx = errgroup.WithContext(ctx)
	s.workers.SetLimit(min(disk.Workers, 4*runtime.GOMAXPROCS(0)))
	files, release, err := source.Snapshot(s)
	if err == nil {
		defer release()
		s.endPiece()
	}
	var mu sync.Mutex
	for _, hash := range files {
		s.workers.Go(func() error {
			if s.ctx.Err() != nil || !s.wants(hash) {
				return s.ctx.Err()
			}
			if path, err := source.IntactFile(hash); err == nil {
				return s.addFile(hash, path)
			}
			mu.Lock()
			defer mu.Unlock()
			lost = append(lost, hash)
			return nil
		})
	}
	if failure := s.workers.Wait(); failure != nil {
		err = failure // it is what stopped the snapshot, if anything did
	}
	l = list{Format: listFormat, Files: append([]string{}, files...)}
	for _, hash := range s.pieces {
		l.Database = append(l.Database, *hash)
	}
	return l, lost, err
}

// Write cuts the database into pieces.
func (s *saving) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		n := min(len(rest), pieceSize-len(s.piece))
		if s.piece, rest = append(s.piece, rest[:n]...), rest[n:]; len(s.piece) == pieceSize {
			s.endPiece()
		}
	}
	return len(data), s.ctx.Err()
}

func (s *saving) endPiece() {
	if len(s.piece) == 0 {
		return
	}
	piece, hash := s.piece, new(string)
	s.piece, s.pieces = s.spare.Get().(*[pieceSize]byte)[:0], append(s.pieces, hash)
	s.workers.Go(func() error {
		defer s.spare.Put((*[pieceSize]byte)(piece[:pieceSize]))
		sum := sha256.Sum256(piece)
		if *hash = hex.EncodeToString(sum[:]); !s.wants(*hash) {
			return nil
		}
		return s.pool.add(*hash, int64(len(piece)), bytes.NewReader(piece))
	})
}

func (s *saving) wants(hash string) bool {
	_, seen := s.seen.LoadOrStore(hash, nil)
	return !seen && !s.pool.has(hash)
}

func (s *saving) addFile(hash, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return s.pool.add(hash, info.Size(), f)
}
