package admit

import (
	"bytes"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"
)

var standings = ViewKey{Name: "standings", Audience: "user", Topic: "submissions"}

// view asks for a view whose present content is current.
func (r *rig) view(user string, key ViewKey, current string) string {
	r.t.Helper()
	ctx, ticket := r.enter(by(user, View))
	defer ticket.Done(true)
	v, err := r.View(ctx, key, func() ([]byte, error) { return []byte(current), nil })
	switch {
	case err != nil:
		return string(reasonOf(err))
	case v.Cached:
		equal(r.t, "as of", time.Since(v.AsOf), v.Age)
		return fmt.Sprintf("%s, age %d", v.Body, v.Age/time.Second)
	}
	return string(v.Body)
}

func TestViewsUnderPressure(t *testing.T) {
	withRig(t, Settings{}, func(t *testing.T, r *rig) {
		r.overload()
		equal(t, "first", r.view("ann", standings, "v1"), "v1")
		r.Changed("submissions", "bob")
		time.Sleep(4400 * ms)
		equal(t, "after another's write", r.view("ann", standings, "v2"), "v1, age 4")
		time.Sleep(100 * ms)
		equal(t, "near the maximum age", r.view("ann", standings, "v2"), "v2")

		r.Changed("anything", "bob")
		equal(t, "after one's own write", r.view("bob", standings, "v3"), "v3")
		fresh, staff := standings, standings
		fresh.Fresh, staff.Audience = true, "admin"
		equal(t, "demanded fresh", r.view("ann", fresh, "v4"), "v4")
		equal(t, "another audience", r.view("eve", staff, "secret"), "secret")
		equal(t, "the first audience", r.view("ann", standings, "v5"), "v4, age 0")
		r.ForgetViews()
		equal(t, "after hiding", r.view("ann", standings, "v5"), "v5")
		equal(t, "degraded", r.Stats().Operations[0].Events[Degraded], 2)
	})
}

func TestAViewComputedDuringAChangeIsNotServedAfterIt(t *testing.T) {
	withRig(t, Settings{}, func(t *testing.T, r *rig) {
		r.overload()
		for name, change := range map[string]func(){"hiding": r.ForgetViews, "writing": func() { r.Changed("", "ann") }} {
			key := ViewKey{Name: name}
			_, _ = r.View(t.Context(), key, func() ([]byte, error) { change(); return []byte("old"), nil })
			equal(t, name, r.view("ann", key, "new"), "new")
		}
	})
}

func TestAFullBulkheadServesACopyOrRefuses(t *testing.T) {
	withRig(t, Settings{Limits: Limits{Views: 1}}, func(t *testing.T, r *rig) {
		r.view("ann", standings, "v1")
		r.Changed("submissions", "")
		_, _ = r.Hold(t.Context(), Views, 1)
		equal(t, "a copy", r.view("ann", standings, "v2"), "v1, age 1")
		fresh := standings
		fresh.Fresh = true
		equal(t, "demanded fresh", r.view("ann", fresh, "v2"), "expired")
	})
}

func TestAFewNormalReadsUseCurrentCopies(t *testing.T) {
	withRig(t, Settings{Rules: noQuotas()}, func(t *testing.T, r *rig) {
		cached := 0
		for range 20_000 {
			if r.view("ann", standings, "same") != "same" {
				cached++
			}
		}
		equal(t, fmt.Sprintf("%d is about 1%%", cached), cached > 110 && cached < 300, true)
		for i := range 2000 {
			r.Changed("submissions", "bob")
			equal(t, "after a change", r.view("ann", standings, strconv.Itoa(i)), strconv.Itoa(i))
		}
	})
}

func TestTheViewCacheIsBounded(t *testing.T) {
	withRig(t, Settings{Rules: noQuotas()}, func(t *testing.T, r *rig) {
		large := string(bytes.Repeat([]byte("x"), mebibyte))
		for i := range 40 {
			r.view("ann", ViewKey{Name: strconv.Itoa(i)}, large)
		}
		time.Sleep(3 * time.Second)
		equal(t, "MiB", r.views.size.Load()/mebibyte, 31)
		time.Sleep(6 * time.Second)
		equal(t, "after expiry", r.views.size.Load(), 0)
	})
}

func TestTheCachesReliefIsNotTakenForRecovery(t *testing.T) {
	withRig(t, Settings{Rules: noQuotas()}, func(t *testing.T, r *rig) {
		var all sync.WaitGroup
		for i := range 100 * 60 { // for a minute, 2.5 times what the bulkhead can compute
			time.Sleep(10 * ms)
			all.Go(func() {
				ctx, ticket := r.enter(by(strconv.Itoa(i), View))
				defer ticket.Done(true)
				_, _ = r.View(ctx, standings, func() ([]byte, error) { time.Sleep(100 * ms); return nil, nil })
			})
			if i > 500 && i%100 == 0 {
				equal(t, "state", r.Stats().State, Overload)
			}
		}
		all.Wait()
	})
}

func TestAViewThatIsKeptElsewhereFollowsTheSameRules(t *testing.T) {
	withRig(t, Settings{}, func(t *testing.T, r *rig) {
		equal(t, "when all is well", r.MayServe(r.StampView(), "ann"), false)
		r.overload()
		stamp := r.StampView()
		r.Changed("submissions", "bob")
		equal(t, "after another's write", r.MayServe(stamp, "ann"), true)
		equal(t, "after one's own", r.MayServe(stamp, "bob"), false)
		time.Sleep(4500 * ms)
		equal(t, "near the maximum age", r.MayServe(stamp, "ann"), false)
		stamp = r.StampView()
		r.ForgetViews()
		equal(t, "after something was hidden", r.MayServe(stamp, "ann"), false)
	})
}
