package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/store/backup"
)

// migrations each lead from one format of the data folder to the next, the first from format 1.
// A new format also needs its sample folder: see TestEveryFormatOpensWhole.
var migrations []func(*bolt.Tx) error

func currentFormat() uint64 { return 1 + uint64(len(migrations)) }

// migrate takes a backup, and then brings older data up to date. All steps commit
// together, so after a failure the earlier gavel still opens the folder.
func (s *Store) migrate(from uint64) error {
	if from == currentFormat() {
		return nil
	}
	vault, err := backup.DefaultVault(s.dir)
	if err == nil {
		err = vault.Take(context.Background(), s, backup.Migration, backup.Retention{Newest: 3}, time.Now())
	}
	// A file that was lost before is no reason to keep the judge down.
	if _, lacking := errors.AsType[*backup.Incomplete](err); err != nil && !lacking {
		return fmt.Errorf("the data is unchanged, since the backup before its upgrade to format %d failed: %w", currentFormat(), err)
	}
	slog.Info("upgrading the data folder", "from", from, "to", currentFormat(), "backup", vault.Dir)
	return s.db.Update(func(tx *bolt.Tx) error {
		for _, step := range migrations[from-1:] {
			if err := step(tx); err != nil {
				return fmt.Errorf("the data is unchanged, since its upgrade from format %d failed: %w", from, err)
			}
		}
		return put(tx.Bucket(metaBucket), formatKey, currentFormat())
	})
}
