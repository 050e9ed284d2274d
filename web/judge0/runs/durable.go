package runs

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"gavel/store/disk"
	"gavel/web/judge0/wire"
)

// Sync makes runs outlive a loss of power. They go on running meanwhile, and
// their syncs are made at once, so that the file system commits them together.
func (f *Folder) Sync(tokens []string) error {
	var syncs errgroup.Group
	for _, token := range tokens {
		syncs.Go(func() error {
			file, err := f.open(token)
			if file == nil {
				return err
			}
			return errors.Join(file.Sync(), file.Close())
		})
	}
	return errors.Join(disk.Sync(f.dir, filepath.Dir(f.dir)), syncs.Wait())
}

// open gives no file for a run that is gone.
func (f *Folder) open(token string) (*os.File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.byToken[token]
	if r == nil {
		return nil, nil
	}
	return os.Open(f.path(new(r.onDisk())))
}

// reopen queues a finished run again. A loss of power can keep its file's final name and not its result.
func (f *Folder) reopen(e Entry) error {
	f.mu.Lock()
	r := f.byToken[e.Token]
	if r == nil || r.Entry != e { // another reader came first
		f.mu.Unlock()
		return nil
	}
	unfinished := e
	unfinished.Status, unfinished.resultSize = wire.InQueue, 0
	err := os.Rename(f.path(&e), f.path(&unfinished))
	if err == nil {
		f.changeLocked(r, unfinished)
	}
	f.mu.Unlock()
	if err == nil {
		f.again(unfinished)
	}
	return err
}
