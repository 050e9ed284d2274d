package tree

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"regexp"
	"strings"
)

// An archive may unpack to freeSize whatever its own size, and beyond that to
// maxRatio times its size, up to maxSize. The archives inside it share that room.
const (
	freeSize = 2 << 30
	maxRatio = 200
	maxSize  = 32 << 30
)

const (
	maxIndexSize = 48 << 20
	maxLinkSize  = 4096

	encryptedFlag    = 1
	utf8Flag         = 1 << 11
	unicodePathField = 0x7075
)

// Unzip returns the tree inside e, a zip archive whose bytes content holds until
// the tree is done with. It checks the whole index and unpacks nothing but links.
func (e *Entry) Unzip(content io.ReaderAt) (*Entry, error) {
	index := &meteredReader{content, maxIndexSize}
	archive, err := zip.NewReader(index, e.Size())
	if errors.Is(err, errTooMany) || err == nil && len(archive.File) > MaxEntries {
		return nil, errTooMany
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("the zip archive is damaged or incomplete: %w", err)
	}
	index.left = unmetered
	archive.RegisterDecompressor(zip.Deflate, inflate)

	room := min(max(freeSize, maxRatio*e.Size()), maxSize)
	if e.view.room != nil {
		room = *e.view.room
	}
	b := builder{root: &node{isDir: true, children: map[string]*node{}}, room: room, decode: zipNameDecoder(archive.File)}
	for _, f := range archive.File {
		name := strings.ReplaceAll(b.name(f), `\`, "/")
		if err := b.add(name, f); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if e.view.room == nil {
		return newRoot(e.Stem(), b.root, &b.room), nil
	}
	*e.view.room = b.room
	return newRoot(e.Stem(), b.root, e.view.room), nil
}

// meteredReader stops an endless index before it fills the memory.
type meteredReader struct {
	io.ReaderAt
	left int
}

const unmetered = math.MaxInt

func (m *meteredReader) ReadAt(p []byte, off int64) (int, error) {
	if m.left != unmetered {
		if m.left -= len(p); m.left < 0 {
			return 0, errTooMany
		}
	}
	return m.ReaderAt.ReadAt(p, off)
}

func zipNameDecoder(files []*zip.File) func(string) string {
	var unmarked []string
	for _, f := range files {
		if f.Flags&utf8Flag == 0 {
			unmarked = append(unmarked, f.Name)
		}
	}
	return nameDecoder(unmarked)
}

// builder makes a tree of an archive's index.
type builder struct {
	root   *node
	nodes  int
	room   int64
	decode func(string) string
}

func (b *builder) name(f *zip.File) string {
	if f.Flags&utf8Flag != 0 {
		return nameDecoder([]string{f.Name})(f.Name)
	}
	// Some archivers repeat the name in UTF-8, after a version byte and the name's checksum.
	for extra := f.Extra; len(extra) >= 4; {
		id, end := binary.LittleEndian.Uint16(extra), 4+int(binary.LittleEndian.Uint16(extra[2:]))
		if end > len(extra) {
			break
		}
		if id == unicodePathField && end > 9 && binary.LittleEndian.Uint32(extra[5:]) == crc32.ChecksumIEEE([]byte(f.Name)) {
			return strings.ToValidUTF8(string(extra[9:end]), "?")
		}
		extra = extra[end:]
	}
	return b.decode(f.Name)
}

var escaping = regexp.MustCompile(`^/|^[A-Za-z]:/|(^|/)\.\.(/|$)`)

func (b *builder) add(name string, f *zip.File) error {
	switch {
	case escaping.MatchString(name):
		return errors.New("the path leaves the package")
	case strings.ContainsRune(name, 0):
		return errors.New("the name holds a zero byte")
	case strings.Count(name, "/") > MaxDepth:
		return errTooDeep
	case f.Flags&encryptedFlag != 0:
		return errors.New("the file is encrypted; make the zip without a password")
	case f.UncompressedSize64 > 0 && f.Method != zip.Store && f.Method != zip.Deflate:
		return fmt.Errorf("compression method %d is not supported; make the zip with Deflate", f.Method)
	case f.UncompressedSize64 > uint64(b.room):
		return fmt.Errorf("the archive unpacks to too much: the limit is %d GiB, or %d times its own size up to %d GiB",
			freeSize>>30, maxRatio, maxSize>>30)
	}
	b.room -= int64(f.UncompressedSize64)

	n, err := b.place(name, strings.HasSuffix(name, "/") || f.Mode().IsDir())
	if err != nil || n.isDir {
		return err
	}
	n.zipped, n.size = f, int64(f.UncompressedSize64)
	if f.Mode()&fs.ModeSymlink != 0 {
		n.link, err = b.readLink(f)
	}
	return err
}

// place makes the node for a path, and the folders above it.
func (b *builder) place(name string, isDir bool) (*node, error) {
	at := b.root
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if part == "" || part == "." {
			continue
		}
		wantDir := isDir || i < len(parts)-1
		next := at.children[part]
		if next == nil {
			if b.nodes++; b.nodes > MaxEntries {
				return nil, errTooMany
			}
			next = &node{parent: at, isDir: wantDir}
			if wantDir {
				next.children = map[string]*node{}
			}
			at.children[part] = next
		} else if !wantDir || !next.isDir {
			return nil, fmt.Errorf("the archive holds %s twice", part)
		}
		at = next
	}
	return at, nil
}

func (b *builder) readLink(f *zip.File) (string, error) {
	if f.UncompressedSize64 > maxLinkSize {
		return "", errors.New("the link's target is too long")
	}
	r, err := openZipped(f)
	if err != nil {
		return "", err
	}
	defer func() { _ = r.Close() }()
	target, err := io.ReadAll(r)
	if f.Flags&utf8Flag != 0 {
		return string(target), err
	}
	return b.decode(string(target)), err
}

func openZipped(f *zip.File) (io.ReadCloser, error) {
	if f.UncompressedSize64 == 0 {
		return io.NopCloser(strings.NewReader("")), nil
	}
	r, err := f.Open()
	if err != nil {
		return nil, damaged(err)
	}
	return zippedFile{r}, nil
}

// zippedFile tells damage to the archive from other faults of a copy.
type zippedFile struct{ io.ReadCloser }

func (z zippedFile) Read(p []byte) (int, error) {
	n, err := z.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

func damaged(err error) error {
	return errors.New("the zip archive is damaged: " + err.Error()) // not wrapped, lest it pass for an end of file
}
