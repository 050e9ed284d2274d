package contests

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"gavel/judge"
	"gavel/judge/contest"
	"gavel/judge/language"
	"gavel/store"
	"gavel/web/service"
)

// ContestProblem is a problem in a contest's list. Its ID also works with the routes for problems.
type ContestProblem struct {
	store.ContestProblem
	Title         string `json:"title"`
	TimeLimitMS   int64  `json:"time_limit_ms"`
	MemoryLimitKB int64  `json:"memory_limit_kb"`
	// Tried and Solved are the caller's own progress, as far as it may know.
	Tried  bool `json:"tried,omitempty"`
	Solved bool `json:"solved,omitempty"`
	// Held is told to the jury.
	Held bool `json:"held,omitempty"`
}

func (p *plan) problem(label string) (store.ContestProblem, error) {
	for _, byLabel := range []bool{true, false} {
		for _, problem := range p.Problems {
			if problem.ID != "" && (byLabel && strings.EqualFold(problem.Label, label) || !byLabel && problem.ID == label) {
				return problem, nil
			}
		}
	}
	return store.ContestProblem{}, service.Missing("problem in this contest labelled", label)
}

// mustReadProblems says why the visitor cannot have the problems, if it cannot.
func (v visit) mustReadProblems() error {
	switch {
	case v.caller.User == nil:
		return v.caller.MustBeSignedIn()
	case v.role.Judges() || v.upsolves():
		return nil
	case v.role != AsTeam:
		return service.Errorf(service.Forbidden, "Only the contest's teams may read its problems.")
	case v.phase() == contest.Before:
		return service.Errorf(service.Forbidden, "The contest has not started.")
	}
	return nil
}

// ContestProblems lists a contest's problems: for its jury, for its teams from the start, and later for upsolving.
func (s *Service) ContestProblems(c service.Caller, id uint64) ([]ContestProblem, error) {
	v, err := s.enter(c, id, anyRole)
	if err == nil {
		err = v.mustReadProblems()
	}
	if err != nil {
		return nil, err
	}
	var own contest.Row
	if v.team != nil {
		if err := v.inRoom(func(_ *plan, r *room) { own, _ = r.jury.Row(v.team.ID) }); err != nil {
			return nil, err
		}
	}
	var upsolved map[string]bool
	if v.upsolves() && v.ownSight() >= service.SeesVerdict {
		if upsolved, err = s.core.Solved(c, c.User.ID); err != nil {
			return nil, err
		}
	}
	list, access := []ContestProblem{}, s.core.Access(c)
	for i, p := range v.Problems {
		record, known := s.store.Problem(p.ID)
		if !known || !access.Reads(&record) {
			continue
		}
		summary := service.SummaryOf(record)
		item := ContestProblem{ContestProblem: p, Title: summary.Title, TimeLimitMS: summary.TimeLimitMS, MemoryLimitKB: summary.MemoryLimitKB}
		item.Solved, item.Tried = upsolved[p.ID]
		if i < len(own.Cells) {
			cell := own.Cells[i]
			item.Tried, item.Solved = item.Tried || cell.Tries+cell.Pending > 0, item.Solved || cell.Solved && v.ownSight() >= service.SeesVerdict
		}
		item.Held = v.role.Judges() && slices.Contains(v.Held, p.ID)
		list = append(list, item)
	}
	return list, nil
}

// ContestProblem returns a contest's problem by its label, with only the contest's languages.
func (s *Service) ContestProblem(ctx context.Context, c service.Caller, id uint64, label string) (store.ContestProblem, service.Problem, error) {
	v, err := s.enter(c, id, anyRole)
	if err == nil {
		err = v.mustReadProblems()
	}
	if err != nil {
		return store.ContestProblem{}, service.Problem{}, err
	}
	column, err := v.problem(label)
	if err != nil {
		return column, service.Problem{}, err
	}
	p, err := s.core.Problem(ctx, c, column.ID)
	offered := v.offered()
	p.Languages = slices.DeleteFunc(p.Languages, func(l *language.Language) bool { return !slices.Contains(offered, l) })
	return column, p, err
}

// offered lists the contest's languages that are installed.
func (p *plan) offered() (languages []*language.Language) {
	j := p.room.service.judge
	if len(p.Languages) == 0 {
		return j.Languages()
	}
	for _, offer := range p.Languages {
		if l, err := j.Language(offer.ID); err == nil {
			languages = append(languages, l)
		}
	}
	return languages
}

