package service

import (
	"slices"

	"gavel/judge/verdict"
)

// Ruling is a verdict with its score.
type Ruling struct {
	Verdict verdict.Verdict `json:"verdict"`
	Score   float64         `json:"score"`
}

// JobChange is a submission to which a job gave another verdict or score.
type JobChange struct {
	Submission  uint64 `json:"submission"`
	User        string `json:"user"`
	DisplayName string `json:"display_name,omitempty"`
	Problem     string `json:"problem"`
	Before      Ruling `json:"before"`
	After       Ruling `json:"after"`
}

// JobChanges is a page of a job's changes, newest submission first.
type JobChanges struct {
	Changes []JobChange `json:"changes"`
	Total   int         `json:"total"`
}

// JobChanges lists what a job has changed so far, among the submissions that the caller may see.
func (s *Service) JobChanges(c Caller, id uint64, page Page) (JobChanges, error) {
	if _, err := s.Job(c, id); err != nil {
		return JobChanges{}, err
	}
	rulings, err := s.store.Papers.JobChanges.All(id)
	changes, access := []JobChange{}, s.core.Access(c)
	for _, r := range slices.Backward(rulings) {
		sub, err := s.store.Summary(r.Submission)
		if err != nil {
			return JobChanges{}, err
		}
		if user := s.store.User(sub.User); access.sight(sub) >= SeesTests {
			changes = append(changes, JobChange{sub.ID, user.Name, user.DisplayName, sub.Problem, Ruling{r.Old.Verdict, r.Old.Score}, Ruling{r.New.Verdict, r.New.Score}})
		}
	}
	return JobChanges{Paged(changes, page), len(changes)}, err
}
