package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"gavel/web/servertest"
)

// schoolPaths are what each role reads. Each request names another class, pupil and problem.
var schoolPaths = map[Role][]string{
	Student: {
		"/", "/problems", "/problems?page=80", "/problems?search=题目+12", "/problems?tag=tag7", "/problems/{problem}",
		"/submissions", "/submissions?verdict=AC", "/submissions?problem={problem}&verdict=TLE",
		"/courses", "/courses/{course}", "/assignments/{assignment}", "/users/{pupil}", "/users/{pupil}/account",
		"/api/v1/problems?limit=200", "/api/v1/tags", "/api/v1/assignments", "/api/v1/users/{pupil}/progress",
	},
	Teacher: {
		"/submissions", "/submissions?verdict=CE", "/submissions?verdict=MLE", "/submissions?problem={problem}", "/submissions?user={pupil}",
		"/api/v1/submissions?event=assignment:{assignment}", "/api/v1/assignments", "/api/v1/assignments?user={pupil}", "/api/v1/users",
		"/", "/courses/{course}", "/courses/{course}/members", "/courses/{course}/gradebook", "/users/{pupil}", "/assignments/new",
		"/assignments/{assignment}/edit", "/assignments/{assignment}/gradebook", "/assignments/{assignment}/pupils/{pupil}",
		"/api/v1/assignments/{assignment}/gradebook", "/api/v1/courses/{course}/gradebook",
	},
	Admin: {
		"/submissions", "/submissions?before={submission}", "/submissions?verdict=RE&problem={problem}", "/submissions?user={pupil}&verdict=WA",
		"/submissions/{submission}", "/admin/accounts", "/courses", "/", "/api/v1/problems", "/api/v1/users?search=学生12", "/api/v1/courses", "/api/v1/audit",
	},
}

// BenchmarkLargeSchool serves 5,000 users, 5,000 problems and 1,000,000 submissions. The targets are
// a start within a second, and 20 ms at p99 on the slowest path. /healthz is the baseline.
func BenchmarkLargeSchool(b *testing.B) {
	const rounds = 200
	server := servertest.Start(b, servertest.Options{Config: "admit.rules.read.off = true\n"})
	server.WaitReady()
	server.Stop()
	s, err := Open(server.Data)
	if err == nil {
		err = errors.Join(fillSchool(s), s.Close())
	}
	if err != nil {
		b.Fatal(err)
	}
	runtime.GC()
	started := time.Now()
	server.Start()
	b.ReportMetric(time.Since(started).Seconds()*1000, "start-ms")
	server.WaitReady()

	random, took := rand.New(rand.NewPCG(1, 2)), map[string][]float64{}
	for range rounds {
		course := random.IntN(schoolCourses)
		pupil := fmt.Sprint("u", firstPupil+course*classSize+random.IntN(classSize))
		callers := map[Role]*servertest.Client{
			Student: server.Admin.TokenFor(pupil), Teacher: server.Admin.TokenFor(fmt.Sprint("u", firstTeacher+course/5)), Admin: server.Admin,
		}
		fill := strings.NewReplacer(
			"{pupil}", pupil, "{course}", fmt.Sprint(course+1), "{assignment}", fmt.Sprint(course*weeks+1+random.IntN(weeks)),
			"{problem}", fmt.Sprint("p", random.IntN(schoolProblems/10)*10), "{submission}", fmt.Sprint(1+random.IntN(schoolSubmissions)),
		)
		for role, paths := range schoolPaths {
			for _, path := range append(paths, "/healthz") {
				name, started := string(role)+" "+path, time.Now()
				callers[role].Get(fill.Replace(path), "Cache-Control", "no-cache").Want(http.StatusOK)
				took[name] = append(took[name], time.Since(started).Seconds()*1000)
			}
		}
	}
	p99 := func(name string) float64 { return slices.Sorted(slices.Values(took[name]))[rounds*99/100-1] }
	names := slices.SortedFunc(maps.Keys(took), func(a, b string) int { return cmp.Compare(p99(b), p99(a)) })
	for _, name := range names {
		b.Logf("p99 %5.1f ms, median %5.1f ms: %s", p99(name), slices.Sorted(slices.Values(took[name]))[rounds/2], name)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(p99(names[0]), "slowest-p99-ms")
	b.ReportMetric(p99("admin /healthz"), "healthz-p99-ms")
	b.ReportMetric(p99(names[0])/p99("admin /healthz"), "slowest/healthz")
}
