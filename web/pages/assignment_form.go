package pages

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/school"
)

// problemsOffered is how many problems the form lists to choose from.
const problemsOffered = 12

// assignmentForm sets homework or an exam, or changes the one in Editing. It comes
// back to the server for each search, so choosing problems needs no script.
type assignmentForm struct {
	Editing *school.Assignment
	// Course is the id of the course that it was opened from, if any.
	Course string
	store.Paper
	Classes     []classFields
	LatePenalty float64
	PerDay      bool
	AllClasses  bool
	// Choices are the chosen problems, and then those that match Search.
	Choices []choice
	Search  string
	More    int
}

type classFields struct {
	Course school.Course
	Chosen bool
	contest.Schedule
}

// Field names one of the class's fields in the form.
func (c classFields) Field(name string) string { return fmt.Sprint(name, "-", c.Course.ID) }

// Zone is that in which the class's dates are typed.
func (c classFields) Zone() string { return cmp.Or(c.Course.Zone, offset(time.Now())) }

type choice struct {
	school.AssignedProblem
	Chosen bool
}

func (p *Pages) newAssignment(r *route.Request) error {
	list, err := p.service.Courses(r.Caller, allCourses)
	if err != nil {
		return err
	}
	form := &assignmentForm{Course: r.Query("course"), Paper: store.Paper{Exam: r.Query("exam") != ""}}
	for _, course := range list.Courses {
		if class := (classFields{Course: course}); fmt.Sprint(course.ID) == form.Course || list.Total == 1 {
			class.Chosen = true
			form.Classes = slices.Insert(form.Classes, 0, class)
		} else {
			form.Classes = append(form.Classes, class)
		}
	}
	return p.serveAssignmentForm(r, form, func(classes []school.Class) (string, error) {
		created, err := p.service.CreateAssignment(r.Scope(), r.Caller, school.NewAssignment{Paper: form.Paper, Classes: classes})
		if err != nil {
			return "", err
		}
		return assignmentPath(created.Assignments[0].ID), nil
	})
}

func (p *Pages) editAssignment(r *route.Request) error {
	a, err := p.service.TaughtAssignment(r.Caller, assignmentID(r))
	if err != nil {
		return err
	}
	form := &assignmentForm{
		Editing: &a, Classes: []classFields{{a.Course, true, a.Schedule}}, LatePenalty: a.LatePenalty, PerDay: a.PerDay, AllClasses: true,
		Paper: store.Paper{Title: a.Title, Description: a.Description, Exam: a.Exam, HideEarlier: a.HideEarlier, OneSignIn: a.OneSignIn},
	}
	for _, assigned := range a.Problems {
		form.Problems = append(form.Problems, store.AssignedProblem{ID: assigned.ID, Points: assigned.Points})
	}
	return p.serveAssignmentForm(r, form, func(classes []school.Class) (string, error) {
		change := school.AssignmentChange{Paper: &form.Paper, AllClasses: form.AllClasses}
		if len(classes) > 0 {
			change.Schedule = &classes[0].Schedule
		}
		_, err := p.service.UpdateAssignment(r.Scope(), r.Caller, a.ID, change)
		return assignmentPath(a.ID), err
	})
}

// serveAssignmentForm shows the form until it is saved.
func (p *Pages) serveAssignmentForm(r *route.Request, form *assignmentForm, save func([]school.Class) (next string, err error)) error {
	var refusal error
	if r.Method() == post {
		var classes []school.Class
		paperErr := form.readPaper(r)
		classes, refusal = form.readClasses(r)
		if refusal = cmp.Or(paperErr, refusal); refusal == nil && r.FormValue("save") != "" {
			var next string
			if next, refusal = save(classes); refusal == nil {
				return seeOther(r, done(next, "saved"))
			}
		}
	}
	if err := p.offerProblems(r, form); err != nil {
		return err
	}
	return p.show(r, "assignment-form", form, refusal)
}

func (f *assignmentForm) readPaper(r *route.Request) (err error) {
	ticked := func(name string) bool { return r.FormValue(name) != "" }
	f.Title, f.Description, f.Problems = formLine(r, "title"), formText(r, "description"), nil
	f.HideEarlier, f.OneSignIn, f.PerDay, f.AllClasses = ticked("hide-earlier"), ticked("one-sign-in"), ticked("per-day"), ticked("all-classes")
	f.Search = formLine(r, "search")
	f.LatePenalty, err = formNumber(r, "penalty")
	const most = 200 // past the service's limit, which then refuses
	ids := formValues(r, "problem")
	for i, id := range ids[:min(len(ids), most)] {
		points, pointsErr := formNumber(r, "points-"+id)
		f.Problems, err = append(f.Problems, store.AssignedProblem{ID: id, Points: points}), cmp.Or(err, pointsErr)
		if i > 0 && id == r.FormValue("up") {
			f.Problems[i-1], f.Problems[i] = f.Problems[i], f.Problems[i-1]
		}
	}
	return err
}

// readClasses gives a class without dates those of the first.
func (f *assignmentForm) readClasses(r *route.Request) (classes []school.Class, err error) {
	for i := range f.Classes {
		c := &f.Classes[i]
		if c.Chosen = r.FormValue(c.Field("class")) != ""; !c.Chosen {
			continue
		}
		for name, date := range map[string]*time.Time{"start": &c.Start, "deadline": &c.Deadline, "late": &c.LateUntil} {
			// An untouched field keeps its instant, with its seconds and its side of a change of the clocks.
			if r.FormValue(c.Field(name)) != timeField(*date) {
				var dateErr error
				*date, dateErr = formTime(r, c.Field(name), c.Course.Location())
				err = cmp.Or(err, dateErr)
			}
		}
		schedule := c.Schedule
		if len(classes) > 0 && c.Start.IsZero() && c.Deadline.IsZero() && c.LateUntil.IsZero() {
			schedule = classes[0].Schedule
		}
		schedule.LatePenalty, schedule.PerDay = f.LatePenalty, f.PerDay
		classes = append(classes, school.Class{Course: c.Course.ID, Schedule: schedule})
	}
	return classes, err
}

// offerProblems offers the newest matches, since a teacher has often just made them.
func (p *Pages) offerProblems(r *route.Request, form *assignmentForm) error {
	for _, chosen := range form.Problems {
		found, _ := p.service.Problem(r.Scope(), r.Caller, chosen.ID) // one that has been hidden since goes by its id
		form.Choices = append(form.Choices, choice{school.AssignedProblem{ID: chosen.ID, Title: cmp.Or(found.Title, chosen.ID), Points: chosen.Points}, true})
	}
	query := service.ProblemQuery{Search: form.Search, Limit: problemsOffered}
	list, err := p.service.Problems(r.Scope(), r.Caller, query)
	if form.More = max(list.Total-problemsOffered, 0); err == nil && form.More > 0 {
		query.Offset = form.More
		list, err = p.service.Problems(r.Scope(), r.Caller, query)
	}
	for _, found := range list.Problems {
		if !slices.Contains(form.ProblemIDs(), found.ID) {
			form.Choices = append(form.Choices, choice{AssignedProblem: school.AssignedProblem{ID: found.ID, Title: found.Title}})
		}
	}
	return err
}
