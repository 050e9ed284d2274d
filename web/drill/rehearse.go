package drill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gavel/admit"
	"gavel/web/drill/load"
)

const (
	// MostTeams and mostProblems bound a rehearsal, above any real contest.
	MostTeams, mostProblems = 5000, 100
	// At its peak each team submits once in peakGap, and that goes on for peakLength.
	peakGap, peakLength = 2 * time.Minute, 5 * time.Minute
	// wantedWait is the wait that cores are counted for.
	wantedWait = 10 * second
)

// Rehearsal is what a contest's peak would be like on this machine.
type Rehearsal struct {
	Teams     int `json:"teams"`
	Problems  int `json:"problems"`
	Solutions int `json:"solutions"`
	Cores     int `json:"cores"`
	// PerMinute submissions come at the peak, and an average one keeps a core for CostSeconds.
	PerMinute   float64 `json:"submissions_per_minute"`
	CostSeconds float64 `json:"cost_seconds"`
	// WaitSeconds is the expected time from submitting to the verdict, and one in ten waits for LongWaitSeconds or more.
	WaitSeconds     float64 `json:"expected_wait_seconds"`
	LongWaitSeconds float64 `json:"long_wait_seconds"`
	// CoresNeeded bring the expected wait under 10 s. It is 0 if no number does.
	CoresNeeded int      `json:"cores_needed"`
	Played      Played   `json:"played"`
	Notes       []string `json:"notes"`
}

// Played is the start of the peak, as it really went.
type Played struct {
	Seconds     float64 `json:"seconds"`
	Submissions int     `json:"submissions"`
	// Unjudged ones were not waited for any longer, and count with their wait until then.
	Unjudged    int     `json:"unjudged"`
	WaitSeconds float64 `json:"mean_wait_seconds"`
	// ForecastSeconds is what the forecast gives for these very submissions.
	ForecastSeconds float64 `json:"forecast_wait_seconds"`
	PagesP99MS      int64   `json:"pages_p99_ms"`
	Refused         int     `json:"refused"`
}

// Rehearse judges the own solutions of the packages in a folder, plays the start of a
// contest's peak with them, and forecasts the whole peak.
func Rehearse(ctx context.Context, o Options, teams int, folder string) (_ *Rehearsal, err error) {
	if teams < 1 || teams > MostTeams {
		return nil, fmt.Errorf("a rehearsal takes from 1 to %d teams", MostTeams)
	}
	sample, length := 60, time.Minute
	if o.Short {
		sample, length = 15, 10*second
	}
	o.Redis = ""
	s, err := openStage(ctx, o.Options, o.Progress)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()

	r := &Rehearsal{Teams: teams, Cores: s.slots, PerMinute: float64(teams) / peakGap.Minutes(), Notes: []string{}}
	solutions, err := s.costSolutions(ctx, folder, sample, r)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(o.Progress, "Playing the first %.0f s of the peak with %d teams\n", length.Seconds(), teams)
	pageCores, err := s.playPeak(ctx, r, solutions, length)
	if err != nil {
		return nil, err
	}
	r.forecast(solutions, pageCores)
	return r, nil
}

