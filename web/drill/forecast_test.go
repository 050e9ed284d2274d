package drill

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWaitsOnPaper(t *testing.T) {
	serial, spread := cost{total: 4, tests: 1}, cost{total: 4, parallel: 3, tests: 3}
	for name, c := range map[string]struct {
		arrivals []arrival
		cores    int
		pages    float64
		want     []float64
	}{
		"two share a core":               {[]arrival{{0, serial}, {2, serial}}, 1, 0, []float64{6, 6}},
		"a compilation needs one core":   {[]arrival{{0, serial}}, 8, 0, []float64{4}},
		"tests spread over idle cores":   {[]arrival{{0, spread}}, 8, 0, []float64{2}},
		"the pages take part of it":      {[]arrival{{0, serial}}, 1, 0.5, []float64{8}},
		"the machine is idle in between": {[]arrival{{0, serial}, {100, serial}}, 1, 0, []float64{4, 4}},
	} {
		if got := waits(c.arrivals, c.cores, c.pages); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestMoreCoresNeverLengthenTheWait(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var arrivals []arrival
		for i, total := range rapid.SliceOfN(rapid.Float64Range(0.01, 30), 1, 40).Draw(t, "costs") {
			arrivals = append(arrivals, arrival{float64(i / 2), cost{total, total / 2, 1 + i%7}})
		}
		cores := rapid.IntRange(1, 16).Draw(t, "cores")
		fewer, more := waits(arrivals, cores, 0.2), waits(arrivals, cores+1, 0.2)
		if len(fewer) != len(arrivals) || average(more) > average(fewer)+1e-6 {
			t.Fatal(fewer, more)
		}
	})
}

func TestForecasts(t *testing.T) {
	forecast := func(perMinute, seconds float64) *Rehearsal {
		r := &Rehearsal{Cores: 1, PerMinute: perMinute}
		r.forecast([]solution{{cost: cost{total: seconds, tests: 1}}}, 0)
		return r
	}
	// Sharing one core that is half busy doubles the time, as queueing theory has it.
	if r := forecast(60, 0.5); math.Abs(r.WaitSeconds-1) > 0.1 || r.CoresNeeded != 1 {
		t.Errorf("at half load, got %+v", r)
	}
	if r := forecast(150, 4); r.CoresNeeded < 10 || r.CoresNeeded > 11 || !strings.Contains(r.String(), "cores like these would bring it under 10 seconds") {
		t.Errorf("with work for ten cores, got %+v", r)
	}
	if r := forecast(1, 11); r.CoresNeeded != 0 || !strings.Contains(r.String(), "No number of cores") {
		t.Errorf("with slow solutions, got %+v", r)
	}
}
