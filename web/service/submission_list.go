package service

import (
	"context"
	"fmt"
	"strings"
	"time"

	"gavel/judge/verdict"
	"gavel/store"
)

// SubmissionQuery selects submissions. Zero fields select the caller's own, for a
// teacher also the work for its courses, and for an admin all.
type SubmissionQuery struct {
	User    string          `json:"user"`
	Problem string          `json:"problem"`
	Verdict verdict.Verdict `json:"verdict"`
	// Event is an assignment or a contest, as "assignment:12".
	Event string `json:"event"`
	// Before is the Next of the previous page.
	Before uint64 `json:"before"`
	Limit  int    `json:"limit"`
}

// SubmissionList is a page of submissions, newest first.
type SubmissionList struct {
	Submissions []Submission `json:"submissions"`
	// Next is the Before of the next page, or 0 on the last.
	Next uint64 `json:"next,omitempty"`
	// AsOf is set when the list comes from the cache.
	AsOf time.Time `json:"as_of,omitzero"`
}

// Submissions lists submissions that the caller may see.
func (s *Service) Submissions(ctx context.Context, c Caller, q SubmissionQuery) (SubmissionList, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return SubmissionList{}, err
	}
	filters, err := s.submissionFilters(c, q)
	if err != nil {
		return SubmissionList{}, err
	}
	access := s.core.Access(c)
	list, asOf, err := view(ctx, s, c, submissionsTopic, fmt.Sprint(c.User.Name, access.ConfinedTo), q, func() (SubmissionList, error) {
		return s.listSubmissions(access, filters, Page{Limit: q.Limit}.Size())
	})
	list.AsOf = asOf
	for i, sub := range list.Submissions {
		if sub.Status != Queued {
			continue
		}
		if progress, _ := s.queue.Progress(sub.ID); progress.Judging {
			list.Submissions[i].Status = Judging
		}
	}
	return list, err
}

// submissionFilters narrows a query to where the caller may find something, so that no list scans the whole store.
func (s *Service) submissionFilters(c Caller, q SubmissionQuery) ([]store.Filter, error) {
	filter := store.Filter{Problem: q.Problem, Verdict: verdict.Verdict(strings.ToUpper(string(q.Verdict))), Event: q.Event, Before: q.Before}
	steward, id := s.stewardOf(q.Event)
	oversees := c.IsAdmin() || steward != nil && steward.Oversees(c, id)
	if q.User != "" {
		user := s.store.UserNamed(q.User)
		if user == nil || !oversees && user.ID != c.User.ID && !s.core.ManagesAccount(c, user) {
			if !oversees && !c.IsTeacher() {
				return nil, c.MustBeTeacher()
			}
			return nil, Missing("user", q.User)
		}
		filter.User = user.ID
	}
	if q.User != "" || oversees {
		return []store.Filter{filter}, nil
	}
	var filters []store.Filter
	for _, course := range s.store.CoursesTaught(c.User.ID) {
		if filter.Course = course.ID; q.Event == "" && !course.Archived && c.IsTeacher() {
			filters = append(filters, filter)
		}
	}
	filter.Course, filter.User = 0, c.User.ID
	return append(filters, filter), nil
}

func (s *Service) listSubmissions(access *Access, filters []store.Filter, limit int) (list SubmissionList, err error) {
	least := SeesReceipt
	if filters[0].Verdict != "" {
		least = SeesVerdict
	}
	found, err := s.store.Select(filters, limit+1, func(sub store.Submission) bool { return access.sight(sub) >= least })
	if len(found) > limit {
		found = found[:limit]
		list.Next = found[limit-1].ID
	}
	list.Submissions = Mapped(found, func(sub store.Submission) Submission { return s.submissionView(access.sight(sub), sub, nil, nil) })
	return list, err
}
