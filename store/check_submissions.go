package store

import (
	"context"
	"hash/maphash"

	bolt "go.etcd.io/bbolt"

	"gavel/store/disk"
)

// eachPart yields the keys that submissions must have in other buckets, with a name for each.
func eachPart(ctx context.Context, tx *bolt.Tx, need func(submission uint64, bucket, key []byte, what string)) error {
	return walk(tx, submissionsBucket, func(id, data []byte) error {
		sub, err := decode[Submission](id, data)
		if err != nil {
			return err
		}
		need(sub.ID, sourcesBucket, id, "its source")
		if sub.Outcome != nil {
			need(sub.ID, resultsBucket, id, "its result")
		} else {
			need(sub.ID, queueBucket, id, "a place in the queue")
		}
		if sub.Course != 0 {
			need(sub.ID, triesBucket, tryKey(&sub), "its entry in the gradebook")
		}
		for _, key := range indexKeys(&sub) {
			need(sub.ID, indexBucket, key, "an entry in the index")
		}
		return ctx.Err()
	})
}

// checkSubmissions compares the keys that each bucket needs with those that it has, by the sums
// of their hashes. That takes one pass. Only where they differ is each key looked up.
func (f *Findings) checkSubmissions(ctx context.Context, tx *bolt.Tx) error {
	f.Submissions = int(recordCount(tx.Bucket(submissionsBucket)))
	seed, differences := maphash.MakeSeed(), map[string]*uint64{}
	for _, name := range [][]byte{sourcesBucket, resultsBucket, triesBucket, indexBucket} {
		sum := new(uint64)
		differences[string(name)] = sum
		err := walk(tx, name, func(key, _ []byte) error {
			*sum += maphash.Bytes(seed, key)
			return nil
		})
		if err != nil {
			return err
		}
	}
	lookUp := func(submission uint64, bucket, key []byte, what string) {
		if tx.Bucket(bucket).Get(key) == nil {
			f.fault("submission %d lacks %s", submission, what)
		}
	}
	err := eachPart(ctx, tx, func(submission uint64, bucket, key []byte, what string) {
		if sum := differences[string(bucket)]; sum != nil {
			*sum -= maphash.Bytes(seed, key)
		} else { // the queue, which holds rejudges too
			lookUp(submission, bucket, key, what)
		}
	})
	differs := false
	for name, sum := range differences {
		if err == nil && *sum != 0 {
			differs = true
			f.fault("%s, %s: the records do not match the submissions", disk.Database, name)
		}
	}
	if differs {
		return eachPart(ctx, tx, lookUp)
	}
	return err
}
