package admit

import (
	"cmp"
	"time"
)

// Settings is the [admit] table of the configuration file. A zero, at any depth,
// stands for the default.
type Settings struct {
	Mode Mode `toml:"mode"`
	// Percent is the share of callers that Partial enforces for.
	Percent int `toml:"percent"`
	// Paused accepts submissions but starts none.
	Paused bool `toml:"paused"`
	// Proxies are the addresses or networks whose X-Forwarded-For is believed.
	Proxies []string `toml:"proxies"`

	// MaxPending bounds one user's unjudged submissions, in each class.
	MaxPending int `toml:"max_pending"`
	// MaxWait and MaxRunWait bound the wait that a practice submission and a
	// custom run may be expected to have.
	MaxWait    time.Duration `toml:"max_wait"`
	MaxRunWait time.Duration `toml:"max_run_wait"`
	// ViewMaxAge is the age at which a cached view is no longer served.
	ViewMaxAge time.Duration `toml:"view_max_age"`
	// Webhook receives each alert as JSON.
	Webhook string `toml:"webhook"`

	// Rules change the default rule of the same name, or add one.
	Rules    map[string]Rule  `toml:"rules"`
	Classes  map[string]Share `toml:"classes"`
	Limits   Limits           `toml:"limits"`
	Overload Thresholds       `toml:"overload"`
	Adaptive Adaptive         `toml:"adaptive"`
	Shared   Sharing          `toml:"shared"`
}

// Mode says for whom refusals are enforced. Bounds on memory and disk, and the
// limits on failed sign-ins, hold in every mode.
type Mode string

// The rollout modes.
const (
	Enforce Mode = "enforce"
	Partial Mode = "partial"
	Observe Mode = "observe"
)

// Share is what one class gets.
type Share struct {
	// Reserve and Cap are percentages of the request permits.
	Reserve int `toml:"reserve"`
	Cap     int `toml:"cap"`
	// Weight is the class's part of the judge slots.
	Weight int `toml:"weight"`
	// Wait is the longest that a request waits for a permit.
	Wait time.Duration `toml:"wait"`
}

var defaultShares = [classCount]Share{
	Control:     {Reserve: 5, Cap: 10, Weight: 25, Wait: 2 * time.Second},
	Critical:    {Reserve: 45, Cap: 75, Weight: 70, Wait: 5 * time.Second},
	SignIn:      {Reserve: 15, Cap: 25, Weight: 25, Wait: 25 * time.Second},
	Interactive: {Reserve: 30, Cap: 60, Weight: 25, Wait: 200 * time.Millisecond},
	Batch:       {Reserve: 5, Cap: 10, Weight: 5, Wait: 10 * time.Second},
}

func (s Share) or(d Share) Share {
	return Share{cmp.Or(s.Reserve, d.Reserve), cmp.Or(s.Cap, d.Cap), cmp.Or(s.Weight, d.Weight), cmp.Or(s.Wait, d.Wait)}
}

// Limits are the sizes of the pools, and the headroom to keep.
type Limits struct {
	Requests  int `toml:"requests"`
	Hashing   int `toml:"hashing"`
	Writes    int `toml:"writes"`
	UploadsMB int `toml:"uploads_mb"`
	Views     int `toml:"views"`
	Live      int `toml:"live"`
	Jobs      int `toml:"jobs"`
	// JudgeMemoryMB bounds the sum of the memory limits of all running turns.
	JudgeMemoryMB int `toml:"judge_memory_mb"`
	FreeDiskMB    int `toml:"free_disk_mb"`
	FreeMemoryMB  int `toml:"free_memory_mb"`
}

const mebibyte = 1 << 20

// derive fills in what is not set from the size of the machine.
func (l Limits) derive(m Machine) Limits {
	memory := int(m.Memory / mebibyte)
	requests := cmp.Or(l.Requests, max(64, min(256*m.Cores, memory/4)))
	return Limits{
		Requests:      requests,
		Hashing:       cmp.Or(l.Hashing, max(1, min(m.Cores, memory/512, 8))),
		Writes:        cmp.Or(l.Writes, max(1, requests*3/4)),
		UploadsMB:     cmp.Or(l.UploadsMB, max(16, min(memory/8, 1024))),
		Views:         cmp.Or(l.Views, 2*m.Cores),
		Live:          cmp.Or(l.Live, max(64, min(1024*m.Cores, memory))),
		Jobs:          cmp.Or(l.Jobs, max(2, m.Cores/2)),
		JudgeMemoryMB: cmp.Or(l.JudgeMemoryMB, memory*3/4),
		FreeDiskMB:    cmp.Or(l.FreeDiskMB, 128),
		FreeMemoryMB:  cmp.Or(l.FreeMemoryMB, min(memory/20, 128)),
	}
}

func (l Limits) byResource() [resourceCount]int {
	return [resourceCount]int{l.Requests, l.Hashing, l.Writes, l.UploadsMB, l.Views, l.Live, l.Jobs}
}

// Thresholds say when overload begins and how it ends.
type Thresholds struct {
	// Each of these is the reading at which its signal has a pressure of 1.
	CPUDelay      time.Duration `toml:"cpu_delay"`
	CommitLatency time.Duration `toml:"commit_latency"`
	TurnWait      time.Duration `toml:"turn_wait"`
	// EnterAfter is how long a pressure of 1 must last.
	EnterAfter time.Duration `toml:"enter_after"`
	// ExitBelow is the pressure to stay under: for ExitAfter before recovery
	// begins, and for StageEvery before each further stage.
	ExitBelow  float64       `toml:"exit_below"`
	ExitAfter  time.Duration `toml:"exit_after"`
	StageEvery time.Duration `toml:"stage_every"`
}

func (t Thresholds) orDefaults() Thresholds {
	return Thresholds{
		CPUDelay:      cmp.Or(t.CPUDelay, 50*time.Millisecond),
		CommitLatency: cmp.Or(t.CommitLatency, 250*time.Millisecond),
		TurnWait:      cmp.Or(t.TurnWait, 30*time.Second),
		EnterAfter:    cmp.Or(t.EnterAfter, 2*time.Second),
		ExitBelow:     cmp.Or(t.ExitBelow, 0.7),
		ExitAfter:     cmp.Or(t.ExitAfter, 5*time.Second),
		StageEvery:    cmp.Or(t.StageEvery, 3*time.Second),
	}
}

// Adaptive lets the limit on requests follow their latency.
type Adaptive struct {
	On  bool `toml:"on"`
	Min int  `toml:"min"`
	Max int  `toml:"max"`
	// Target is the mean time for which a request should hold its permit.
	Target time.Duration `toml:"target"`
	// Smoothing is the weight of the newest second in the measured latency.
	Smoothing float64 `toml:"smoothing"`
	// Hysteresis is the fraction around Target within which the limit stays put.
	Hysteresis float64 `toml:"hysteresis"`
}

func (a Adaptive) orDefaults(static int) Adaptive {
	most := cmp.Or(a.Max, max(2*static, a.Min))
	return Adaptive{
		On:         a.On,
		Min:        cmp.Or(a.Min, min(max(1, static/16), most)),
		Max:        most,
		Target:     cmp.Or(a.Target, 100*time.Millisecond),
		Smoothing:  cmp.Or(a.Smoothing, 0.5),
		Hysteresis: cmp.Or(a.Hysteresis, 0.2),
	}
}
