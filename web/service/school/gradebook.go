package school

import (
	"context"
	"slices"
	"time"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/service"
)

// Grade is a pupil's mark for one problem. With an Override, Score is the teacher's.
type Grade struct {
	contest.Mark
	Override *store.Override `json:"override,omitempty"`
}

// Counts reports whether there is a score to show.
func (g Grade) Counts() bool { return g.Tries > 0 || g.Override != nil }

// grades returns each pupil's grade for each of an assignment's problems.
func (s *Service) grades(a *store.Assignment, pupils []uint64) ([][]Grade, error) {
	row, ids := make(map[uint64]int, len(pupils)), a.ProblemIDs()
	for i, pupil := range pupils {
		row[pupil] = i
	}
	problems := service.Mapped(ids, func(id string) store.Problem {
		p, _ := s.store.Problem(id)
		return p
	})
	tries := make([][]contest.HomeworkTry, len(pupils)*len(ids))
	err := s.store.EachTry(a.Event(), pupils, func(t store.Try) {
		if j := slices.Index(ids, t.Problem); j >= 0 {
			cell := &tries[row[t.User]*len(ids)+j]
			*cell = append(*cell, contest.HomeworkTry{
				Submission: t.Submission, Arrived: t.Arrived, Verdict: t.Verdict, Score: t.Score, MaxScore: problems[j].MaxScore(t.Version),
			})
		}
	})
	grades := make([][]Grade, len(pupils))
	for i, pupil := range pupils {
		grades[i] = make([]Grade, len(ids))
		for j, p := range a.Problems {
			grades[i][j].Mark = a.ScheduleOf(pupil).Mark(p.Points, tries[i*len(ids)+j])
			if override, ok := a.Overrides[pupil][p.ID]; ok {
				grades[i][j].Score, grades[i][j].Override = override.Score, new(override)
			}
		}
	}
	return grades, err
}

func total(grades []Grade) (sum float64) {
	for _, g := range grades {
		sum += g.Score
	}
	return contest.RoundScore(sum)
}

func points(a *store.Assignment) (sum float64) {
	for _, p := range a.Problems {
		sum += p.Points
	}
	return contest.RoundScore(sum)
}

// GradebookQuery selects a page of pupils. With Seen at the gradebook's Version, the reply waits a while for a change.
type GradebookQuery struct {
	Seen uint64 `json:"seen"`
	service.Page
}

// Gradebook is the grid of one assignment: pupils against problems.
type Gradebook struct {
	Assignment Assignment `json:"assignment"`
	// Problems and Stuck sum up the whole class, whatever the page.
	Problems []ProblemProgress `json:"problems"`
	Stuck    []Stuck           `json:"stuck"`
	Rows     []GradebookRow    `json:"rows"`
	Total    int               `json:"total"` // pupils on all pages
	Version  uint64            `json:"version"`
}

// GradebookRow is one pupil's grades, in the order of the problems.
type GradebookRow struct {
	service.Person
	Grades    []Grade   `json:"grades"`
	Score     float64   `json:"score"`
	Extension time.Time `json:"extension,omitzero"`
	// Seated means that the pupil's one sign-in to an exam is taken.
	Seated bool `json:"seated,omitempty"`
}

// ProblemProgress counts the pupils who have tried a problem, solved it, and are stuck on it.
type ProblemProgress struct {
	AssignedProblem
	Tried   int     `json:"tried"`
	Solved  int     `json:"solved"`
	Stuck   int     `json:"stuck"`
	Average float64 `json:"average"`
}

// Stuck is a pupil who keeps failing a problem.
type Stuck struct {
	service.Person
	Problem string `json:"problem"`
	Title   string `json:"title"`
	contest.Mark
}

// Gradebook returns an assignment's grid, for the course's teachers. Stuck holds those with the most tries.
func (s *Service) Gradebook(ctx context.Context, c service.Caller, id uint64, q GradebookQuery) (Gradebook, error) {
	_, course, err := s.taughtAssignment(c, id)
	if err != nil {
		return Gradebook{}, err
	}
	version := s.core.Await(ctx, courseTopic(course.ID), q.Seen)
	book, err := s.gradebook(c, id)
	book.Rows, book.Stuck, book.Version = service.Paged(book.Rows, q.Page), service.Paged(book.Stuck, service.Page{}), version
	return book, err
}

