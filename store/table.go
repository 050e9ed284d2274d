package store

import (
	"cmp"
	"slices"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"
)

// Table is a bucket of a few thousand numbered records, mirrored in memory.
// The records that it hands out never change, and the caller may not change them.
type Table[T any] struct {
	store  *Store
	bucket []byte
	id     func(*T) *uint64
	// rows is replaced whole, by the one writer.
	rows *atomic.Pointer[[]*T]
}

func (t *Table[T]) load(s *Store, tx *bolt.Tx, bucket []byte, id func(*T) *uint64) error {
	t.store, t.bucket, t.id, t.rows = s, bucket, id, new(atomic.Pointer[[]*T])
	var rows []*T
	t.rows.Store(&rows)
	return each(tx, bucket, func(_ []byte, row *T) { rows = append(rows, row) })
}

// All returns the records, oldest first. The slice is shared.
func (t *Table[T]) All() []*T { return *t.rows.Load() }

func (t *Table[T]) find(rows []*T, id uint64) (int, bool) {
	return slices.BinarySearchFunc(rows, id, func(row *T, id uint64) int { return cmp.Compare(*t.id(row), id) })
}

// Get returns a record, or nil.
func (t *Table[T]) Get(id uint64) *T {
	rows := t.All()
	if i, found := t.find(rows, id); found {
		return rows[i]
	}
	return nil
}

// Add stores new records, all or none, and gives them their ids.
func (t *Table[T]) Add(rows ...*T) error {
	return t.store.update(func(tx *bolt.Tx) error { return t.add(tx, rows...) })
}

func (t *Table[T]) add(tx *bolt.Tx, rows ...*T) (err error) {
	for _, row := range rows {
		if *t.id(row), err = nextID(tx.Bucket(t.bucket)); err != nil {
			return err
		}
		if err := t.put(tx, *t.id(row), row); err != nil {
			return err
		}
	}
	return nil
}

// Update stores what change makes of a copy of a record, unless it returns an error.
// change may run more than once.
func (t *Table[T]) Update(id uint64, change func(*T) error) (row *T, err error) {
	err = t.store.update(func(tx *bolt.Tx) (err error) {
		row, err = t.change(tx, id, change)
		return err
	})
	return row, err
}

func (t *Table[T]) change(tx *bolt.Tx, id uint64, change func(*T) error) (*T, error) {
	row, err := get[*T](tx.Bucket(t.bucket), key(id))
	if err != nil {
		return nil, err
	}
	if err := change(row); err != nil {
		return nil, err
	}
	return row, t.put(tx, id, row)
}

// Remove deletes a record.
func (t *Table[T]) Remove(id uint64) error {
	return t.store.update(func(tx *bolt.Tx) error {
		tx.OnCommit(func() { t.replace(id) })
		return remove(tx.Bucket(t.bucket), key(id))
	})
}

func (t *Table[T]) put(tx *bolt.Tx, id uint64, row *T) error {
	if r, refers := any(row).(referrer); refers {
		if err := mustHaveProblems(tx, r.ProblemIDs()...); err != nil {
			return err
		}
	}
	tx.OnCommit(func() { t.replace(id, row) })
	return put(tx.Bucket(t.bucket), key(id), row)
}

func (t *Table[T]) replace(id uint64, with ...*T) {
	rows := t.All()
	i, found := t.find(rows, id)
	rest := rows[i:]
	if found {
		rest = rest[1:]
	}
	t.rows.Store(new(slices.Concat(rows[:i], with, rest)))
}

// grouping finds a table's records by the numbers that they name. It is rebuilt on first use after a change.
type grouping[T any] struct {
	built atomic.Pointer[groups[T]]
}

type groups[T any] struct {
	from  *[]*T
	byKey map[uint64][]*T
}

func (g *grouping[T]) get(t *Table[T], key uint64, keys func(*T) []uint64) []*T {
	rows, built := t.rows.Load(), g.built.Load()
	if built == nil || built.from != rows {
		built = &groups[T]{rows, map[uint64][]*T{}}
		for _, row := range *rows {
			for _, key := range keys(row) {
				built.byKey[key] = append(built.byKey[key], row)
			}
		}
		g.built.Store(built)
	}
	return built.byKey[key]
}
