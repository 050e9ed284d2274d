package store

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/verdict"
)

// Try is as much of a course's submission as a gradebook needs. Tries are packed
// by assignment and pupil, so that a term's worth is read in a few milliseconds.
type Try struct {
	Submission, User uint64
	Problem          string
	Arrived          time.Time
	// Verdict is empty until there is a result.
	Verdict verdict.Verdict
	Score   float64
	Version uint64
}

func tryKey(sub *Submission) []byte {
	return slices.Concat([]byte(sub.Event+"\x00"), key(sub.User), key(sub.ID))
}

func putTry(tx *bolt.Tx, sub *Submission) error {
	if sub.Course == 0 {
		return nil
	}
	var outcome Outcome
	if sub.Outcome != nil {
		outcome = *sub.Outcome
	}
	return putSealed(tx.Bucket(triesBucket), tryKey(sub),
		slices.Concat(key(uint64(sub.Time.UnixNano())), key(math.Float64bits(outcome.Score)), key(outcome.Version),
			[]byte(string(outcome.Verdict)+"\x00"+sub.Problem)),
	)
}

// EachTry yields an assignment's tries by some pupils, each one's oldest first.
func (s *Store) EachTry(event string, pupils []uint64, use func(Try)) error {
	return s.view(func(tx *bolt.Tx) error {
		cursor, word := tx.Bucket(triesBucket).Cursor(), binary.BigEndian.Uint64
		for _, pupil := range pupils {
			prefix := append([]byte(event+"\x00"), key(pupil)...)
			for k, v := cursor.Seek(prefix); bytes.HasPrefix(k, prefix); k, v = cursor.Next() {
				v, err := unseal(k, v)
				if err != nil {
					return err
				}
				ruling, problem, _ := bytes.Cut(v[24:], []byte{0})
				use(Try{
					Submission: number(k), User: pupil, Problem: string(problem), Arrived: time.Unix(0, int64(word(v))),
					Verdict: verdict.Verdict(ruling), Score: math.Float64frombits(word(v[8:])), Version: word(v[16:]),
				})
			}
		}
		return nil
	})
}
