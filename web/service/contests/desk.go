package contests

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"gavel/judge/contest"
	"gavel/judge/verdict"
	"gavel/store"
	"gavel/web/service"
)

const (
	maxPrintSize = 128 << 10
	maxPrints    = 100 // of one team
)

// Balloon is owed to a team for its first accepted submission to a problem.
type Balloon struct {
	// ID is that submission's.
	ID      uint64          `json:"id"`
	Time    time.Time       `json:"time"`
	Team    ContestTeamName `json:"team"`
	Problem Column          `json:"problem"`
	// First marks the problem's first solve.
	First bool `json:"first,omitempty"`
	// Earlier are the labels of the team's balloons before this one.
	Earlier []string `json:"earlier,omitempty"`
	Done    bool     `json:"done"`
}

// BalloonList is a page of balloons: those to deliver, oldest first, and then the delivered ones, newest first.
type BalloonList struct {
	Balloons []Balloon `json:"balloons"`
	Total    int       `json:"total"`
	Waiting  int       `json:"waiting"`
}

// Balloons lists a contest's balloons, for runners and the jury. Frozen and OI submissions earn none.
func (s *Service) Balloons(c service.Caller, id uint64, page service.Page) (list BalloonList, err error) {
	v, err := s.enter(c, id, ContestRole.Delivers)
	if err != nil {
		return list, err
	}
	deliveries, err := s.store.Papers.Deliveries.All(id)
	if err != nil {
		return list, err
	}
	var waiting, done []Balloon
	err = v.inRoom(func(p *plan, r *room) {
		delivered, columns, earlier := map[store.Delivery]bool{}, p.columns(r.public), map[string][]string{}
		for _, d := range deliveries {
			delivered[d] = true
		}
		for i := range r.entries {
			e := &r.entries[i]
			if e.outcome == nil || e.outcome.Verdict != verdict.AC {
				continue
			}
			a := r.attemptLocked(p, e)
			at := slices.IndexFunc(columns, func(column Column) bool { return column.Label == a.Problem })
			if at < 0 || !p.earnsBalloon(a) || slices.Contains(earlier[a.Team], a.Problem) {
				continue
			}
			balloon := Balloon{ID: e.id, Time: e.time, Team: p.teamName(a.Team), Problem: columns[at], First: columns[at].First == a.Team, Earlier: slices.Clip(earlier[a.Team])}
			earlier[a.Team] = append(earlier[a.Team], a.Problem)
			if balloon.Done = delivered[store.Delivery{Team: a.Team, Problem: e.problem, Done: true}]; balloon.Done {
				done = append(done, balloon)
			} else {
				waiting = append(waiting, balloon)
			}
		}
	})
	slices.Reverse(done)
	return BalloonList{append([]Balloon{}, service.Paged(append(waiting, done...), page)...), len(waiting) + len(done), len(waiting)}, err
}

func (p *plan) earnsBalloon(a contest.Attempt) bool {
	team := p.teams[a.Team]
	return a.Verdict == verdict.AC && !a.Ignored && team != nil && !team.Hidden && !team.Disqualified && p.Rules.Kind != contest.OI &&
		(p.Clock.Freeze == 0 || a.Time < p.Clock.Length-p.Clock.Freeze)
}

// DeliverBalloon marks a balloon as delivered, or takes that back.
func (s *Service) DeliverBalloon(ctx context.Context, c service.Caller, id, balloon uint64, done bool) error {
	v, err := s.enter(c, id, ContestRole.Delivers)
	if err != nil {
		return err
	}
	var delivery *store.Delivery
	err = v.inRoom(func(p *plan, r *room) {
		if at, found := r.findLocked(balloon); found {
			if a := r.attemptLocked(p, &r.entries[at]); p.earnsBalloon(a) {
				delivery = &store.Delivery{Team: a.Team, Problem: r.entries[at].problem, Done: done}
			}
		}
	})
	if delivery == nil {
		return cmp.Or(err, service.Missing("balloon", balloon))
	}
	defer v.announce(deskTopic)
	return s.core.Writing(ctx, func() error { return s.store.Papers.Deliveries.Put(id, balloon, *delivery) })
}

// Print is a file that a team wants on paper.
type Print struct {
	ID   uint64          `json:"id"`
	Time time.Time       `json:"time"`
	Team ContestTeamName `json:"team"`
	Name string          `json:"name"`
	Size int             `json:"size"`
	Done bool            `json:"done"`
}

