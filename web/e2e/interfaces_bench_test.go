package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"gavel/web/api"
	"gavel/web/app"
	"gavel/web/ccs"
	"gavel/web/judge0"
	"gavel/web/pages"
	"gavel/web/servertest"
)

// cost is the CPU time of one request or command, beside the least that its output could take.
type cost struct{ ms, floor float64 }

// BenchmarkInterfaces times every route and every command in a world of the usual size and in one ten
// times as large, and fails if one is left out. It logs those farthest from their floor; -v logs all.
func BenchmarkInterfaces(b *testing.B) {
	routes, commands := map[int]map[string]cost{}, map[int]map[string]cost{}
	for _, scale := range []int{1, 10} {
		w := newWorld(b)
		for i := range contestLength - 1 {
			id := w.create("teacher", fmt.Sprint(problems, "?problem=c", i), servertest.Zip(b, sumTests))
			w.columns = append(w.columns, object{"id": id})
		}
		var rows []row
		for _, table := range permissionTables {
			rows = append(rows, table(w)...)
		}
		w.grow(scale)
		commands[scale] = w.timeCommands(scale)
		rosterRows(w) // slips do not outlast a restart
		routes[scale] = w.timeRoutes(append(judge0Rows(w), rows...))
		w.Stop()
	}
	b.Run("routes", func(b *testing.B) { rank(b, routes[1], routes[10]) })
	b.Run("commands", func(b *testing.B) { rank(b, commands[1], commands[10]) })
}

func rank(b *testing.B, usual, large map[string]cost) {
	distance := func(name string) float64 { return large[name].ms / large[name].floor }
	names := slices.SortedFunc(maps.Keys(large), func(x, y string) int { return cmp.Compare(distance(y), distance(x)) })
	var times, growths []float64
	for i, name := range names {
		times, growths = append(times, large[name].ms), append(growths, large[name].ms/usual[name].ms)
		if i < 8 || testing.Verbose() {
			b.Logf("%6.1f× its floor, %7.2f ms, %7.2f ms at ten times (%4.1f×): %s", distance(name), usual[name].ms, large[name].ms, growths[i], name)
		}
	}
	report(b, map[string]float64{
		"timed": float64(len(names)), "median-ms": median(times), "slowest-ms": slices.Max(times),
		"worst/floor": distance(names[0]), "worst-growth": slices.Max(growths),
	})
}

// serverClock is the server's CPU time so far, in milliseconds.
func (w *world) serverClock() float64 {
	var t unix.Timespec
	check(w.t, unix.ClockGettime(int32(^w.PID()<<3|2), &t)) // as clock_getcpuclockid makes it
	return float64(t.Nano()) / 1e6
}

func (w *world) serverCPU(work func()) float64 {
	before := w.serverClock()
	work()
	return w.serverClock() - before
}

// timeRoutes takes the least of three tries, which leaves out background work. A route's floor is /healthz,
// or for a change the smallest durable one, and then its reply at 200 MB/s, about encoding/json's rate.
func (w *world) timeRoutes(rows []row) map[string]cost {
	for _, r := range slices.Concat(api.Routes(app.App{}), ccs.Routes(app.App{}), judge0.Routes(nil), pages.New(app.App{}).Routes()) {
		if name := r.Method + " " + r.Path; !slices.ContainsFunc(rows, func(r row) bool { return r.route == name }) {
			w.t.Errorf("%s is not timed", name)
		}
	}
	var reads, changes []float64
	for range 30 {
		reads = append(reads, w.serverCPU(func() { w.Admin.Get("/healthz") }))
		changes = append(changes, w.serverCPU(func() {
			w.send("admin", patch, w.fill("/api/v1/jobs/{jobs}"), object{"paused": false}).Want(http.StatusOK)
		}))
	}
	costs := map[string]cost{}
	for _, r := range rows {
		method, _, _ := strings.Cut(r.route, " ")
		callers := slices.DeleteFunc([]string{"ada", "team1", "teacher", "admin"}, func(caller string) bool { return !includes(r.who, caller) })
		if len(callers) == 0 { // only its refusal can be timed
			callers, r.mayFail = []string{"admin"}, true
		}
		floor := median(reads)
		if method != http.MethodGet {
			callers, floor = callers[:1], median(changes)
		}
		makeRunnable(r.body)
		servertest.Eventually(w.t, "the server rests", func() bool { return w.serverCPU(func() { time.Sleep(2 * time.Millisecond) }) < 0.3 })
		for _, caller := range callers {
			var reply servertest.Reply
			var tries []float64
			for range 3 {
				if r.before != nil {
					r.before()
				}
				path := w.pathOf(r)
				tries = append(tries, w.serverCPU(func() { reply = w.send(caller, method, path, r.body, "Cache-Control", "no-cache") }))
				if reply.Status >= 400 && !r.mayFail {
					w.t.Errorf("%s %s as %s: %d %.200s", method, path, caller, reply.Status, reply.Body)
				}
			}
			name := r.route + " as " + caller
			if c := (cost{slices.Min(tries), floor + float64(len(reply.Body))/200e3}); c.ms > costs[name].ms {
				costs[name] = c
			}
		}
	}
	return costs
}

// makeRunnable gives a language to a submission that the test of permissions has refused.
func makeRunnable(body any) {
	if form, ok := body.(url.Values); ok && form.Has("language") {
		form.Set("language", "python")
	} else if document, ok := body.(object); ok && document["language"] != nil {
		document["language"] = "python"
	}
}

func judge0Rows(w *world) (rows []row) {
	program := object{"language_id": 71, "source_code": adder, "stdin": "1 2"}
	run := func() {
		var made struct{ Token string }
		w.Admin.Do(post, judge0.Prefix+"/submissions?wait=true", program).Decode(&made)
		w.ids["run"] = made.Token
	}
	special := map[string]row{
		"POST /submissions":          {body: program},
		"POST /submissions/batch":    {body: object{"submissions": []object{program, program}}},
		"GET /submissions/batch":     {path: "/submissions/batch?tokens={run}", before: run},
		"GET /submissions/:token":    {path: "/submissions/{run}"},
		"DELETE /submissions/:token": {path: "/submissions/{run}", before: run},
		"GET /languages/:id":         {path: "/languages/71"},
	}
	for _, declared := range judge0.Routes(nil) {
		path := strings.TrimPrefix(declared.Path, judge0.Prefix)
		r := special[declared.Method+" "+path]
		r.route, r.who, r.path, r.mayFail = declared.Method+" "+declared.Path, "admin", judge0.Prefix+cmp.Or(r.path, path), path == "/*"
		rows = append(rows, r)
	}
	return rows
}
