package drill

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"gavel/admit"
	"gavel/web/drill/envelope"
	"gavel/web/drill/load"
	"gavel/web/drill/scratch"
	"gavel/web/service"
)

// dress gives a new stage its problems and people, each with one submission to
// ask about. It calibrates the programs unless it is given them.
func (s *stage) dress(ctx context.Context, sc script, fitted *programs) (err error) {
	if err := importProblems(ctx, s.server); err != nil {
		return err
	}
	if s.programs = fitted; fitted == nil {
		if s.programs, err = calibrate(ctx, s.server); err != nil {
			return err
		}
	}
	if s.cast, err = assemble(ctx, s.server, sc.readers, s.slots); err != nil {
		return err
	}
	people := slices.Concat(s.cast.practice.people, s.cast.large.people, s.cast.small.people)
	err = inParallel(ctx, len(people), func(ctx context.Context, i int) error {
		p := people[i]
		draft := map[string]string{"problem": p.tenant.problems[1], "language": "c", "source": program{}.source(0)}
		if i < len(s.cast.practice.people)/3 {
			draft["problem"] = archive
		}
		var stored struct{ ID uint64 }
		err := s.server.CallAs(ctx, p.token, http.MethodPost, p.tenant.path+"/submissions", draft, &stored)
		p.latest.Store(stored.ID)
		return err
	})
	if err != nil {
		return err
	}
	return s.settle(ctx, false)
}

// settings are the defaults with the envelope's limits, and the script's nearer bounds.
func (sc script) settings(e *envelope.Envelope, mode admit.Mode) admit.Settings {
	return admit.Settings{
		Mode: mode, MaxPending: sc.maxPending, Overload: sc.overload,
		Limits: admit.Limits{Requests: e.Requests}, Rules: map[string]admit.Rule{"pace": {Rate: float64(e.Pace)}},
	}
}

// cases plays the reference case, and then the one in which most requests are critical.
func (s *stage) cases(ctx context.Context, line timeline, carried float64) (record, error) {
	reference := func(p phase, length time.Duration, rate float64) act {
		// Reads make up what submissions cannot.
		return act{phase: p, length: length, streams: s.streams(traffic{requests: rate, submissions: min(rate, carried) / mixSize})}
	}
	acts := []act{reference(low, line.low, referenceLow)}
	steps := min(4, line.ramp/tickEvery)
	for i := range steps {
		acts = append(acts, reference(ramp, line.ramp/steps, referenceLow+(referenceTop-referenceLow)*float64(i+1)/float64(steps+1)))
	}
	mostlyCritical := mixAt(overloadFactor * carried)
	mostlyCritical.critical = true
	return s.play(ctx, append(acts, reference(top, line.top, referenceTop), act{phase: critical, length: line.critical, streams: s.streams(mostlyCritical)})...)
}

// story is what came of an overload, a storm and the recovery from it.
type story struct {
	record record
	probes probes
	// The rejudge as the storm ended, and at last.
	rejudgeThen, rejudge service.Job
	// A second node took joined to get ready, and then gave that many verdicts.
	joined       time.Duration
	nodeVerdicts int
}

const (
	// floodFactor is how many times all others' usual submissions the flooder sends.
	floodFactor = 10
	quietRate   = 0.7
)

// overload plays the extra load alone, then everything at once, and then the recovery.
func (s *stage) overload(ctx context.Context, line timeline, carried float64) (st story, err error) {
	polite, stopPolite, err := s.politeClients(ctx)
	defer stopPolite()
	if err != nil {
		return st, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	var errands sync.WaitGroup
	defer errands.Wait()
	defer fail(nil)
	errand := func(after time.Duration, task func() error) load.Stream {
		return load.Once(after, func(time.Time) {
			errands.Go(func() {
				if err := task(); err != nil {
					fail(err)
				}
			})
		})
	}

	startRejudge := sync.OnceValue(func() error { return s.server.Call(ctx, http.MethodPost, "/problems/"+archive+"/rejudge", nil, nil) })

	stormy := mixAt(overloadFactor * carried)
	stormy.stormy = true
	storming := slices.Concat(s.streams(stormy), []load.Stream{
		{PerSecond: 1, Fire: s.retryInStep}, polite, s.readLists(),
		s.lightWork(s.cast.flooder, floodFactor*carried/mixSize), s.lightWork(s.cast.quiet, quietRate),
		errand(0, startRejudge),
	})
	if line.join > 0 {
		storming = append(storming, errand(line.join, func() error {
			began := time.Now()
			err := s.server.Join(ctx)
			st.joined = time.Since(began)
			fmt.Fprintf(s.progress, "  a second node has joined, in %.1f s\n", st.joined.Seconds())
			return err
		}))
	}
	acts := []act{
		{phase: calm, length: line.calm, streams: s.streams(mixAt(calmFactor * carried))},
		{phase: alone, length: line.alone, streams: s.streams(mixAt(overloadFactor * carried))},
		{phase: storm, length: line.storm, streams: storming, order: scratch.Order{Slowness: slowness}},
	}
	if line.recovery > 0 {
		acts = append(acts, act{
			phase: recovery, length: line.recovery, order: scratch.Order{Slowness: 1}, until: s.recovered(ctx, &st),
			streams: append(s.streams(mixAt(calmFactor*carried)), s.readLists(), errand(0, func() error {
				stopPolite()
				return errors.Join(startRejudge(), s.readRejudge(ctx, &st.rejudgeThen)) // on a stalled machine, it may not have started yet
			})),
		})
	}
	st.record, err = s.play(ctx, acts...)
	errands.Wait()
	stopPolite()
	if st.probes = s.probes; ctx.Err() != nil {
		return st, context.Cause(ctx)
	}
	if err != nil {
		return st, err
	}
	var cluster struct{ Judged int }
	if line.join > 0 {
		err = s.server.Call(ctx, http.MethodGet, "/cluster", nil, &cluster)
	}
	st.nodeVerdicts = cluster.Judged
	_, healed := s.server.Ask(scratch.Order{Slowness: 1})
	return st, errors.Join(err, healed)
}

// recovered ends the recovery once the state is normal and the rejudge has finished.
func (s *stage) recovered(ctx context.Context, st *story) func(*tick) bool {
	return func(t *tick) bool {
		return t.State == admit.Normal && s.readRejudge(ctx, &st.rejudge) == nil && st.rejudge.Status == service.JobDone
	}
}

func (s *stage) readRejudge(ctx context.Context, job *service.Job) error {
	return s.server.Call(ctx, http.MethodGet, "/jobs/1", nil, job) // a scratch server has no other
}
