package browser

import (
	"net/http"
	"net/url"
	"testing"

	"gavel/web/servertest"
)

func TestOneHomeworkForSeveralClasses(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{SkipExamples: true})
	send := func(path string, form url.Values) servertest.Reply {
		return s.Admin.Do(http.MethodPost, path, []byte(form.Encode()), "Content-Type", "application/x-www-form-urlencoded")
	}
	for _, id := range []string{"a", "b"} {
		s.AddProblem(id, map[string]string{"1.in": id, "1.out": id})
	}
	for _, zone := range []string{"Asia/Shanghai", "Europe/Berlin", "America/Chicago"} {
		send("/courses", url.Values{"name": {zone}, "zone": {zone}}).Want(http.StatusSeeOther)
	}
	send("/assignments/new?course=1", url.Values{
		"title": {"Week 1"}, "problem": {"a", "b"}, "points-b": {"40"}, "up": {"b"}, "save": {"true"},
		"class-1": {"on"}, "deadline-1": {"2130-07-01T22:00"}, "class-2": {"on"}, "deadline-2": {"2130-07-03 8:00"}, "class-3": {"on"},
	}).Want(http.StatusSeeOther)
	for id, deadline := range map[string]string{"1": "2130-07-01 22:00 UTC&#43;8", "2": "2130-07-01 09:00 UTC-5", "3": "2130-07-03 08:00 UTC&#43;2"} {
		s.Admin.Get("/assignments/"+id).Want(http.StatusOK, deadline)
	}
	s.Admin.Get("/api/v1/assignments/3").Want(http.StatusOK, `"problems":[{"id":"b","title":"b","points":40},{"id":"a"`)

	edit := url.Values{"title": {"Week one"}, "problem": {"a"}, "all-classes": {"on"}, "class-1": {"on"}, "deadline-1": {"soon"}, "save": {"true"}}
	send("/assignments/1/edit", edit).Want(http.StatusUnprocessableEntity, "as a date and a time", `value="soon"`, `value="Week one"`)
	edit.Set("deadline-1", "2130-08-01T22:00")
	send("/assignments/1/edit", edit).Want(http.StatusSeeOther)
	s.Admin.Get("/assignments/3").Want(http.StatusOK, "Week one", "2130-07-03 08:00")
}
