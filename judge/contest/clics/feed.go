package clics

import (
	"crypto/aes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
)

const (
	// batch is how many revisions a feed looks at under one hold of the lock.
	batch = 256
	// flushAt is how much a feed gathers before it writes.
	flushAt = 32 << 10
)

// Feed is one reader's way through a Log, as an event feed.
type Feed struct {
	log    *Log
	reader Reader
	mark   uint64 // of the reader, in its tokens
	next   int
	// joined is where the log ended when the reader first came. Earlier deletions are no news to it.
	joined int
}

// Feed starts at the beginning, or after the event with a token. It is nil unless this log gave that token to this reader.
func (l *Log) Feed(reader Reader, token string) *Feed {
	f := &Feed{log: l}
	f.Widen(reader)
	l.mu.RLock()
	length := len(l.revisions)
	l.mu.RUnlock()
	if token == "" {
		f.joined = length
		return f
	}
	block, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || len(block) != aes.BlockSize {
		return nil
	}
	l.seal.Decrypt(block, block)
	next := binary.BigEndian.Uint64(block)
	if binary.BigEndian.Uint64(block[8:]) != f.mark || next > uint64(length) {
		return nil
	}
	f.next = int(next)
	return f
}

// Widen starts again for a reader who has gained rights, since what those show may lie anywhere in the log.
func (f *Feed) Widen(reader Reader) {
	digest := sha256.Sum256(fmt.Appendf(nil, "%d %q %q", reader.Rights, reader.Team, reader.Account))
	f.reader, f.mark, f.next = reader, binary.BigEndian.Uint64(digest[:]), 0
}

// event is a revision that the reader is to hear of.
type event struct {
	*revision
	position     int
	gone, latest bool
}

// take moves on by one batch. An object that the reader may not see now has no history for it.
func (f *Feed) take(events []event) (_ []event, more bool) {
	f.log.mu.RLock()
	defer f.log.mu.RUnlock()
	for end := min(f.next+batch, len(f.log.revisions)); f.next < end; f.next++ {
		r := f.log.revisions[f.next]
		switch {
		case !r.seen.includes(f.reader):
			if f.next >= f.joined && r.previous != nil && r.previous.seen.includes(f.reader) {
				events = append(events, event{revision: r, position: f.next, gone: true})
			}
		case r.of.latest.seen.includes(f.reader):
			events = append(events, event{revision: r, position: f.next, latest: r == r.of.latest})
		}
	}
	return events, f.next < len(f.log.revisions)
}

// WriteTo writes the events since its last call, a line each.
func (f *Feed) WriteTo(w io.Writer) (written int64, err error) {
	var events []event
	out := lines{Feed: f, block: make([]byte, aes.BlockSize)}
	flush := func(least int) {
		if err == nil && len(out.text) >= least {
			var n int
			n, err = w.Write(out.text)
			written, out.text = written+int64(n), out.text[:0]
		}
	}
	for more := true; more && err == nil; {
		events, more = f.take(events[:0])
		for i := 0; i < len(events) && err == nil; i++ {
			err = out.event(events[i])
			flush(flushAt)
		}
	}
	flush(1)
	return written, err
}

type lines struct {
	*Feed
	text, run text
	block     []byte
}

var null = []byte("null")

// event follows a judgement with its runs, and with the deletion of those that it has no longer.
// Only the last of these lines has a token that lies past the judgement.
func (l *lines) event(e event) (err error) {
	var runs []Run
	o, count := e.of, 0
	if o.kind == Judgements && l.reader.Has(SeesThrough) && (e.gone || e.latest) {
		if e.latest {
			if runs, err = l.log.runs(o.id); err != nil {
				return err
			}
		}
		for sent := o.runsSent.Load(); int(sent) < len(runs) && !o.runsSent.CompareAndSwap(sent, int32(len(runs))); {
			sent = o.runsSent.Load()
		}
		count = int(o.runsSent.Load())
	}
	after := func(line int) int {
		if line == count {
			return e.position + 1
		}
		return e.position
	}
	start, rest := null, []byte(nil)
	if !e.gone {
		start, rest = e.form(l.reader)
	}
	l.add(o.kind, o.id, start, rest, after(0))
	for i := range count {
		data := null
		if i < len(runs) {
			l.run = runs[i].appendTo(l.run[:0])
			data = l.run
		}
		l.add(Runs, runID(o.id, i+1), data, nil, after(i+1))
	}
	return nil
}

func (l *lines) add(kind Kind, id string, start, rest []byte, next int) {
	binary.BigEndian.PutUint64(l.block, uint64(next))
	binary.BigEndian.PutUint64(l.block[8:], l.mark)
	l.log.seal.Encrypt(l.block, l.block)
	line := l.text.quoted(`{"type":`, string(kind)).ref(`,"id":`, ref(id)).raw(`,"data":`)
	line = append(append(line, start...), rest...).raw(`,"token":"`)
	l.text = append(base64.RawURLEncoding.AppendEncode(line, l.block), "\"}\n"...)
}
