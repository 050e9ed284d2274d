package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"

	bolt "go.etcd.io/bbolt"
)

func key(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

// number reads the number that ends a key.
func number(key []byte) uint64 { return binary.BigEndian.Uint64(key[len(key)-8:]) }

func put(b *bolt.Bucket, key []byte, record any) error {
	data, err := json.Marshal(record)
	if err != nil {
		return fmt.Errorf("encode %T: %w", record, err)
	}
	return b.Put(key, data)
}

func get[T any](b *bolt.Bucket, key []byte) (T, error) { return decode[T](b.Get(key)) }

func decode[T any](data []byte) (record T, err error) {
	if data == nil {
		return record, ErrNotFound
	}
	if err := json.Unmarshal(data, &record); err != nil {
		return record, fmt.Errorf("damaged %T record: %w", record, err)
	}
	return record, nil
}

// each calls use on every record of a bucket, in the order of their keys.
func each[T any](b *bolt.Bucket, use func(key []byte, record T)) error {
	return b.ForEach(func(key, data []byte) error {
		record, err := decode[T](data)
		if err == nil {
			use(key, record)
		}
		return err
	})
}

func read[T any](s *Store, bucket, key []byte) (record T, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		record, err = get[T](tx.Bucket(bucket), key)
		return err
	})
	return record, err
}

func readAll[T any](s *Store, bucket []byte) (records []T, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		return each(tx.Bucket(bucket), func(_ []byte, record T) { records = append(records, record) })
	})
	return records, err
}

// appending opens a bucket whose new keys come last, so that its pages are filled.
func appending(tx *bolt.Tx, name []byte) *bolt.Bucket {
	b := tx.Bucket(name)
	b.FillPercent = 0.95
	return b
}
