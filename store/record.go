package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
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
	return putSealed(b, key, data)
}

// A record ends in a checksum of its key and content. bbolt has none, and a
// digit that the disk has changed in a time limit or a score would pass for true.
const sealSize = crc32.Size

// castagnoli is built on first use, which spares the start of each sandbox.
var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func seal(key, content []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli()), castagnoli(), content)
}

// putSealed may use the spare capacity of content.
func putSealed(b *bolt.Bucket, key, content []byte) error {
	return set(b, key, binary.BigEndian.AppendUint32(content, seal(key, content)))
}

func unseal(key, data []byte) ([]byte, error) {
	if end := len(data) - sealSize; end >= 0 && binary.BigEndian.Uint32(data[end:]) == seal(key, data[:end]) {
		return data[:end], nil
	}
	return nil, fmt.Errorf("%w: the record %.40x fails its checksum", ErrDamaged, key)
}

func get[T any](b *bolt.Bucket, key []byte) (T, error) { return decode[T](key, b.Get(key)) }

// asWritten reads what encoding/json wrote, as that would but in half the time.
var asWritten = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

func decode[T any](key, data []byte) (record T, err error) {
	if data == nil {
		return record, ErrNotFound
	}
	if data, err = unseal(key, data); err != nil {
		return record, err
	}
	if err := jsonv2.Unmarshal(data, &record, asWritten); err != nil {
		return record, fmt.Errorf("decode %T: %w", record, err)
	}
	return record, nil
}

// each calls use on every record of a bucket, in the order of their keys.
func each[T any](tx *bolt.Tx, bucket []byte, use func(key []byte, record T)) error {
	return walk(tx, bucket, func(key, data []byte) error {
		record, err := decode[T](key, data)
		if err == nil {
			use(key, record)
		}
		return err
	})
}

func read[T any](s *Store, bucket, key []byte) (record T, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		record, err = get[T](tx.Bucket(bucket), key)
		return err
	})
	return record, err
}

func readAll[T any](s *Store, bucket []byte) (records []T, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		return each(tx, bucket, func(_ []byte, record T) { records = append(records, record) })
	})
	return records, err
}

// appending opens a bucket whose new keys come last, so that its pages are filled.
func appending(tx *bolt.Tx, name []byte) *bolt.Bucket {
	b := tx.Bucket(name)
	b.FillPercent = 0.95
	return b
}
