package contests

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gavel/admit"
	"gavel/judge/contest"
	"gavel/web/service"
)

const standingsPage = 100

// StandingsQuery selects a page of standings: 100 rows unless Limit says otherwise.
type StandingsQuery struct {
	// Public asks for what everyone sees, in place of the jury's or a virtual run's standings.
	Public   bool   `json:"public"`
	Category string `json:"category"`
	service.Page
}

// BoardState names the standings that a caller gets. Equal states have equal rows.
type BoardState struct {
	// Audience is "public", "jury", or "virtual:" and the account's id.
	Audience string `json:"audience"`
	// Version changes whenever the audience can see a change, and at no other time.
	Version uint64 `json:"version"`
	// Frozen means that the latest verdicts are shown as pending.
	Frozen bool `json:"frozen"`
}

// Standings are a page of a contest's standings.
type Standings struct {
	BoardState
	Rules      contest.Kind  `json:"rules"`
	Problems   []Column      `json:"problems"`
	Categories []string      `json:"categories"`
	Total      int           `json:"total"`
	Offset     int           `json:"offset"`
	Rows       []contest.Row `json:"rows"`
}

// Column heads a problem's cells. It does not say which problem that is.
type Column struct {
	Label string `json:"label"`
	Color string `json:"color,omitempty"`
	RGB   string `json:"rgb,omitempty"`
	contest.Tally
}

// viewer is a visitor who may see one of a contest's boards.
type viewer struct {
	visit
	board string
}

func (s *Service) viewer(c service.Caller, id uint64, public bool) (viewer, error) {
	v, err := s.enter(c, id, anyRole)
	if err != nil {
		return viewer{}, err
	}
	board, sealed := publicBoard, !v.over(v.now)
	switch phase := v.virtualPhase(); {
	case public:
	case v.role.SeesThrough():
		board = juryBoard
	case phase != contest.Before:
		board, sealed = virtualBoard, phase == contest.Running
	}
	if sealed && v.Rules.Kind == contest.OI && board != juryBoard {
		return viewer{}, service.Errorf(service.Forbidden, "Under OI rules the standings are hidden until the end.")
	}
	return viewer{v, board}, nil
}

func (w viewer) state() BoardState {
	state := BoardState{Audience: w.board, Version: w.room.service.core.Topic(w.topic(w.board)).Version + w.ticks()}
	switch w.board {
	case publicBoard:
		state.Frozen = w.frozen(w.now)
	case virtualBoard:
		state.Audience, state.Frozen = virtualTeam(w.caller.User.ID), w.virtualPhase() == contest.Running && w.virtualClock().FrozenAt(w.now)
	}
	return state
}

// ticks counts the changes that time alone has made to the board.
func (w viewer) ticks() uint64 {
	if w.board == virtualBoard {
		return uint64(min(w.virtualClock().Elapsed(w.now), w.Clock.Length+virtualTick) / virtualTick)
	}
	if w.board == publicBoard && w.Clock.FrozenAt(w.now) {
		return 1 << 32 // far from any version that changes alone could reach
	}
	return 0
}

// BoardState says, from memory, which standings the caller gets now.
func (s *Service) BoardState(c service.Caller, id uint64, public bool) (BoardState, error) {
	w, err := s.viewer(c, id, public)
	if err != nil {
		return BoardState{}, err
	}
	return w.state(), nil
}

// AwaitStandings returns once the caller's standings differ from the version seen, or after a while.
func (s *Service) AwaitStandings(ctx context.Context, c service.Caller, id uint64, public bool, seen uint64) error {
	w, err := s.viewer(c, id, public)
	if err != nil || seen == 0 {
		return err
	}
	ctx, cancel := w.untilNextPhase(ctx)
	defer cancel()
	if w.board == virtualBoard {
		ctx, cancel = context.WithTimeout(ctx, virtualTick)
		defer cancel()
	}
	s.core.Await(ctx, w.topic(w.board), seen-w.ticks())
	return nil
}

// untilNextPhase ends a wait when the visitor's clock next starts, freezes or ends.
func (v visit) untilNextPhase(ctx context.Context) (context.Context, context.CancelFunc) {
	next := v.now.Add(service.MaxWait)
	for _, clock := range []contest.Clock{v.Clock, v.virtualClock()} {
		for _, mark := range []time.Duration{0, clock.Length - clock.Freeze, clock.Length, clock.Length + v.extraTime(), clock.Length + v.extra} {
			if at := clock.Instant(mark); at.After(v.now) && at.Before(next) {
				next = at
			}
		}
	}
	return context.WithDeadline(ctx, next)
}

// withBoard runs use on the viewer's board.
func (w viewer) withBoard(use func(*plan, *contest.Board)) error {
	if w.board == virtualBoard {
		return w.withVirtualBoard(use)
	}
	return w.inRoom(func(p *plan, r *room) {
		if w.board == juryBoard {
			use(p, r.jury)
		} else {
			use(p, r.public)
		}
	})
}

func (w viewer) standings(category string, offset, limit int) (Standings, error) {
	view := Standings{BoardState: w.state(), Offset: offset}
	err := w.withBoard(func(p *plan, b *contest.Board) {
		view.Rules, view.Problems, view.Categories = p.Rules.Kind, p.columns(b), p.categories()
		view.Rows, view.Total = b.Rows(category, offset, limit)
	})
	return view, err
}

