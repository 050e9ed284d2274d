package admit

import (
	"container/list"
	"slices"
	"time"
)

// poolClass is one class's part of a pool, guarded by the pool's lock.
type poolClass struct {
	reserve, cap int
	fullCap      int // cap, were the class not narrowed by overload
	callerCap    int
	used         int
	held         map[uint64]int // by signed-in caller
	lines        map[uint64]*list.Element
	turns        list.List // of *line; the front is served next
	waiters      int
	waiting      int           // the waiters' weight
	offered      int           // weight asked for since the last sample
	moved        time.Duration // when a waiter was last served, or the first one came
	holdTime     time.Duration // how long a permit has lately been held
}

// line is one caller's waiters, oldest first.
type line struct{ waiters []*waiter }

// allows looks at the caps of the class and of the caller.
func (c *poolClass) allows(want claim) bool {
	held := c.held[want.caller]
	return c.used == 0 || c.used+want.cost <= c.cap && (held == 0 || held+want.cost <= c.callerCap)
}

// next is the waiter whose turn it is, among those that the caps allow.
func (c *poolClass) next() *waiter {
	for e := c.turns.Front(); e != nil && c.used < c.cap; e = e.Next() {
		if w := lineOf(e).waiters[0]; c.allows(w.claim) {
			return w
		}
	}
	return nil
}

// expectedWait counts the rounds that the claim would sit through, so one
// caller's long line does not make another's wait look long.
func (c *poolClass) expectedWait(want claim) time.Duration {
	rounds, lines := 1, len(c.lines)+1
	if e := c.lines[want.caller]; e != nil {
		rounds, lines = len(lineOf(e).waiters)+1, len(c.lines)
	}
	ahead := min(c.waiting+want.cost, rounds*lines*want.cost)
	return c.holdTime * time.Duration(ahead) / time.Duration(max(c.used, min(c.reserve, c.cap)))
}

func lineOf(e *list.Element) *line {
	l, _ := e.Value.(*line)
	return l
}

func (c *poolClass) push(w *waiter) {
	if c.waiters == 0 {
		c.moved = w.since
	}
	e := c.lines[w.caller]
	if e == nil {
		e = c.turns.PushBack(new(line))
		c.lines[w.caller] = e
	}
	lineOf(e).waiters = append(lineOf(e).waiters, w)
	c.waiters++
	c.waiting += w.cost
}

func (c *poolClass) remove(w *waiter) {
	e := c.lines[w.caller]
	l := lineOf(e)
	if l.waiters = slices.DeleteFunc(l.waiters, func(other *waiter) bool { return other == w }); len(l.waiters) == 0 {
		c.turns.Remove(e)
		delete(c.lines, w.caller)
	}
	c.waiters--
	c.waiting -= w.cost
}

// oldest is the age of the longest waiter.
func (c *poolClass) oldest(now time.Duration) (age time.Duration) {
	for e := c.turns.Front(); e != nil; e = e.Next() {
		age = max(age, now-lineOf(e).waiters[0].since)
	}
	return age
}
