package api

import (
	"net/http"

	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/school"
)

type joinCode struct {
	Code string `json:"code"`
}

func (a api) courseRoutes() []route.Route {
	return []route.Route{
		endpoint("GET /courses", service.OpRead, http.StatusOK, "List the caller's courses", asCaller(a.Courses)),
		endpoint("POST /courses", service.OpManage, http.StatusCreated, "Create a course, or copy one to the next term", inScope(a.CreateCourse)),
		endpoint("POST /courses/join", service.OpWrite, http.StatusOK, "Join a course by its code",
			func(r *route.Request, in joinCode) (school.Course, error) {
				return a.Join(r.Scope(), r.Caller, in.Code)
			}),
		endpoint("GET /courses/:course", service.OpRead, http.StatusOK, "Get a course", get("course", a.Course)),
		endpoint("PATCH /courses/:course", service.OpManage, http.StatusOK, "Change or archive a course", act("course", a.UpdateCourse)),
		endpoint("GET /courses/:course/members", service.OpRead, http.StatusOK, "List a course's pupils", list("course", a.Members)),
		endpoint("POST /courses/:course/members", service.OpManage, http.StatusOK, "Add pupils to a course", act("course", a.Enrol)),
		endpoint("DELETE /courses/:course/members/:name", service.OpManage, http.StatusNoContent, "Take a pupil off a course",
			onPupil("course", a.RemoveMember)),
		endpoint("GET /courses/:course/gradebook", service.OpWatch, http.StatusOK, "Get a term's totals", act("course", a.CourseGradebook)),
		raw("GET /courses/:course/gradebook/export", service.OpManage, http.StatusOK, "Download a term's totals", "", sheets,
			download(list("course", a.ExportCourseGradebook))),
	}
}
