package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"gavel/store/disk"
)

// Backup is one backup, open for reading.
type Backup struct {
	io.Closer
	Label
	root    fs.FS
	content list
}

// Summary describes a backup that has been read.
type Summary struct {
	Taken time.Time `json:"taken"`
	Files int       `json:"files"`
	Bytes int64     `json:"bytes"`
}

// Open opens an archive, a vault's list, or a vault, which stands for its newest backup.
func Open(ctx context.Context, path string) (*Backup, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	b := &Backup{}
	label, isList := parseLabel(filepath.Base(path))
	switch {
	case isList:
		path = filepath.Dir(path)
		fallthrough
	case info.IsDir():
		b.root = os.DirFS(path)
		b.Closer, err = Vault{Dir: path}.lock(ctx) // so that nothing is pruned meanwhile
	case info.Mode().IsRegular():
		b.root, b.Closer, err = openArchive(path)
	default:
		err = fmt.Errorf("%s is neither a file nor a folder", path)
	}
	if err != nil {
		return nil, err
	}
	if b.Label = label; !isList {
		b.Label, err = newest(b.root, path)
	}
	if err == nil {
		b.content, err = readList(b.root, b.Label)
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func openArchive(path string) (fs.FS, io.Closer, error) {
	archive, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = fmt.Errorf("%s is not a gavel backup, or has been cut short", path)
	}
	return archive, archive, err
}

func newest(root fs.FS, path string) (Label, error) {
	all, err := labels(root)
	if err != nil {
		return Label{}, fmt.Errorf("read %s: %w", path, err)
	}
	if len(all) == 0 {
		return Label{}, fmt.Errorf("%s holds no gavel backup", path)
	}
	var choices []string
	seen := map[string]bool{}
	for _, label := range all {
		if !seen[label.Origin] {
			seen[label.Origin], choices = true, append(choices, filepath.Join(path, label.FileName()))
		}
	}
	if len(choices) > 1 {
		return Label{}, fmt.Errorf("%s holds backups of %d different judges. Name the newest of one:\n%s", path, len(choices), strings.Join(choices, "\n"))
	}
	return all[0], nil
}

// Verify reads all of the backup. It returns an *Incomplete if only files are at fault.
func (b *Backup) Verify(ctx context.Context) (Summary, error) {
	discard := func(copyTo func(io.Writer) error) error { return copyTo(io.Discard) }
	return b.read(ctx,
		func(_ int64, copyTo func(io.Writer) error) error { return discard(copyTo) },
		func(_ string, copyTo func(io.Writer) error) error { return discard(copyTo) })
}

// Extract is Verify that also writes the backup out as a new data folder, durably.
func (b *Backup) Extract(ctx context.Context, dir string) (summary Summary, err error) {
	folders := []string{dir, filepath.Join(dir, disk.Files)}
	for _, hash := range b.content.Files {
		folders = append(folders, filepath.Dir(filepath.Join(dir, disk.HashPath(hash))))
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)
	for _, folder := range folders {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return summary, err
		}
	}
	var lacking *Incomplete
	err = disk.Write(filepath.Join(dir, disk.Database), 0o600, func(db *os.File) (err error) {
		summary, err = b.read(ctx,
			func(offset int64, copyTo func(io.Writer) error) error { return copyTo(io.NewOffsetWriter(db, offset)) },
			func(hash string, copyTo func(io.Writer) error) error {
				return disk.Write(filepath.Join(dir, disk.HashPath(hash)), 0o444, func(f *os.File) error { return copyTo(f) })
			})
		if errors.As(err, &lacking) {
			return nil
		}
		return err
	})
	if err == nil {
		err = disk.Sync(folders...)
	}
	if err == nil && lacking != nil {
		err = lacking
	}
	return summary, err
}

// read offers each piece of the database, with its offset, and each file, with its hash.
func (b *Backup) read(ctx context.Context, piece func(int64, func(io.Writer) error) error, file func(string, func(io.Writer) error) error) (Summary, error) {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(disk.Workers)
	var size atomic.Int64
	content := func(hash string) func(io.Writer) error {
		return func(w io.Writer) error {
			out := &output{w: w, ctx: ctx, size: &size}
			if err := copyContent(out, b.root, hash); err != nil && out.err == nil && !errors.Is(err, fs.ErrPermission) {
				return fmt.Errorf("%w: %s: %w", ErrDamaged, disk.HashPath(hash), err)
			} else if err != nil {
				return err
			}
			return ctx.Err()
		}
	}
	for i, hash := range b.content.Database {
		workers.Go(func() error { return piece(int64(i)*pieceSize, content(hash)) })
	}
	var mu sync.Mutex
	var lost []string
	for _, hash := range b.content.Files {
		workers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := file(hash, content(hash)); !errors.Is(err, ErrDamaged) {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			lost = append(lost, hash)
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return Summary{}, err
	}
	return Summary{b.Taken, len(b.content.Files) - len(lost), size.Load()}, incomplete(lost)
}

// output keeps its own error, so that a full disk is not blamed on the backup.
type output struct {
	w    io.Writer
	ctx  context.Context
	size *atomic.Int64
	err  error
}

func (o *output) Write(data []byte) (n int, _ error) {
	if o.err = o.ctx.Err(); o.err == nil {
		n, o.err = o.w.Write(data)
	}
	o.size.Add(int64(n))
	return n, o.err
}

func copyContent(w io.Writer, root fs.FS, hash string) error {
	f, err := root.Open(disk.HashPath(hash))
	if err != nil {
		return err
	}
	defer f.Close()
	return disk.CopyHashed(w, f, hash)
}
