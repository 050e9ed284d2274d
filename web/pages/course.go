package pages

import (
	"fmt"
	"slices"

	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/school"
)

// allCourses is as many as a menu offers.
var allCourses = school.CourseQuery{Page: service.Page{Limit: 200}}

func (p *Pages) courseRoutes() []route.Route {
	list, members, settings := shower(p.courses), shower(p.courseMembers), shower(p.courseSettings)
	return []route.Route{
		at(get, "/courses", service.OpRead, list.page),
		at(post, "/courses", service.OpManage, list.form(p.createCourse)),
		at(post, "/courses/join", service.OpWrite, list.form(p.joinCourse)),
		at(get, "/courses/:course", service.OpRead, p.course),
		at(get, "/courses/:course/gradebook", service.OpWatch, p.courseGradebook),
		at(get, "/courses/:course/members", service.OpRead, members.page),
		at(post, "/courses/:course/members", service.OpManage, members.form(p.enrol)),
		at(post, "/courses/:course/members/remove", service.OpManage, members.form(p.removeMember)),
		at(post, "/courses/:course/joinable", service.OpManage, members.form(p.switchJoining)),
		at(get, "/courses/:course/settings", service.OpRead, settings.page),
		at(post, "/courses/:course/settings", service.OpManage, settings.form(p.updateCourse)),
		at(post, "/courses/:course/archive", service.OpManage, settings.form(p.archiveCourse)),
		at(post, "/courses/:course/copy", service.OpManage, settings.form(p.copyCourse)),
	}
}

func coursePath(id uint64) string { return fmt.Sprint("/courses/", id) }

// courseID is 0, which the service finds no course for, if the path holds no number.
func courseID(r *route.Request) uint64 {
	id, _ := numberNamed(r, "course")
	return id
}

type coursesPage struct {
	school.CourseList
	Archived bool
	Pager    pager
}

func (p *Pages) courses(r *route.Request, refusal error) error {
	q := school.CourseQuery{Archived: r.Query("archived") != "", Page: askedPage(r, pageSize)}
	list, err := p.service.Courses(r.Caller, q)
	if err != nil {
		return err
	}
	return p.show(r, "courses", coursesPage{list, q.Archived, newPager(pageNumber(r), list.Total, "/courses", "archived", r.Query("archived"))}, refusal)
}

func (p *Pages) createCourse(r *route.Request) (string, error) {
	course, err := p.service.CreateCourse(r.Scope(), r.Caller, school.NewCourse{Name: formLine(r, "name"), Term: formLine(r, "term"), Zone: formLine(r, "zone")})
	return coursePath(course.ID), err
}

func (p *Pages) joinCourse(r *route.Request) (string, error) {
	course, err := p.service.Join(r.Scope(), r.Caller, r.FormValue("code"))
	return done(coursePath(course.ID), "joined"), err
}

// coursePage serves each of a course's tabs.
type coursePage struct {
	Course      school.Course
	Assignments []school.Assignment
	Members     []service.Person
	// Others are the teacher's other courses.
	Others []school.Course
	Server string
	Pager  pager
}

func (p *Pages) course(r *route.Request) error {
	course, err := p.service.Course(r.Caller, courseID(r))
	if err != nil {
		return err
	}
	list, err := p.service.Assignments(r.Caller, school.AssignmentQuery{Course: course.ID, Page: askedPage(r, pageSize)})
	if err != nil {
		return err
	}
	return p.render(r, "course", coursePage{Course: course, Assignments: list.Assignments, Pager: newPager(pageNumber(r), list.Total, coursePath(course.ID))})
}

func (p *Pages) courseMembers(r *route.Request, refusal error) (err error) {
	page := coursePage{Server: r.Site()}
	list, err := p.service.Members(r.Caller, courseID(r), askedPage(r, classSize))
	if err != nil {
		return err
	}
	if page.Course, err = p.service.Course(r.Caller, courseID(r)); err != nil {
		return err
	}
	// Last term's class is usually archived by the time that it is wanted.
	for _, archived := range []bool{false, true} {
		others, err := p.service.Courses(r.Caller, school.CourseQuery{Archived: archived, Page: allCourses.Page})
		if err != nil {
			return err
		}
		page.Others = append(page.Others, others.Courses...)
	}
	page.Others = slices.DeleteFunc(page.Others, func(c school.Course) bool { return c.ID == page.Course.ID || c.Members == 0 })
	page.Members, page.Pager = list.Members, sizedPager(classSize, pageNumber(r), list.Total, membersPath(r))
	return p.show(r, "course-members", page, refusal)
}

func membersPath(r *route.Request) string { return coursePath(courseID(r)) + "/members" }

func (p *Pages) enrol(r *route.Request) (string, error) {
	_, err := p.service.Enrol(r.Scope(), r.Caller, courseID(r), school.Enrolment{Names: formNames(r, "names"), FromCourse: formID(r, "from")})
	return done(membersPath(r), "saved"), err
}

func (p *Pages) removeMember(r *route.Request) (string, error) {
	return done(membersPath(r), "unenrolled"), p.service.RemoveMember(r.Scope(), r.Caller, courseID(r), r.FormValue("name"))
}

func (p *Pages) switchJoining(r *route.Request) (string, error) {
	_, err := p.service.UpdateCourse(r.Scope(), r.Caller, courseID(r), school.CourseChange{Joinable: new(r.FormValue("joinable") == "true")})
	return membersPath(r), err
}

func (p *Pages) courseSettings(r *route.Request, refusal error) error {
	course, err := p.service.TaughtCourse(r.Caller, courseID(r))
	if err != nil {
		return err
	}
	return p.show(r, "course-settings", coursePage{Course: course}, refusal)
}

func (p *Pages) updateCourse(r *route.Request) (string, error) {
	course, err := p.service.UpdateCourse(r.Scope(), r.Caller, courseID(r), school.CourseChange{
		Name: new(formLine(r, "name")), Term: new(formLine(r, "term")), Zone: new(formLine(r, "zone")), Teachers: formNames(r, "teachers"),
	})
	if !course.Teaches {
		return done("/courses", "saved"), err
	}
	return done(coursePath(course.ID), "saved"), err
}

func (p *Pages) archiveCourse(r *route.Request) (string, error) {
	course, err := p.service.UpdateCourse(r.Scope(), r.Caller, courseID(r), school.CourseChange{Archived: new(r.FormValue("archived") == "true")})
	return coursePath(course.ID), err
}

func (p *Pages) copyCourse(r *route.Request) (string, error) {
	days, err := formDays(r)
	if err != nil {
		return "", err
	}
	course, err := p.service.CreateCourse(r.Scope(), r.Caller, school.NewCourse{
		Name: formLine(r, "next-name"), Term: formLine(r, "next-term"), CopyOf: courseID(r), ShiftDays: days,
	})
	return done(coursePath(course.ID), "copied"), err
}
