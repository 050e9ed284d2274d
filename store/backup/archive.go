package backup

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"gavel/store/disk"
)

// archive is a zip that is being written. It is not compressed, so that it is as fast as the disk.
type archive struct {
	mu    sync.Mutex
	zip   *zip.Writer
	taken time.Time
}

func (*archive) has(string) bool { return false }

func (a *archive) add(hash string, _ int64, content io.Reader) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	entry, err := a.create(disk.HashPath(hash))
	if err != nil {
		return err
	}
	return disk.Copy(entry, content)
}

func (a *archive) create(name string) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Modified: a.taken}
	header.SetMode(0o600)
	return a.zip.CreateHeader(header)
}

// WriteArchive streams a backup as one zip. It leaves out damaged files, which SaveArchive then reports.
func WriteArchive(ctx context.Context, source Source, w io.Writer) error {
	if err := source.CheckRecords(ctx); err != nil {
		return err
	}
	a := &archive{zip: zip.NewWriter(bufio.NewWriterSize(w, pieceSize)), taken: time.Now()}
	content, _, err := save(ctx, source, a)
	if err != nil {
		return err
	}
	entry, err := a.create(Label{1, Manual, a.taken, source.Origin()}.FileName())
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(entry).Encode(content), a.zip.Close())
}

// SaveArchive stores the archive that write gives at path, for its owner alone. It
// gets that name only once it has been read back from the disk and verified.
// After an *Incomplete error the file is there too.
func SaveArchive(ctx context.Context, path string, write func(io.Writer) error) (summary Summary, err error) {
	var lacking *Incomplete
	err = disk.Write(path, 0o600, func(f *os.File) error {
		if err := write(disk.Eagerly(f)); err != nil {
			return err
		}
		if err := disk.Flush(f); err != nil {
			return err
		}
		b, err := Open(ctx, f.Name())
		if err == nil {
			defer b.Close()
			summary, err = b.Verify(ctx)
		}
		if err != nil && !errors.As(err, &lacking) {
			return fmt.Errorf("read it back: %w", err)
		}
		return nil
	})
	if err == nil {
		err = disk.Sync(filepath.Dir(path))
	}
	if err == nil && lacking != nil {
		err = lacking
	}
	return summary, err
}
