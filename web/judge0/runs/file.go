package runs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"gavel/web/judge0/wire"
)

// Entry is what is known of a run without reading its file. It is also the
// file's name, so a start needs only to list the folder.
//
// The file holds the request in JSON, and later the result too. It gets its
// final name once the result is whole.
type Entry struct {
	Token    string
	Owner    uint64
	Created  time.Time
	Language int
	Status   wire.Status

	requestSize, resultSize int64
}

const (
	nameFormat = "v1 %d %s %d %d %d %d %d"
	// block is the least that a file takes of a disk.
	block = 4 << 10
)

// Size is the room that the run takes.
func (e *Entry) Size() int64 { return (e.requestSize + e.resultSize + block - 1) / block * block }

// ReadSize is how much Folder.Read reads.
func (e *Entry) ReadSize(withRequest bool) int64 {
	if withRequest {
		return e.requestSize + e.resultSize
	}
	return e.resultSize
}

func (e *Entry) name() string {
	status := e.Status
	if !status.Final() {
		status = wire.InQueue
	}
	return strings.ReplaceAll(fmt.Sprintf(nameFormat, e.Created.UnixNano(), e.Token, e.Owner, e.Language, status, e.requestSize, e.resultSize), " ", "_")
}

func parseName(name string) (e Entry, ok bool) {
	var created int64
	_, err := fmt.Sscanf(strings.ReplaceAll(name, "_", " "), nameFormat, &created, &e.Token, &e.Owner, &e.Language, &e.Status, &e.requestSize, &e.resultSize)
	e.Created = time.Unix(0, created)
	return e, err == nil && e.Status >= wire.InQueue && e.Status <= wire.ExecFormatError && e.name() == name
}

// errDamaged is for a file that the machine lost part of.
var errDamaged = errors.New("the run's file is damaged")

func readPart(file *os.File, offset, size int64, into any) error {
	data := make([]byte, size)
	_, err := file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) || err == nil && json.Unmarshal(data, into) != nil {
		return errDamaged
	}
	return err
}

func writePart(path string, flags int, offset int64, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(data, offset)
	return errors.Join(err, file.Close())
}
