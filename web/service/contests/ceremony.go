package contests

import (
	"gavel/judge/contest"
	"gavel/web/service"
)

// Ceremony is what the resolver plays.
type Ceremony struct {
	Rules    contest.Kind `json:"rules"`
	Problems []Column     `json:"problems"`
	contest.Ceremony
	// Unjudged counts the tries that are pending even for the jury.
	Unjudged int `json:"unjudged"`
}

// Ceremony leads from the frozen standings to the final ones: for the jury, and for
// everyone once the results are out. Under OI rules with no freeze, every cell starts hidden.
func (s *Service) Ceremony(c service.Caller, id uint64) (view Ceremony, err error) {
	v, err := s.enter(c, id, anyRole)
	if err != nil {
		return view, err
	}
	if !v.role.SeesThrough() && !v.revealed(v.now) {
		return view, service.Errorf(service.Forbidden, "Only the jury may run the resolver before the results are out.")
	}
	p, attempts, err := v.attempts()
	if err != nil {
		return view, err
	}
	setup := p.setup(true)
	if p.Rules.Kind == contest.OI && setup.Freeze == 0 {
		setup.Freeze = setup.Length
	}
	view.Rules, view.Ceremony = p.Rules.Kind, contest.Resolve(setup, attempts, p.Medals)
	for _, problem := range p.Problems {
		view.Problems = append(view.Problems, Column{Label: problem.Label, Color: problem.Color, RGB: problem.RGB})
	}
	for _, step := range view.Steps {
		if step.Problem >= 0 {
			view.Unjudged += step.Row.Cells[step.Problem].Pending
		}
	}
	return view, nil
}
