package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"gavel/judge/contest"
	"gavel/judge/verdict"
	"gavel/store"
)

// The usual sizes of a world, which a scale multiplies.
const (
	usualPupils, usualProblems, usualClass   = 450, 500, 45
	usualAssignments, usualSchoolWork        = 20, 2000
	usualTeams, usualAttempts, usualPapers   = 140, 2000, 100
	usualTests, usualRejudged, contestLength = 20, 10, 13
)

// growth fills the store of a stopped world. Each step's writes go at once, so that they share commits.
type growth struct {
	*world
	store  *store.Store
	scale  int
	random *rand.Rand
	writes errgroup.Group
}

// grow adds to the very course, homework and contest that the rows of the permission tables read.
func (w *world) grow(scale int) {
	w.Stop()
	st, err := store.Open(w.Data)
	check(w.t, err)
	g := &growth{world: w, store: st, scale: scale, random: rand.New(rand.NewPCG(1, 1))}
	g.writes.SetLimit(2000)
	for _, step := range []func(){g.bank, g.school, g.contest} {
		step()
		check(w.t, g.writes.Wait())
	}
	check(w.t, st.Close())
}

func (g *growth) id(name string) uint64 {
	id, err := strconv.ParseUint(g.ids[name], 10, 64)
	check(g.t, err)
	return id
}

func (g *growth) users(prefix string, count int) (users []*store.User) {
	for i := range count * g.scale {
		users = append(users, &store.User{Name: fmt.Sprint(prefix, i), DisplayName: fmt.Sprint("学生 ", i), Role: store.Student})
	}
	return users
}

func (g *growth) submit(sub store.Submission) {
	result := verdict.Result{Verdict: []verdict.Verdict{verdict.AC, verdict.WA, verdict.WA, verdict.TLE}[g.random.IntN(4)]}
	result.Tests, sub.Language = slices.Repeat([]verdict.Test{{Name: "secret/1", Verdict: result.Verdict}}, 5), "python"
	source := store.Source{Files: []store.SourceFile{{Name: "a.py", Data: fmt.Append(nil, adder, " # ", g.random.Int())}}}
	g.writes.Go(func() error {
		err := g.store.AddSubmission(&sub, source, &store.Entry{User: sub.User}, nil)
		return errors.Join(err, g.store.Finish(sub.ID, 0, result, 1, sub.Time))
	})
}

func (g *growth) bank() {
	content, err := g.store.Version("sum", 1)
	check(g.t, err)
	owner := g.store.UserNamed("teacher").ID
	for i := range usualProblems * g.scale {
		g.writes.Go(func() error {
			id := fmt.Sprint("p", i)
			_, err := g.store.AddVersion(id, id, owner, content, time.Now())
			if err == nil {
				_, err = g.store.SetPublished(id, true)
			}
			return errors.Join(err, g.store.AddAuditEntry(store.AuditEntry{Time: time.Now(), User: "teacher", Action: "problem.import", Subject: id}))
		})
	}
}

// school scales the number of classes, and the size of ada's.
func (g *growth) school() {
	pupils, ada := g.users("pupil", usualPupils), g.store.UserNamed("ada")
	own := pupils[:usualClass*g.scale]
	check(g.t, errors.Join(g.store.SaveUsers(own, g.id("courses")), g.store.SaveUsers(pupils[len(own):], 0)))
	term := func(course uint64, name string) (assignments []*store.Assignment) {
		for week := range usualAssignments {
			a := &store.Assignment{Course: course, Series: fmt.Sprint(name, "/", week)}
			a.Title, a.Start, a.Deadline = fmt.Sprint("Week ", week), in(-time.Duration(week+1)*168*time.Hour), in(-time.Duration(week)*168*time.Hour)
			for i := range 5 {
				a.Problems = append(a.Problems, store.AssignedProblem{ID: fmt.Sprint("p", week*5+i), Points: 100})
			}
			assignments = append(assignments, a)
		}
		return assignments
	}
	for members := range slices.Chunk(pupils[len(own):], usualClass) {
		course := &store.Course{Name: "Class of " + members[0].Name, Teachers: []uint64{g.store.UserNamed("rival").ID}}
		for _, u := range members {
			course.Enrol(u.ID)
		}
		g.writes.Go(func() error { return g.store.AddCourse(course, term(0, course.Name)) })
	}
	assignments := term(g.id("courses"), "own")
	check(g.t, g.store.Assignments.Add(assignments...))
	for i := range usualSchoolWork * g.scale {
		a, author := assignments[i%len(assignments)], own[g.random.IntN(len(own))]
		if i%4 == 0 {
			a = g.store.Assignments.Get(g.id("assignments"))
		}
		if i%21 == 0 {
			author = ada
		}
		g.submit(store.Submission{User: author.ID, Problem: a.Problems[g.random.IntN(len(a.Problems))].ID, Event: a.Event(), Course: a.Course, Time: a.Start})
	}
	for range usualRejudged * g.scale {
		g.submit(store.Submission{User: ada.ID, Problem: "p400", Time: time.Now()})
	}
}

func (g *growth) contest() {
	id, users := g.id("contests"), g.users("crew", usualTeams)
	check(g.t, g.store.SaveContestUsers(users, id, func(c *store.Contest) error {
		teams := make([]contest.Team, len(users))
		for i, u := range users {
			teams[i] = contest.Team{ID: u.Name, Name: "The " + u.Name, Organization: fmt.Sprint("University ", i/3)}
			c.Roster.Members = append(c.Roster.Members, store.Member{User: u.ID, Role: "team", Team: u.Name})
		}
		c.Roster.Teams = append(c.Roster.Teams, teams...)
		return nil
	}))
	c := g.store.Contests.Get(id)
	for i := range usualAttempts * g.scale {
		at := c.Clock.Start.Add(time.Hour * time.Duration(i) / time.Duration(usualAttempts*g.scale))
		g.submit(store.Submission{User: users[g.random.IntN(len(users))].ID, Problem: c.Problems[g.random.IntN(len(c.Problems))].ID, Event: c.Event(), Time: at})
	}
	for _, u := range users[:usualPapers*g.scale] {
		question := &store.Clarification{Time: time.Now(), Team: u.Name, Question: "May the sum be negative?", Answers: []store.Answer{{Time: time.Now(), Text: "No."}}}
		g.writes.Go(func() error {
			return cmp.Or(g.store.Papers.Clarifications.Add(id, question, &question.ID), g.store.AddPrint(id, &store.Print{Time: time.Now(), Team: u.Name, Name: "a.py"}, []byte(adder)))
		})
	}
}
