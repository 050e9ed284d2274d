package runs

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"

	"gavel/web/judge0/wire"
)

// Find looks a run up.
func (f *Folder) Find(token string) (e Entry, found bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.byToken[token]; r != nil {
		return r.Entry, true
	}
	return Entry{}, false
}

// Everyone is the owner whose runs are all runs.
const Everyone = ^uint64(0)

// Each visits an owner's runs, newest first, and counts them. visit must not use the Folder.
func (f *Folder) Each(owner uint64, visit func(*Entry) (more bool)) (total int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := &f.all
	if owner != Everyone {
		s = f.shelvesLocked(owner)[1]
	}
	for place := s.runs.Back(); place != nil; place = place.Prev() {
		if r, _ := place.Value.(*run); !visit(&r.Entry) {
			break
		}
	}
	return s.runs.Len()
}

// Await returns when the runs have finished or are gone, or ctx has ended.
func (f *Folder) Await(ctx context.Context, tokens []string) {
	for _, token := range tokens {
		f.await(ctx, token)
	}
}

func (f *Folder) await(ctx context.Context, token string) {
	f.mu.Lock()
	r := f.byToken[token]
	if r == nil || r.Status.Final() {
		f.mu.Unlock()
		return
	}
	if r.done == nil {
		r.done = make(chan struct{})
	}
	done := r.done
	f.mu.Unlock()
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// Read gives a run, with its request or only that request's language. It gives nil for a run
// that is gone. One whose result is lost runs again. One whose request is lost has the status InternalError, and says so.
func (f *Folder) Read(token string, withRequest bool) (*wire.Submission, error) {
	// The file is opened under the lock, since finishing renames it.
	f.mu.Lock()
	r := f.byToken[token]
	if r == nil {
		f.mu.Unlock()
		return nil, nil
	}
	e := r.onDisk()
	s := &wire.Submission{Token: e.Token, Created: e.Created, Request: wire.Request{Language: e.Language}, Result: wire.Result{Status: e.Status}}
	if r.unsaved != nil {
		s.Result = *r.unsaved
	}
	if !withRequest && e.resultSize == 0 {
		f.mu.Unlock()
		return s, nil
	}
	file, err := os.Open(f.path(&e))
	f.mu.Unlock()
	defer file.Close()

	if err == nil && withRequest {
		err = readPart(file, 0, e.requestSize, &s.Request)
	}
	if err == nil && e.resultSize > 0 {
		if err = readPart(file, e.requestSize, e.resultSize, &s.Result); errors.Is(err, errDamaged) {
			s.Result, err = wire.Result{Status: wire.InQueue}, f.reopen(e)
		}
	}
	if errors.Is(err, errDamaged) || errors.Is(err, fs.ErrNotExist) {
		slog.Warn("a run's file is lost or damaged", "run", token)
		s.Result, err = wire.Result{Status: wire.InternalError, Message: "The server lost this run's data. Submit it again."}, nil
	}
	return s, err
}
