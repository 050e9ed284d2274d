package clics

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"sync"
	"sync/atomic"

	"gavel/judge/contest"
)

// Log is every revision of a contest's objects, already encoded. It is safe for concurrent use.
type Log struct {
	runs RunSource
	// seal makes tokens, which would otherwise count the events that their reader was not sent.
	seal cipher.Block

	mu        sync.RWMutex
	revisions []*revision // only ever appended to
	shelves   map[Kind]*shelf
	teams     map[string]*contest.Team
	labels    map[string]bool
	round     int // counts the news
	state     State
	// The drafts are reused for each object, since most news changes few of those that it tells of.
	draft, fullDraft text
}

// RunSource reads a judgement's runs. They are too many to keep in the log.
type RunSource func(judgement string) ([]Run, error)

// shelf has the objects of one kind, oldest first.
type shelf struct {
	objects []*object
	byID    map[string]*object
}

type object struct {
	kind   Kind
	id     string
	latest *revision
	round  int // in which it was last told of
	// runsSent is the most runs of a judgement that any feed has carried.
	runsSent atomic.Int32
}

// revision never changes. One that is for nobody is a deletion.
type revision struct {
	of       *object
	previous *revision
	seen     audience
	data     []byte
	// The privy are given more: the first common bytes of data, and then rest.
	privy  audience
	common int
	rest   []byte
}

// NewLog makes an empty log, whose tokens no other log takes.
func NewLog(runs RunSource) *Log {
	seal, _ := aes.NewCipher([]byte(rand.Text()[:24])) // a valid length
	l := &Log{runs: runs, seal: seal, shelves: map[Kind]*shelf{}}
	for _, kind := range append([]Kind{TheContest, TheState}, Collections...) {
		l.shelves[kind] = &shelf{byID: map[string]*object{}}
	}
	return l
}

// Ended reports whether the log has said that no update will follow. It must be told nothing more.
func (l *Log) Ended() bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.state.EndOfUpdates != Time{}
}

func (l *Log) putLocked(kind Kind, id string, seen audience, value any) {
	l.draft = l.draft[:0].value(value)
	l.reviseLocked(kind, id, revision{seen: seen, data: l.draft})
}

// putTwoLocked stores an object of which the privy see a fuller form.
func (l *Log) putTwoLocked(kind Kind, id string, seen audience, value any, privy audience, fuller any) {
	l.draft, l.fullDraft = l.draft[:0].value(value), l.fullDraft[:0].value(fuller)
	r, full := revision{seen: seen, data: l.draft, privy: privy}, l.fullDraft
	for r.common < min(len(r.data), len(full)) && r.data[r.common] == full[r.common] {
		r.common++
	}
	r.rest = full[r.common:]
	l.reviseLocked(kind, id, r)
}

// reviseLocked copies r's bytes, unless nothing has changed.
func (l *Log) reviseLocked(kind Kind, id string, r revision) {
	s := l.shelves[kind]
	o := s.byID[id]
	if o == nil {
		o = &object{kind: kind, id: id}
		s.byID[id], s.objects = o, append(s.objects, o)
	}
	o.round = l.round
	if was := o.latest; was != nil && was.seen == r.seen && was.privy == r.privy && was.common == r.common &&
		bytes.Equal(was.data, r.data) && bytes.Equal(was.rest, r.rest) {
		return
	}
	r.of, r.previous, r.data, r.rest = o, o.latest, bytes.Clone(r.data), bytes.Clone(r.rest)
	o.latest = new(r)
	l.revisions = append(l.revisions, o.latest)
}

// keepLocked reports whether an object exists, and spares it from this round's sweep.
func (l *Log) keepLocked(kind Kind, id string) bool {
	o := l.shelves[kind].byID[id]
	if o == nil || o.latest.data == nil {
		return false
	}
	o.round = l.round
	return true
}

// sweepLocked deletes the objects that this round has not told of.
func (l *Log) sweepLocked(kind Kind) {
	for _, o := range l.shelves[kind].objects {
		if o.round != l.round {
			l.reviseLocked(kind, o.id, revision{})
		}
	}
}

// form returns the two parts of the object as a reader gets it.
func (r *revision) form(reader Reader) (start, rest []byte) {
	if r.privy.includes(reader) {
		return r.data[:r.common], r.rest
	}
	return r.data, nil
}

// Object returns one object as a reader sees it, or nil. The contest and its state have no id.
func (l *Log) Object(reader Reader, kind Kind, id string) []byte {
	l.mu.RLock()
	defer l.mu.RUnlock()
	o := l.shelves[kind].byID[id]
	if o == nil || !o.latest.seen.includes(reader) {
		return nil
	}
	start, rest := o.latest.form(reader)
	return append(bytes.Clone(start), rest...)
}

// Filter selects the objects whose properties hold these ids. An empty one stands for null.
type Filter map[string]string

// matcher works on encoded objects, in whose texts every quotation mark is escaped.
func (f Filter) matcher() func(start, rest []byte) bool {
	var wanted [][]byte
	for name, id := range f {
		wanted = append(wanted, append([]byte(`"`+name+`":`), encode(ref(id))...))
	}
	var whole []byte
	return func(start, rest []byte) bool {
		for _, property := range wanted {
			if whole = append(append(whole[:0], start...), rest...); !bytes.Contains(whole, property) {
				return false
			}
		}
		return true
	}
}

func (l *Log) visible(reader Reader, kind Kind) (found []*revision) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for _, o := range l.shelves[kind].objects {
		if o.latest.seen.includes(reader) {
			found = append(found, o.latest)
		}
	}
	return found
}

// List returns a JSON array of what a reader sees of a collection. Its pieces are the log's own bytes.
func (l *Log) List(reader Reader, kind Kind, filter Filter) (pieces [][]byte) {
	separator, comma, matches := []byte("["), []byte(","), filter.matcher()
	for _, r := range l.visible(reader, kind) {
		if start, rest := r.form(reader); matches(start, rest) {
			pieces, separator = append(pieces, separator, start, rest), comma
		}
	}
	if pieces == nil {
		pieces = append(pieces, separator)
	}
	return append(pieces, []byte("]"))
}