func (s *Service) gradebook(c service.Caller, id uint64) (Gradebook, error) {
	a, course, err := s.taughtAssignment(c, id)
	if err != nil {
		return Gradebook{}, err
	}
	book := Gradebook{Stuck: []Stuck{}, Rows: make([]GradebookRow, len(course.Members)), Total: len(course.Members)}
	if book.Assignment, err = s.assignmentView(c, a, course, 0); err != nil {
		return book, err
	}
	book.Problems = service.Mapped(book.Assignment.Problems, func(p AssignedProblem) ProblemProgress { return ProblemProgress{AssignedProblem: p} })
	grades, err := s.grades(a, course.Members)
	for i, pupil := range course.Members {
		row := GradebookRow{Person: s.core.Person(pupil), Grades: grades[i], Score: total(grades[i]), Seated: a.Seats[pupil] != ""}
		if extension := a.Extensions[pupil]; extension.After(a.Deadline) {
			row.Extension = extension.In(location(course.Zone))
		}
		book.Rows[i] = row
		book.count(row)
	}
	for i := range book.Problems {
		book.Problems[i].Average = contest.RoundScore(book.Problems[i].Average / float64(max(book.Total, 1)))
	}
	slices.SortStableFunc(book.Stuck, func(a, b Stuck) int { return b.Tries - a.Tries })
	return book, err
}

func (book *Gradebook) count(row GradebookRow) {
	for i, g := range row.Grades {
		p := &book.Problems[i]
		p.Average += g.Score
		if g.Tries+g.Pending > 0 {
			p.Tried++
		}
		if g.Solved {
			p.Solved++
		}
		if g.Stuck() && g.Override == nil {
			p.Stuck++
			book.Stuck = append(book.Stuck, Stuck{row.Person, p.ID, p.Title, g.Mark})
		}
	}
}

// CourseGradebook is the grid of a term: pupils against assignments, by deadline.
type CourseGradebook struct {
	Course      Course             `json:"course"`
	Assignments []GradedAssignment `json:"assignments"`
	Points      float64            `json:"points"`
	Rows        []CourseRow        `json:"rows"`
	Total       int                `json:"total"` // pupils on all pages
	Version     uint64             `json:"version"`
}

// GradedAssignment heads a column of a course's gradebook.
type GradedAssignment struct {
	ID     uint64  `json:"id"`
	Title  string  `json:"title"`
	Points float64 `json:"points"`
}

// CourseRow is one pupil's score for each assignment, which is nil if there is none, and their sum.
type CourseRow struct {
	service.Person
	Scores []*float64 `json:"scores"`
	Score  float64    `json:"score"`
}

// CourseGradebook returns the totals of the assignments that have started, for the course's teachers.
func (s *Service) CourseGradebook(ctx context.Context, c service.Caller, id uint64, q GradebookQuery) (CourseGradebook, error) {
	if _, err := s.taughtCourse(c, id); err != nil {
		return CourseGradebook{}, err
	}
	version := s.core.Await(ctx, courseTopic(id), q.Seen)
	book, err := s.courseGradebook(c, id, func(members []uint64) []uint64 { return service.Paged(members, q.Page) })
	book.Version = version
	return book, err
}

func (s *Service) courseGradebook(c service.Caller, id uint64, choose func(members []uint64) []uint64) (CourseGradebook, error) {
	course, err := s.taughtCourse(c, id)
	if err != nil {
		return CourseGradebook{}, err
	}
	pupils := choose(course.Members)
	book := CourseGradebook{Course: s.courseView(c, course), Assignments: []GradedAssignment{}, Total: len(course.Members)}
	book.Rows = service.Mapped(pupils, func(pupil uint64) CourseRow { return CourseRow{Person: s.core.Person(pupil), Scores: []*float64{}} })
	byDeadline := func(a, b *store.Assignment) int { return a.Deadline.Compare(b.Deadline) }
	for _, a := range slices.SortedStableFunc(slices.Values(s.store.AssignmentsOf(id)), byDeadline) {
		if a.Start.After(time.Now()) {
			continue
		}
		book.Assignments = append(book.Assignments, GradedAssignment{a.ID, a.Title, points(a)})
		book.Points = contest.RoundScore(book.Points + points(a))
		grades, err := s.grades(a, pupils)
		if err != nil {
			return book, err
		}
		for i := range book.Rows {
			row := &book.Rows[i]
			var score *float64
			if slices.ContainsFunc(grades[i], Grade.Counts) {
				score = new(total(grades[i]))
				row.Score = contest.RoundScore(row.Score + *score)
			}
			row.Scores = append(row.Scores, score)
		}
	}
	return book, nil
}
