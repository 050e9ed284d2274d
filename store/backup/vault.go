package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"gavel/store/disk"
)

// Vault is a folder of backups that share their content.
type Vault struct {
	Dir string
	// Reserve is the room, in bytes, that a backup leaves free on the disk.
	Reserve int64
}

// DefaultVault returns the vault within a data folder, which it creates if need be.
func DefaultVault(data string) (Vault, error) {
	v := Vault{Dir: DefaultFolder(data)}
	if err := os.MkdirAll(v.Dir, 0o700); err != nil {
		return v, err
	}
	return v, disk.Sync(data)
}

func (v Vault) lock(ctx context.Context) (io.Closer, error) {
	// Its files would be swept as a vault's, and its server never gives up the lock.
	if _, err := os.Stat(filepath.Join(v.Dir, disk.Database)); err == nil {
		return nil, fmt.Errorf("%s is a data folder, not a folder of backups such as %s", v.Dir, DefaultFolder(v.Dir))
	}
	return disk.Lock(ctx, v.Dir)
}

// Labels lists the backups, newest first.
func (v Vault) Labels() ([]Label, error) { return labels(os.DirFS(v.Dir)) }

// CopyFile writes the content with a hash, and fails unless the vault has it intact.
func (v Vault) CopyFile(w io.Writer, hash string) error { return copyContent(w, os.DirFS(v.Dir), hash) }

// Take adds a backup, and then removes those of its kind and origin that keep does not spare.
// What it writes is read back. Unless it is for a contest, it also checks the database first,
// and replaces what has decayed in the vault. After an *Incomplete error the backup is there too.
func (v Vault) Take(ctx context.Context, source Source, kind Kind, keep Retention, now time.Time) error {
	lock, err := v.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	all, err := v.Labels()
	if err != nil {
		return err
	}
	label := Label{1, kind, now, source.Origin()}
	t := &taking{Vault: v, thorough: kind != Contest, unsynced: map[string]bool{}}
	if len(all) > 0 {
		label.Number = all[0].Number + 1
		t.durable, _ = v.named(all[:1]) // without it, everything is read
	}
	if t.thorough {
		if err := source.CheckRecords(ctx); err != nil {
			return err
		}
	}
	content, lost, err := save(ctx, source, t)
	if err == nil {
		err = t.commit(label, content)
	}
	if err != nil {
		if ctx.Err() == nil { // what a stopped backup wrote serves the next
			_ = v.sweep(all) // the first error tells more
		}
		return err
	}
	return errors.Join(incomplete(lost), v.prune(append([]Label{label}, all...), keep))
}

// taking is a vault as the pool of one new backup.
type taking struct {
	Vault
	thorough bool
	// durable is what the last backup names, and so has been synced.
	durable map[string]bool

	mu       sync.Mutex
	unsynced map[string]bool // folders
	// writing is the size of the content that is on its way to the disk.
	writing int64
}

func (t *taking) has(hash string) bool {
	path := filepath.Join(t.Dir, disk.HashPath(hash))
	if t.durable[hash] && !t.thorough {
		_, err := os.Stat(path)
		return err == nil
	}
	sound := disk.Verify(path, hash) == nil
	if !sound || !t.durable[hash] {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.unsynced[filepath.Dir(path)], t.unsynced[filepath.Join(t.Dir, disk.Files)], t.unsynced[t.Dir] = true, true, true
	}
	return sound
}

func (t *taking) add(hash string, size int64, content io.Reader) error {
	defer t.claim(-size)
	free, err := disk.Free(t.Dir)
	if claimed := t.claim(size); err == nil && free-claimed < t.Reserve {
		err = fmt.Errorf("the disk of %s has too little room, with %d MiB free", t.Dir, free>>20)
	}
	path := filepath.Join(t.Dir, disk.HashPath(hash))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	return disk.Write(path, 0o600, func(f *os.File) error {
		if err := errors.Join(disk.Copy(disk.Eagerly(f), content), disk.Flush(f)); err != nil {
			return err
		}
		if err := disk.Verify(f.Name(), hash); err != nil {
			return fmt.Errorf("read back %s: %w", path, err)
		}
		return nil
	})
}

func (t *taking) claim(size int64) int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.writing += size
	return t.writing
}

func (t *taking) commit(label Label, content list) error {
	if err := disk.Sync(slices.Collect(maps.Keys(t.unsynced))...); err != nil {
		return err
	}
	err := disk.Write(filepath.Join(t.Dir, label.FileName()), 0o600, func(f *os.File) error { return json.NewEncoder(f).Encode(content) })
	if err != nil {
		return err
	}
	return disk.Sync(t.Dir)
}

// prune applies a retention to the backups that are like the first.
func (v Vault) prune(all []Label, keep Retention) error {
	alike := slices.DeleteFunc(slices.Clone(all), func(l Label) bool { return l.Kind != all[0].Kind || l.Origin != all[0].Origin })
	for _, old := range keep.expired(alike) {
		if err := os.Remove(filepath.Join(v.Dir, old.FileName())); err != nil {
			return err
		}
		all = slices.DeleteFunc(all, func(l Label) bool { return l == old })
	}
	// A list that came back after a power cut would name what is gone.
	if err := disk.Sync(v.Dir); err != nil {
		return err
	}
	return v.sweep(all)
}

// sweep removes the content that no backup names, and unfinished files. It leaves all else in the folder.
func (v Vault) sweep(all []Label) error {
	named, err := v.named(all)
	if err != nil {
		return fmt.Errorf("old backups cannot be cleared out of %s until this one is deleted: %w", v.Dir, err)
	}
	content, _ := fs.Glob(os.DirFS(v.Dir), disk.Files+"/??/*") // the patterns are sound
	unwanted, _ := fs.Glob(os.DirFS(v.Dir), "*.json.*"+disk.Unfinished)
	for _, path := range content {
		if hash, _, _ := strings.Cut(filepath.Base(path), "."); disk.IsHash(hash) && !named[filepath.Base(path)] {
			unwanted = append(unwanted, path)
		}
	}
	for _, path := range unwanted {
		err = errors.Join(err, os.Remove(filepath.Join(v.Dir, path)))
	}
	return err
}

func (v Vault) named(all []Label) (map[string]bool, error) {
	named := map[string]bool{}
	for _, label := range all {
		content, err := readList(os.DirFS(v.Dir), label)
		if err != nil {
			return nil, err
		}
		for _, hash := range content.all() {
			named[hash] = true
		}
	}
	return named, nil
}