// playPeak fills in r.Played, and returns the cores that the server itself needed.
func (s *stage) playPeak(ctx context.Context, r *Rehearsal, solutions []solution, length time.Duration) (pageCores float64, err error) {
	var ids []string
	for _, sol := range solutions {
		if !slices.Contains(ids, sol.draft.Problem) {
			ids = append(ids, sol.draft.Problem)
		}
	}
	contest, err := openContest(ctx, s.server, "team", ids)
	if err == nil {
		err = errors.Join(contest.enrol(ctx, s.server, r.Teams, r.Teams), s.configure(admit.Settings{}))
	}
	if err != nil {
		return 0, err
	}
	teams, drafts, rate := deckOf(contest.people), deckOf(solutions), r.PerMinute/60
	// Only a team that has submitted has a verdict to ask for.
	read := reader(newDeck([]share[page]{{standings, 20}, {statement, 13}, {overview, 10}, {clarifications, 6}}...), deckOf(contest.people), nil)
	var arrivals []arrival
	began := time.Now()
	peak, err := s.play(ctx, act{phase: rehearsal, length: length, streams: []load.Stream{
		{PerSecond: rate * (mixSize - 1), Fire: func(due time.Time) { s.send(read(), due) }},
		{PerSecond: rate, Fire: func(due time.Time) {
			sol := drafts.deal()
			arrivals = append(arrivals, arrival{due.Sub(began).Seconds(), sol.cost})
			draft := sol.afresh()
			draft.Problem = contest.problems[slices.Index(ids, draft.Problem)]
			s.send(teams.deal().submit(len(arrivals), draft), due)
		}},
	}})
	if err != nil {
		return 0, err
	}
	if _, err := s.play(ctx, act{phase: settling, length: length, until: func(t *tick) bool { return t.Unjudged == 0 }}); err != nil {
		return 0, err
	}
	pageCores = cores(peak, serverCPU)
	r.Played = Played{
		Seconds: length.Seconds(), PagesP99MS: peak.p99().Milliseconds(), Refused: sum(peak, refused) + sum(peak, failed),
		ForecastSeconds: average(waits(arrivals, r.Cores, pageCores)),
	}
	return pageCores, s.readWaits(&r.Played, began)
}

func (s *stage) readWaits(p *Played, since time.Time) error {
	stopped := time.Now()
	all, err := s.stopAndRead()
	var times []float64
	for _, sub := range all {
		if sub.Time.Before(since) {
			continue
		}
		end := stopped
		if sub.Outcome != nil {
			end = sub.Outcome.Time
		} else {
			p.Unjudged++
		}
		times = append(times, end.Sub(sub.Time).Seconds())
	}
	p.Submissions, p.WaitSeconds = len(times), average(times)
	return err
}

// String answers in plain words.
func (r *Rehearsal) String() string {
	var text strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	say("At the peak, %s send %.3g submissions a minute: one each in %s, for %s.", count(r.Teams, "team"), r.PerMinute, words(peakGap.Seconds()), words(peakLength.Seconds()))
	say("Judging one takes %s of a core, on average over %s to %s.\n", words(r.CostSeconds), count(r.Solutions, "solution"), count(r.Problems, "problem"))
	say("With this machine's %s, expect to wait %s for a verdict. One in ten waits %s or more.", count(r.Cores, "core"), words(r.WaitSeconds), words(r.LongWaitSeconds))
	switch {
	case r.CoresNeeded == 0:
		say("No number of cores brings that under 10 seconds: these solutions take longer on an idle machine.")
	case r.CoresNeeded <= r.Cores:
		say("That is under 10 seconds, for which %s would do.", count(r.CoresNeeded, "core"))
	default:
		say("%s like these would bring it under 10 seconds.", count(r.CoresNeeded, "core"))
	}
	p := r.Played
	say("\nThe first %s were really played: %s waited %s on average, where the forecast gives %s.",
		words(p.Seconds), count(p.Submissions, "submission"), words(p.WaitSeconds), words(p.ForecastSeconds))
	if p.Unjudged > 0 {
		say("The rehearsal stopped before %d of them were judged, so their true wait is longer.", p.Unjudged)
	}
	say("99%% of pages came within %d ms, and %s refused or failed.", max(1, p.PagesP99MS), count(p.Refused, "request"))
	for _, note := range r.Notes {
		say("Left out: %s", note)
	}
	return text.String()
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func words(seconds float64) string {
	switch {
	case seconds >= 120:
		return count(int(seconds/60+0.5), "minute")
	case seconds >= 10:
		return fmt.Sprintf("%.0f seconds", seconds)
	default:
		return fmt.Sprintf("%.2g seconds", seconds)
	}
}
