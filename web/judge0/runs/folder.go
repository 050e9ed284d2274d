package runs

import (
	"container/list"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/uuid"

	"gavel/web/judge0/wire"
)

// ErrFull refuses new runs while unfinished ones take too much of the room.
var ErrFull = errors.New("queue is full")

// Folder keeps runs within its room, one file each. Past it, the account whose finished
// runs take the most loses its oldest, so that nobody can push out a modest user's.
type Folder struct {
	dir  string
	room int64
	// again queues a run whose result was lost.
	again func(Entry)

	mu       sync.Mutex
	byToken  map[string]*run
	all      shelf
	accounts map[uint64]*shelf
}

// shelf is a set of runs, oldest first, and the room that they take.
type shelf struct {
	runs                 list.List
	finished, unfinished int64
}

type run struct {
	Entry
	places [2]*list.Element // on the shelves of everyone and of its owner
	// done is made by the first who waits, and closed at the end.
	done chan struct{}
	// unsaved is a result that the disk would not take.
	unsaved *wire.Result
}

func openFolder(dir string, room int64) (*Folder, error) {
	f := &Folder{dir: dir, room: room, byToken: map[string]*run{}, accounts: map[uint64]*shelf{}}
	files, err := os.ReadDir(dir) // Names sort by time.
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		if e, ok := parseName(file.Name()); ok {
			f.shelveLocked(e)
		}
	}
	f.trimLocked()
	return f, nil
}

func (f *Folder) path(e *Entry) string { return filepath.Join(f.dir, e.name()) }

func (f *Folder) shelvesLocked(owner uint64) [2]*shelf {
	if f.accounts[owner] == nil {
		f.accounts[owner] = new(shelf)
	}
	return [2]*shelf{&f.all, f.accounts[owner]}
}

// countLocked adds a run's size to its shelves or, with a sign of -1, takes it off.
func (f *Folder) countLocked(r *run, sign int64) {
	for _, s := range f.shelvesLocked(r.Owner) {
		if r.Status.Final() {
			s.finished += sign * r.Size()
		} else {
			s.unfinished += sign * r.Size()
		}
	}
}

func (f *Folder) changeLocked(r *run, to Entry) {
	f.countLocked(r, -1)
	r.Entry = to
	f.countLocked(r, 1)
}

func (f *Folder) shelveLocked(e Entry) {
	r := &run{Entry: e}
	for i, s := range f.shelvesLocked(r.Owner) {
		r.places[i] = s.runs.PushBack(r)
	}
	f.byToken[r.Token] = r
	f.countLocked(r, 1)
}

func (f *Folder) removeLocked(r *run) {
	f.countLocked(r, -1)
	for i, s := range f.shelvesLocked(r.Owner) {
		s.runs.Remove(r.places[i])
	}
	delete(f.byToken, r.Token)
	r.wake()
	if err := os.Remove(f.path(new(r.onDisk()))); err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("cannot remove a run", "error", err)
	}
}

// onDisk is the entry as its file is named.
func (r *run) onDisk() Entry {
	e := r.Entry
	if r.unsaved != nil {
		e.Status, e.resultSize = wire.InQueue, 0
	}
	return e
}

func (r *run) wake() {
	if r.done != nil {
		close(r.done)
		r.done = nil
	}
}

func (f *Folder) trimLocked() {
	for f.all.finished > 0 && f.all.finished+f.all.unfinished > f.room {
		largest := new(shelf)
		for _, s := range f.accounts {
			if s.finished > largest.finished {
				largest = s
			}
		}
		f.removeLocked(largest.oldestFinished())
	}
}

func (s *shelf) oldestFinished() *run {
	for place := s.runs.Front(); place != nil && s.finished > 0; place = place.Next() {
		if r, _ := place.Value.(*run); r.Status.Final() {
			return r
		}
	}
	return nil
}

// expire removes the finished runs from before a time. It lets readers in between them.
func (f *Folder) expire(before time.Time) {
	f.mu.Lock()
	var old []string
	for place := f.all.runs.Front(); place != nil; place = place.Next() {
		r, _ := place.Value.(*run)
		if !r.Created.Before(before) {
			break
		}
		if r.Status.Final() {
			old = append(old, r.Token)
		}
	}
	f.mu.Unlock()
	for _, token := range old {
		f.Remove(token)
	}
}

// Remove forgets a run, if it is there.
func (f *Folder) Remove(token string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.byToken[token]; r != nil {
		f.removeLocked(r)
	}
}

// add keeps all of the requests or none, and returns their tokens.
func (f *Folder) add(owner uint64, requests []*wire.Request) (tokens []string, err error) {
	entries, contents, size := make([]Entry, len(requests)), make([][]byte, len(requests)), int64(0)
	for i, request := range requests {
		if contents[i], err = json.Marshal(request); err != nil {
			return nil, err
		}
		entries[i] = Entry{
			Token: uuid.NewString(), Owner: owner, Created: time.Now(), Language: request.Language,
			Status: wire.InQueue, requestSize: int64(len(contents[i])),
		}
		tokens, size = append(tokens, entries[i].Token), size+entries[i].Size()
	}
	if !f.hasRoom(owner, size) {
		return nil, ErrFull
	}
	err = os.MkdirAll(f.dir, 0o700)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = writePart(f.path(&entries[i]), os.O_CREATE, 0, contents[i])
	}
	if err != nil {
		for i := range entries {
			_ = os.Remove(f.path(&entries[i])) // Some were never made.
		}
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, e := range entries {
		f.shelveLocked(e)
	}
	f.trimLocked()
	return tokens, nil
}

// hasRoom lets unfinished runs take half of the room, and one account's a quarter.
func (f *Folder) hasRoom(owner uint64, size int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.all.unfinished+size <= f.room/2 && f.shelvesLocked(owner)[1].unfinished+size <= f.room/4
}

// MaxQueue is how many small runs one account may have unfinished.
func (f *Folder) MaxQueue() int64 { return f.room / 4 / block }

func (f *Folder) begin(token string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.byToken[token]; r != nil {
		r.Status = wire.Processing
	}
}

// finish gives a run its result.
func (f *Folder) finish(token string, result wire.Result) {
	e, found := f.Find(token)
	if !found {
		return
	}
	result.Finished = time.Now()
	data, err := json.Marshal(result)
	before := f.path(&e)
	if err == nil {
		err = writePart(before, 0, e.requestSize, data)
	}
	e.Status, e.resultSize = result.Status, int64(len(data))

	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.byToken[token]
	if r == nil {
		return
	}
	if err == nil {
		err = os.Rename(before, f.path(&e))
	}
	if err != nil {
		slog.Warn("a run's result is kept only in memory", "error", err)
		r.unsaved = &result
	}
	f.changeLocked(r, e)
	r.wake()
	f.trimLocked()
}