// ContestLanguage is a language as a contest's teams are told of it.
type ContestLanguage struct {
	store.ContestLanguage
	Name    string `json:"name"`
	Version string `json:"version"`
	Command string `json:"command"`
}

// ContestLanguages lists a contest's languages. The first call asks the compilers for their versions.
func (s *Service) ContestLanguages(c service.Caller, id uint64) ([]ContestLanguage, error) {
	v, err := s.enter(c, id, anyRole)
	if err != nil {
		return nil, err
	}
	offered := v.offered()
	list := make([]ContestLanguage, len(offered))
	var asking sync.WaitGroup
	for i, l := range offered {
		terms := store.ContestLanguage{ID: l.ID}
		if at := slices.IndexFunc(v.Languages, func(offer store.ContestLanguage) bool { return offer.ID == l.ID }); at >= 0 {
			terms = v.Languages[at]
		}
		asking.Go(func() { list[i] = ContestLanguage{terms, l.Name, l.Version(), l.Command(terms.Flags)} })
	}
	asking.Wait()
	return list, nil
}

// SubmitToContest stores a submission to a contest's problem, named by its label or id. It counts by
// its time of arrival. The jury may submit at any time, and is not ranked.
func (s *Service) SubmitToContest(ctx context.Context, c service.Caller, id uint64, label string, source judge.Source) (service.Submission, error) {
	v, err := s.enter(c, id, anyRole)
	if err == nil {
		err = v.mustReadProblems()
	}
	if err != nil {
		return service.Submission{}, err
	}
	column, err := v.problem(label)
	if err != nil {
		return service.Submission{}, err
	}
	refusal := v.chooseLanguage(column.ID, &source)
	return s.core.Accept(ctx, c, column.ID, source, func(arrived time.Time) (string, error) {
		v := cmp.Or(s.plan(id), v.plan).visitAt(c, arrived)
		return v.Event(), cmp.Or(v.mustTakeWork(), v.mustTellNoMore(column.ID), refusal)
	})
}

func (v visit) mustTakeWork() error {
	switch phase := v.phase(); {
	case v.role.Judges() || v.virtualPhase() == contest.Running:
		return nil
	case v.team == nil:
		return service.Errorf(service.Forbidden, "You are in none of this contest's teams. Start a virtual run, or submit the problem as practice.")
	case v.team.Disqualified:
		return service.Errorf(service.Forbidden, "Your team is disqualified.")
	case phase == contest.Before:
		return service.Errorf(service.Forbidden, "The contest has not started.")
	case phase == contest.Paused:
		return service.Errorf(service.Conflict, "The contest is paused, so this was not submitted. Send it again when the clock runs.")
	case phase == contest.Ended:
		late := v.now.Sub(v.Clock.Instant(v.Clock.Length + v.team.Extra))
		return service.Errorf(service.Conflict, "The contest has ended, and this arrived %v too late to count.", late.Round(100*time.Millisecond))
	}
	return nil
}

// chooseLanguage holds a source to the contest's languages. One that names none gets the first that reads its files:
// a guess that came with the verdict would show the public when a frozen submission was judged.
// The family's later versions are still tried if that one does not compile it.
func (p *plan) chooseLanguage(problemID string, source *judge.Source) error {
	s := p.room.service
	record, _ := s.store.Problem(problemID)
	content, err := s.store.Version(problemID, record.Version)
	if err != nil || content.OutputOnly || len(p.Languages) == 0 && source.Language != "" {
		return err
	}
	named, _ := s.judge.Language(source.Language) // an unknown one is refused below
	var names []string
	offered := p.offered()
	for i, l := range offered {
		if l == named || source.Language == "" && slices.ContainsFunc(source.Files, func(f judge.SourceFile) bool { return l.Reads(f.Name) }) {
			for _, later := range offered[i+1:] {
				if l != named && later.Family == l.Family {
					source.Fallbacks = append(source.Fallbacks, later.ID)
				}
			}
			source.Language = l.ID
			return nil
		}
		names = append(names, l.ID)
	}
	return service.Errorf(service.Invalid, "This contest takes only these languages: %s.", strings.Join(names, ", "))
}