func (p *plan) columns(b *contest.Board) []Column {
	columns := []Column{}
	for i, tally := range b.Tallies() {
		columns = append(columns, Column{p.Problems[i].Label, p.Problems[i].Color, p.Problems[i].RGB, tally})
	}
	return columns
}

func (p *plan) categories() []string {
	categories := []string{}
	for i := range p.roster.Teams {
		t := &p.roster.Teams[i]
		for _, name := range t.Categories {
			if at, found := slices.BinarySearch(categories, name); !found && !t.Hidden && !t.Disqualified {
				categories = slices.Insert(categories, at, name)
			}
		}
	}
	return categories
}

// RenderStandings returns what render makes of a page of the caller's standings. That is
// shared by all who ask for the same page and form until the standings change, so
// render must use nothing of the caller, and nobody may change the bytes. In overload
// it may be an earlier page, and then asOf is when that was true.
func (s *Service) RenderStandings(c service.Caller, id uint64, q StandingsQuery, form string, render func(Standings) ([]byte, error)) (body []byte, asOf time.Time, err error) {
	w, err := s.viewer(c, id, q.Public)
	if err != nil {
		return nil, asOf, err
	}
	limit := standingsPage
	if q.Limit > 0 {
		limit = q.Size()
	}
	return w.rendered(q.Category, max(q.Offset, 0), limit, form, render)
}

func (w viewer) rendered(category string, offset, limit int, form string, render func(Standings) ([]byte, error)) (body []byte, asOf time.Time, err error) {
	state, s := w.state(), w.room.service
	page := w.room.pages.find(renderingKey{state.Audience, fmt.Sprintf("%.300s", category), strings.Clone(form), offset, limit})
	if !page.mu.TryLock() {
		if last := page.last.Load(); last != nil && last.state != state && w.makesDoWith(last, state) {
			return last.body, last.stamp.Time, nil
		}
		page.mu.Lock()
	}
	defer page.mu.Unlock()
	// A page that was made while this caller waited for the lock is new enough.
	if last := page.last.Load(); last != nil && (last.state == state || !last.stamp.Time.Before(w.now)) {
		return last.body, asOf, nil
	}
	stamp := s.gate.StampView()
	standings, err := w.standings(category, offset, limit)
	if err == nil {
		body, err = render(standings)
	}
	if err != nil {
		return nil, asOf, err
	}
	s.core.Drag(time.Since(stamp.Time))
	page.last.Store(&renderedPage{standings.BoardState, body, stamp, w.plan})
	return body, asOf, nil
}

// makesDoWith says whether the viewer gets an earlier page instead of waiting for the one that is being made.
func (w viewer) makesDoWith(last *renderedPage, now BoardState) bool {
	user := ""
	if w.caller.User != nil {
		user = w.caller.User.Name
	}
	return !w.caller.Fresh && last.plan == w.plan && last.state.Frozen == now.Frozen && w.room.service.gate.MayServe(last.stamp, user)
}

// maxRenderings bounds a contest's cached pages. Past it, all are forgotten.
const maxRenderings = 256

type renderings struct {
	mu    sync.Mutex
	pages map[renderingKey]*rendering
}

type renderingKey struct {
	audience, category, form string
	offset, limit            int
}

type rendering struct {
	mu   sync.Mutex // held while the next is made
	last atomic.Pointer[renderedPage]
}

type renderedPage struct {
	state BoardState
	body  []byte
	stamp admit.ViewStamp
	plan  *plan
}

func (r *renderings) find(key renderingKey) *rendering {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pages[key] == nil {
		if r.pages == nil || len(r.pages) >= maxRenderings {
			r.pages = map[renderingKey]*rendering{}
		}
		r.pages[key] = &rendering{}
	}
	return r.pages[key]
}

// OwnStanding returns the row of the caller's team or virtual run in the caller's standings, or nil.
func (s *Service) OwnStanding(c service.Caller, id uint64, public bool) (own *contest.Row, err error) {
	w, err := s.viewer(c, id, public)
	if err != nil || w.team == nil && w.board != virtualBoard {
		return nil, err
	}
	team := w.state().Audience
	if w.board != virtualBoard {
		team = w.team.ID
	}
	err = w.withBoard(func(_ *plan, b *contest.Board) {
		if row, ranked := b.Row(team); ranked {
			own = &row
		}
	})
	return own, err
}

// AllStandings returns every row of the caller's standings, for an export.
func (s *Service) AllStandings(c service.Caller, id uint64, q StandingsQuery) (Standings, error) {
	w, err := s.viewer(c, id, q.Public)
	if err != nil {
		return Standings{}, err
	}
	return w.standings(q.Category, 0, math.MaxInt)
}

// attempts returns a copy of the contest's attempts, with the plan that they follow.
func (p *plan) attempts() (current *plan, attempts []contest.Attempt, err error) {
	failure := p.inRoom(func(p *plan, r *room) {
		current = p
		attempts, err = r.attemptsLocked(p)
	})
	return current, attempts, errors.Join(failure, err)
}
