package store

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"

	bolt "go.etcd.io/bbolt"

	"gavel/store/disk"
)

// quickSize is the largest database whose branches are all read at a start.
const quickSize = 256 << 20

// checkLoops fails if a page leads back to itself. bbolt would follow it until
// the stack or the memory ran out, which no guard can catch.
func checkLoops(tx *bolt.Tx) error {
	file, err := os.Open(tx.DB().Path())
	if err != nil {
		return err
	}
	defer file.Close()
	p := pages{file, tx.DB().Info().PageSize}
	if _, err := p.follow(nil, uint64(tx.Cursor().Bucket().Root())); err != nil {
		return err
	}
	return tx.ForEach(func(name []byte, b *bolt.Bucket) (err error) {
		if b.Root() != 0 { // or else it lies within its parent's page
			_, err = p.follow(nil, uint64(b.Root()))
		}
		return inBucket(name, err)
	})
}

type pages struct {
	file *os.File
	size int
}

// follow reads the branches from a page down, and of the leaves under each only the first.
func (p pages) follow(above []uint64, id uint64) (isBranch bool, err error) {
	// A page's header has its flags at 8 and its count at 10. In a branch, each entry ends in a page's id.
	const headerSize, entrySize, branchFlag = 16, 16, 1
	order, header := binary.NativeEndian, make([]byte, headerSize)
	if _, err := p.file.ReadAt(header, int64(id)*int64(p.size)); err != nil || order.Uint16(header[8:]) != branchFlag {
		return false, nil //nolint:nilerr // a page that cannot be read leads nowhere, and whoever needs it is told
	}
	entries := make([]byte, int(order.Uint16(header[10:]))*entrySize)
	n, _ := p.file.ReadAt(entries, int64(id)*int64(p.size)+headerSize) // likewise
	above, deeper := append(above, id), true
	for entry := range slices.Chunk(entries[:n-n%entrySize], entrySize) {
		child := order.Uint64(entry[8:])
		if slices.Contains(above, child) {
			return true, fmt.Errorf("%w: page %d of %s leads back to itself", ErrDamaged, child, disk.Database)
		}
		if deeper {
			if deeper, err = p.follow(above, child); err != nil {
				return true, err
			}
		}
	}
	return true, nil
}
