package drill

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"gavel/web/drill/scratch"
)

// tick is about a quarter of a second: what happened in it, and the server at its end.
type tick struct {
	phase  phase
	end    time.Time
	length time.Duration
	counts
	scratch.Reading
	judged, connections                 int
	serverCPU, generatorCPU, machineCPU time.Duration
}

// useful counts a read once it is answered, and a submission once it is judged.
func (t *tick) useful() int { return t.read + t.judged }

// record is ticks in order.
type record []tick

func (r record) in(phases ...phase) record {
	return slices.DeleteFunc(slices.Clone(r), func(t tick) bool { return !slices.Contains(phases, t.phase) })
}

// part is the ticks between two fractions of the record. It has at least one, if the record has.
func (r record) part(from, to float64) record {
	first := int(from * float64(len(r)))
	return r[first:min(len(r), max(first+1, int(to*float64(len(r)))))]
}

type number interface {
	~int | ~int64 | ~uint64 | ~float64
}

func sum[N number](r record, value func(*tick) N) (total N) {
	for i := range r {
		total += value(&r[i])
	}
	return total
}

func most[N number](r record, value func(*tick) N) (greatest N) {
	for i := range r {
		greatest = max(greatest, value(&r[i]))
	}
	return greatest
}

func mean[N number](r record, value func(*tick) N) float64 {
	return float64(sum(r, value)) / float64(max(len(r), 1))
}

func perSecond(r record, value func(*tick) int) float64 {
	return float64(sum(r, value)) / max(r.length(), millisecond).Seconds()
}

func cores(r record, value func(*tick) time.Duration) float64 {
	return float64(sum(r, value)) / float64(max(r.length(), millisecond))
}

func (r record) length() time.Duration {
	return sum(r, func(t *tick) time.Duration { return t.length })
}

func (r record) p99() time.Duration {
	var all []time.Duration
	for i := range r {
		all = append(all, r[i].latencies...)
	}
	return percentile(0.99, all)
}

// percentile sorts its values, and is 0 without any.
func percentile[N number](q float64, values []N) N {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(math.Ceil(q*float64(len(values))))-1]
}

// usefulPerCPUSecond divides by the CPU time that the load generator leaves, used or not.
func (r record) usefulPerCPUSecond() float64 {
	return perSecond(r, (*tick).useful) / (float64(runtime.GOMAXPROCS(0)) - cores(r, generatorCPU))
}

func offered(t *tick) int                { return t.offered }
func attempts(t *tick) int               { return t.attempts }
func accepted(t *tick) int               { return t.accepted }
func refused(t *tick) int                { return t.refused }
func failed(t *tick) int                 { return t.failed }
func judged(t *tick) int                 { return t.judged }
func unjudged(t *tick) int               { return t.Unjudged }
func connections(t *tick) int            { return t.connections }
func goroutines(t *tick) int             { return t.Goroutines }
func megabytes(t *tick) float64          { return float64(t.Memory) / 1e6 }
func oldest(t *tick) float64             { return t.Oldest.Seconds() }
func serverCPU(t *tick) time.Duration    { return t.serverCPU }
func generatorCPU(t *tick) time.Duration { return t.generatorCPU }
func machineCPU(t *tick) time.Duration   { return t.machineCPU }

// String is a line of progress.
func (r record) String() string {
	return fmt.Sprintf("%.0f attempts, %.0f refusals and %.0f verdicts a second, p99 %d ms, %d unjudged",
		perSecond(r, attempts), perSecond(r, refused), perSecond(r, judged), r.p99().Milliseconds(), r[len(r)-1].Unjudged)
}

// phases lists those of the record, in order.
func (r record) phases() (phases []phase) {
	for i := range r {
		phases = append(phases, r[i].phase)
	}
	return slices.Compact(phases)
}
