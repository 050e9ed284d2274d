// Package backup copies a data folder, keeps such copies, and reads them back.
//
// A backup is a list and the content that it names by hash: the database in
// pieces, and the stored files. A Vault is a folder of many lists over one pool
// of content, so a new backup writes only what has changed. An archive is a zip
// with the same layout and one list. The list is written last, so a backup that
// was cut short does not exist. A Keeper takes backups on a schedule.
package backup

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"time"

	"gavel/store/disk"
)

// Kind says why a backup was taken. Each kind has its own retention.
type Kind string

// The kinds.
const (
	Daily     Kind = "daily"
	Contest   Kind = "contest"
	Migration Kind = "migration"
	Manual    Kind = "manual"
)

// Label is what the name of a backup's list tells.
type Label struct {
	// Number orders a vault's backups, since a clock may be set back.
	Number int
	Kind   Kind
	Taken  time.Time
	// Origin tells one judge's data from another's.
	Origin string
}

// stampLayout has no colons, which a FAT disk refuses.
const stampLayout = "2006-01-02T150405Z"

var labelPattern = regexp.MustCompile(`^(\d{6,18})-([a-z]+)-([0-9T-]+Z)-([0-9a-z]+)\.json$`)

// FileName is the name of the backup's list.
func (l Label) FileName() string {
	return fmt.Sprintf("%06d-%s-%s-%s.json", l.Number, l.Kind, l.Taken.UTC().Format(stampLayout), l.Origin)
}

func parseLabel(name string) (Label, bool) {
	parts := labelPattern.FindStringSubmatch(name)
	if parts == nil {
		return Label{}, false
	}
	number, _ := strconv.Atoi(parts[1]) // the pattern bounds it
	taken, err := time.Parse(stampLayout, parts[3])
	label := Label{number, Kind(parts[2]), taken, parts[4]}
	return label, err == nil && label.FileName() == name
}

// labels lists the backups in a vault or an archive, newest first.
func labels(root fs.FS) (found []Label, err error) {
	entries, err := fs.ReadDir(root, ".")
	for _, entry := range entries {
		if label, ok := parseLabel(entry.Name()); ok {
			found = append(found, label)
		}
	}
	slices.SortFunc(found, func(a, b Label) int { return cmp.Compare(b.Number, a.Number) })
	return found, err
}

const (
	listFormat = 1
	// pieceSize is the unit in which a changed database is copied.
	pieceSize = 1 << 20
	// maxList has room for two million hashes.
	maxList = 128 << 20
)

// list names a backup's content, by SHA-256.
type list struct {
	Format int `json:"format"`
	// Database is its pieces, in order.
	Database []string `json:"database"`
	Files    []string `json:"files"`
}

func (l list) all() []string { return slices.Concat(l.Database, l.Files) }

func readList(root fs.FS, label Label) (l list, err error) {
	f, err := root.Open(label.FileName())
	if err != nil {
		return l, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxList))
	if err != nil {
		return l, fmt.Errorf("read %s: %w", label.FileName(), err)
	}
	err = json.Unmarshal(data, &l)
	if l.Format > listFormat {
		return l, fmt.Errorf("%s has format %d, from a newer gavel: upgrade gavel", label.FileName(), l.Format)
	}
	if err != nil || len(l.Database) == 0 || l.Files == nil || slices.ContainsFunc(l.all(), func(h string) bool { return !disk.IsHash(h) }) {
		return l, fmt.Errorf("%w: its list, %s, cannot be read", ErrDamaged, label.FileName())
	}
	return l, nil
}

// ErrDamaged marks a backup that cannot be restored.
var ErrDamaged = errors.New("the backup is damaged")

// Incomplete is the error of a backup that has the database, but not all of its files.
type Incomplete struct{ Hashes []string }

func (e *Incomplete) Error() string {
	return fmt.Sprintf("the backup lacks %d of the stored files, or has them damaged", len(e.Hashes))
}

func incomplete(hashes []string) error {
	if len(hashes) == 0 {
		return nil
	}
	return &Incomplete{hashes}
}
