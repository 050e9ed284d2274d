package admit

import (
	"encoding/json"
	"fmt"
	"time"
)

// BucketStore keeps the state of buckets across restarts.
type BucketStore interface {
	// LoadBuckets calls each for everything that was saved.
	LoadBuckets(each func(key string, value []byte)) error
	// SaveBuckets applies the changes in one transaction. A nil value deletes its key.
	SaveBuckets(changes map[string][]byte) error
}

// stamp ties a reading of the steady clock to clocks that outlive the process.
// Buckets are stored in steady time, so a step of the wall clock means nothing to them.
type stamp struct {
	Steady time.Duration `json:"steady"`
	Wall   time.Time     `json:"wall"`
	Boot   Boot          `json:"boot"`
}

// stampKey has no separator, so it is no bucket's key.
const stampKey = "clock"

// since is the time from an earlier stamp. The wall clock is asked only about a
// time when the machine was off.
func (s stamp) since(earlier stamp) time.Duration {
	if s.Boot.ID == earlier.Boot.ID {
		return max(0, s.Boot.Uptime-earlier.Boot.Uptime)
	}
	return max(s.Wall.Sub(earlier.Wall), s.Boot.Uptime)
}

// ledger copies buckets to a BucketStore, away from the path of any request.
type ledger struct {
	store   BucketStore
	buckets *buckets
	unsaved map[string][]byte
}

// load restores the buckets, and gives the reading that the steady clock goes on from.
func (l *ledger) load(now stamp) (steady time.Duration, err error) {
	l.unsaved = map[string][]byte{}
	if l.store == nil {
		return 0, nil
	}
	err = l.store.LoadBuckets(func(key string, value []byte) {
		var last stamp
		switch {
		case key == stampKey && json.Unmarshal(value, &last) == nil:
			steady = last.Steady + now.since(last)
		case len(value) == 8:
			l.buckets.restore(key, time.Duration(unpack(string(value), 0)))
		}
	})
	if err != nil {
		return 0, fmt.Errorf("load quotas: %w", err)
	}
	return steady, nil
}

// flush saves what has changed. What it fails to save, it tries again next time.
func (l *ledger) flush(now func() stamp) (err error) {
	l.buckets.changes(func(key string, fullAt time.Duration, exists bool) {
		l.unsaved[key] = nil
		if exists {
			l.unsaved[key] = []byte(pack(uint64(fullAt)))
		}
	})
	if len(l.unsaved) == 0 {
		return nil
	}
	if l.store != nil {
		if l.unsaved[stampKey], err = json.Marshal(now()); err == nil {
			err = l.store.SaveBuckets(l.unsaved)
		}
	}
	if err != nil {
		return fmt.Errorf("save quotas: %w", err)
	}
	l.unsaved = map[string][]byte{}
	return nil
}