func (p *plan) print(record store.Print) Print {
	return Print{record.ID, record.Time, p.teamName(record.Team), record.Name, record.Size, record.Done}
}

func teamOrDesk(r ContestRole) bool { return r == AsTeam || r.Delivers() }

// prints returns those that the visitor may see, oldest first.
func (v visit) prints() ([]store.Print, error) {
	all, err := v.room.service.store.Papers.Prints.All(v.ID)
	return slices.DeleteFunc(slices.Clone(all), func(p store.Print) bool { return v.team != nil && p.Team != v.team.ID }), err
}

// RequestPrint queues a text of the caller's team for printing, while the contest runs.
func (s *Service) RequestPrint(ctx context.Context, c service.Caller, id uint64, name string, text []byte) (Print, error) {
	v, err := s.enter(c, id, func(r ContestRole) bool { return r == AsTeam })
	if err != nil {
		return Print{}, err
	}
	record := store.Print{Time: v.now, Team: v.team.ID, Name: path.Base(cmp.Or(name, "print.txt")), Size: len(text)}
	utf16 := bytes.HasPrefix(text, []byte{0xff, 0xfe}) || bytes.HasPrefix(text, []byte{0xfe, 0xff})
	earlier, err := v.prints()
	switch {
	case err != nil:
	case v.phase() == contest.Before || v.phase() == contest.Ended || v.team.Disqualified:
		err = service.Errorf(service.Conflict, "A team can print only while its contest runs.")
	case len(text) > maxPrintSize:
		err = service.Errorf(service.TooLarge, "A file to print may have up to %d KiB.", maxPrintSize>>10)
	case len(bytes.TrimSpace(text)) == 0 || bytes.IndexByte(text, 0) >= 0 && !utf16:
		err = service.Errorf(service.Invalid, "Only text can be printed, and this file is empty or holds something else.")
	case len(earlier) >= maxPrints:
		err = service.Errorf(service.Conflict, "A team may print up to %d files.", maxPrints)
	default:
		err = service.CheckLine("A file's name", record.Name, service.MaxFileName)
	}
	if err != nil {
		return Print{}, err
	}
	defer v.announce(deskTopic)
	err = s.core.Writing(ctx, func() error { return s.store.AddPrint(id, &record, text) })
	return v.print(record), err
}

// PrintList is a page of prints: those that wait, oldest first, and then the others, newest first.
type PrintList struct {
	Prints  []Print `json:"prints"`
	Total   int     `json:"total"`
	Waiting int     `json:"waiting"`
}

// Prints lists the print queue for runners and the jury, and for a team its own part of it.
func (s *Service) Prints(c service.Caller, id uint64, page service.Page) (PrintList, error) {
	v, err := s.enter(c, id, teamOrDesk)
	if err != nil {
		return PrintList{}, err
	}
	all, err := v.prints()
	waiting := slices.DeleteFunc(slices.Clone(all), func(p store.Print) bool { return p.Done })
	done := slices.DeleteFunc(all, func(p store.Print) bool { return !p.Done })
	slices.Reverse(done)
	return PrintList{service.Mapped(service.Paged(slices.Concat(waiting, done), page), v.print), len(waiting) + len(done), len(waiting)}, err
}

// PrintText returns a print with its text, byte for byte.
func (s *Service) PrintText(c service.Caller, id, print uint64) (Print, []byte, error) {
	v, err := s.enter(c, id, teamOrDesk)
	if err == nil {
		err = v.mustBeUnconfined()
	}
	if err != nil {
		return Print{}, nil, err
	}
	record, err := s.store.Papers.Prints.Get(id, print)
	if err == nil && v.team != nil && record.Team != v.team.ID {
		err = store.ErrNotFound
	}
	if err != nil {
		return Print{}, nil, service.OrMissing(err, "print", print)
	}
	text, err := s.store.PrintText(id, print)
	return v.print(record), text, err
}

// MarkPrinted takes a print off the queue, or puts it back.
func (s *Service) MarkPrinted(ctx context.Context, c service.Caller, id, print uint64, done bool) error {
	v, err := s.enter(c, id, ContestRole.Delivers)
	if err != nil {
		return err
	}
	defer v.announce(deskTopic)
	return s.core.Writing(ctx, func() error {
		_, err := s.store.Papers.Prints.Update(id, print, func(p *store.Print) error {
			p.Done = done
			return nil
		})
		return service.OrMissing(err, "print", print)
	})
}
