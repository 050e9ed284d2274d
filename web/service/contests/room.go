package contests

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gavel/judge/contest"
	"gavel/store"
)

// room is a contest's standings in memory. They are read from the store on first
// use, kept up by each verdict, and computed afresh when the plan changes.
type room struct {
	service   *Service
	current   atomic.Pointer[plan]
	pages     renderings
	checks    sync.Map // by checkKey, a SolutionCheck
	chronicle chronicle
	feeds     openFeeds
	// desk is held by a change to papers that depends on the others.
	desk sync.Mutex

	mu      sync.Mutex // never held while writing to the store
	entries []entry    // by ascending id
	loaded  bool
	// built is the plan of the boards, and runs its virtual runs by user.
	built        *plan
	runs         map[uint64]time.Time
	jury, public *contest.Board
	// noted has a submission's id for each change since the boards were built.
	noted []uint64
}

// entry is as much of a submission as a contest needs.
type entry struct {
	id, user          uint64
	problem, language string
	time              time.Time
	outcome           *store.Outcome
	subtasks          map[string]float64
}

// inRoom runs use with the room locked and up to date. It hands over the plan that the boards follow.
func (p *plan) inRoom(use func(*plan, *room)) error {
	r := p.room
	r.mu.Lock()
	defer r.mu.Unlock()
	if p = cmp.Or(r.service.plan(p.ID), p); !r.loaded || r.built == nil || r.built.Contest != p.Contest || r.built.main != p.main {
		if err := r.buildLocked(p); err != nil {
			return err
		}
	}
	use(p, r)
	return nil
}

func (r *room) buildLocked(p *plan) error {
	r.built, r.noted = nil, nil
	if !r.loaded {
		var subs []store.Submission
		if err := r.service.store.EachSubmission(store.Filter{Event: p.Event()}, func(sub store.Submission) { subs = append(subs, sub) }); err != nil {
			return err
		}
		r.entries = make([]entry, 0, len(subs))
		for _, sub := range slices.Backward(subs) {
			e, err := r.service.entryOf(sub)
			if err != nil {
				return err
			}
			r.entries = append(r.entries, e)
		}
		r.loaded = true
	}
	runs, err := r.service.store.Papers.VirtualRuns.All(p.ID)
	if err != nil {
		return err
	}
	r.runs = map[uint64]time.Time{}
	for _, run := range runs {
		r.runs[run.User] = run.Start
	}
	attempts, err := r.attemptsLocked(p)
	if err != nil {
		return err
	}
	r.jury = contest.NewBoard(p.setup(false), attempts)
	if r.public = r.jury; p.Clock.Freeze > 0 && p.Thawed.IsZero() {
		r.public = contest.NewBoard(p.setup(true), attempts)
	}
	r.built = p
	return nil
}

func (r *room) rereadLocked(ids []uint64) error {
	for _, id := range ids {
		sub, err := r.service.store.Summary(id)
		if at, found := r.findLocked(id); found && err == nil {
			r.entries[at], err = r.service.entryOf(sub)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) entryOf(sub store.Submission) (entry, error) {
	e := entry{id: sub.ID, user: sub.User, problem: sub.Problem, language: sub.Language, time: sub.Time, outcome: sub.Outcome}
	if o := sub.Outcome; o != nil && len(o.Groups) > 0 {
		content, err := s.store.Version(sub.Problem, o.Version)
		if err != nil {
			return e, err
		}
		e.subtasks = contest.Subtasks(content, o.Groups)
	}
	return e, nil
}

// attemptsLocked lists the recorded attempts, and then every submission.
func (r *room) attemptsLocked(p *plan) ([]contest.Attempt, error) {
	recorded, err := r.service.store.Papers.Recorded.All(p.ID)
	attempts := slices.Grow(slices.Concat(recorded...), len(r.entries))
	for i := range r.entries {
		attempts = append(attempts, r.attemptLocked(p, &r.entries[i]))
	}
	return attempts, err
}

// attemptLocked gives no team to the jury's own submissions, so no board takes them.
// A virtual run is void once the contest has been moved or extended past its start.
func (r *room) attemptLocked(p *plan, e *entry) contest.Attempt {
	a := contest.Attempt{ID: e.id, Problem: p.labels[e.problem], Time: p.Clock.Elapsed(e.time), Language: e.language, Subtasks: e.subtasks}
	if start, virtual := r.runs[e.user]; virtual && p.over(start) && !e.time.Before(start) {
		a.Team, a.Time = virtualTeam(e.user), e.time.Sub(start)
	} else if m := p.members[e.user]; m != nil {
		a.Team = m.Team
	}
	if e.outcome != nil {
		a.Verdict, a.Score = e.outcome.Verdict, e.outcome.Score
	}
	_, a.Ignored = slices.BinarySearch(p.Ignored, e.id)
	return a
}

func (r *room) findLocked(id uint64) (int, bool) {
	return slices.BinarySearchFunc(r.entries, id, func(e entry, id uint64) int { return cmp.Compare(e.id, id) })
}

// note brings a new submission or its first result to the boards. Later results come by reload.
func (p *plan) note(e entry) error {
	return p.inRoom(func(p *plan, r *room) {
		switch at, known := r.findLocked(e.id); {
		case !known:
			r.entries = slices.Insert(r.entries, at, e)
		case r.entries[at].outcome == nil:
			r.entries[at] = e
		default:
			e = r.entries[at]
		}
		r.noted = append(r.noted, e.id)
		p.announce()
		a := r.attemptLocked(p, &e)
		juryChanged := r.jury.Put(a)
		publicChanged := juryChanged
		if r.public != r.jury {
			publicChanged = r.public.Put(a)
		}
		for topic, changed := range map[string]bool{
			juryBoard: juryChanged, publicBoard: publicChanged, virtualBoard: a.Team == virtualTeam(e.user),
			deskTopic: p.earnsBalloon(a),
		} {
			if changed {
				p.announce(topic)
			}
		}
	})
}

// reload makes the room read some submissions again, or for nil all, and tells those who watch.
// The public hears of it only if it can see a difference.
func (p *plan) reload(only []uint64, change func() error) error {
	var before, after []contest.Row
	if err := p.inRoom(func(_ *plan, r *room) { before = r.public.All() }); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	p.room.mu.Lock()
	if p.room.built = nil; only == nil || p.room.rereadLocked(only) != nil {
		p.room.loaded = false
	}
	p.room.mu.Unlock()
	err := p.inRoom(func(_ *plan, r *room) { after = r.public.All() })
	p.announce(juryBoard, virtualBoard, deskTopic)
	if !slices.EqualFunc(before, after, func(x, y contest.Row) bool { return x.Team == y.Team && slices.Equal(x.Cells, y.Cells) }) {
		p.announce(publicBoard)
	}
	return err
}
