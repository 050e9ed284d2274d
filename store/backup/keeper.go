package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"syscall"
	"time"

	"gavel/store/disk"
)

const (
	// settling is how long after a start the daily backup waits, so that a restart stays cheap.
	settling = 5 * time.Minute
	// retry is its wait after a failure.
	retry  = 10 * time.Minute
	glance = time.Second
)

// State is how one kind of scheduled backup stands.
type State struct {
	Kind   Kind   `json:"kind"`
	On     bool   `json:"on"`
	Folder string `json:"folder,omitempty"`
	// SameDisk means that the backups would be lost with the data's disk.
	SameDisk bool `json:"same_disk"`
	// Kept counts the backups in the folder, and Last is when the newest was taken.
	Kept    int       `json:"kept"`
	Last    time.Time `json:"last,omitzero"`
	Running bool      `json:"running"`
	// Failure says why the last attempt failed.
	Failure string `json:"failure,omitempty"`
}

// plan is one kind's schedule. State and tried are guarded by the Keeper's mutex.
type plan struct {
	State
	every time.Duration
	keep  Retention
	tried time.Time
	asked chan struct{}
}

// Site is what a Keeper needs to know of the server.
type Site struct {
	Source Source
	// Data is the data folder, and Reserve the room that backups leave free on its disk.
	Data    string
	Reserve int64
	// InContest reports whether a contest is running, about to, or just over.
	InContest func(time.Time) bool
	// SetFault raises an alert, or with nil clears it.
	SetFault func(name string, err error)
}

// Keeper takes the scheduled backups. It is safe for concurrent use.
type Keeper struct {
	site  Site
	mu    sync.Mutex
	plans []*plan
}

// NewKeeper makes a Keeper. Nothing is taken before Run.
func NewKeeper(settings Settings, site Site) *Keeper {
	k := &Keeper{site: site, plans: settings.plans(site.Data)}
	for _, p := range k.plans {
		p.asked = make(chan struct{}, 1)
	}
	return k
}

// States reports on each kind, from memory.
func (k *Keeper) States() (states []State) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, p := range k.plans {
		states = append(states, p.State)
	}
	return states
}

// TakeNow starts a backup into each folder, whatever the schedule says.
func (k *Keeper) TakeNow() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, p := range k.plans {
		if p.Folder != "" && len(p.asked) == 0 {
			p.Running = true
			p.asked <- struct{}{}
		}
	}
}

// Run keeps to the schedules until ctx ends. A disk that hangs holds up only its own.
func (k *Keeper) Run(ctx context.Context) {
	var loops sync.WaitGroup
	for _, p := range k.plans {
		if p.Folder != "" {
			loops.Go(func() { k.follow(ctx, p) })
		}
	}
	loops.Wait()
}

func (k *Keeper) follow(ctx context.Context, p *plan) {
	k.survey(p)
	started := time.Now()
	ticker := time.NewTicker(min(glance, p.every))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.asked:
			k.take(ctx, p)
		case <-ticker.C:
			now := time.Now()
			inContest := k.site.InContest(now)
			if p.due(now, now.Sub(started), inContest) {
				k.take(ctx, p)
			} else if p.Kind == Contest && !inContest && p.Failure != "" {
				k.site.SetFault(p.faultName(), nil) // its disk may well have been taken home
			}
		}
	}
}

func (p *plan) faultName() string { return string(p.Kind) + " backups" }

// due is called only by the plan's own loop, which alone changes what it reads.
func (p *plan) due(now time.Time, uptime time.Duration, inContest bool) bool {
	if p.Kind == Contest {
		return inContest && now.Sub(p.tried) >= p.every
	}
	if now.Sub(p.tried) < min(p.every, retry) {
		return false
	}
	wait := p.every
	if inContest {
		wait *= 2 // it reads everything, so it gives way for as long as is safe
	}
	// A backup from the future means that the clock was set back.
	return p.On && uptime >= min(p.every, settling) && (now.Sub(p.Last) >= wait || p.Last.After(now))
}

func (k *Keeper) take(ctx context.Context, p *plan) {
	started := time.Now()
	k.mu.Lock()
	p.Running, p.tried = true, started
	k.mu.Unlock()
	err := k.attempt(ctx, p, started)
	if ctx.Err() != nil {
		return
	}
	failure := ""
	if err != nil {
		failure = err.Error()
		slog.Error("a backup failed", "kind", p.Kind, "folder", p.Folder, "error", err)
	} else if p.Kind == Daily || p.Failure != "" {
		slog.Info("took a backup", "kind", p.Kind, "folder", p.Folder, "took", time.Since(started).Round(time.Millisecond))
	}
	k.site.SetFault(p.faultName(), err)
	k.survey(p)
	k.mu.Lock()
	defer k.mu.Unlock()
	p.Running, p.Failure = len(p.asked) > 0, failure
}

func (k *Keeper) attempt(ctx context.Context, p *plan, now time.Time) error {
	vault := Vault{Dir: p.Folder}
	if vault.Dir == DefaultFolder(k.site.Data) {
		var err error
		if vault, err = DefaultVault(k.site.Data); err != nil {
			return err
		}
	} else if _, err := os.Stat(vault.Dir); errors.Is(err, fs.ErrNotExist) {
		// To make it would put the backups on whichever disk holds the mount point.
		return fmt.Errorf("%s does not exist: mount its disk, or create it", vault.Dir)
	}
	if disk.Same(vault.Dir, k.site.Data) {
		vault.Reserve = k.site.Reserve
	}
	err := vault.Take(ctx, k.site.Source, p.Kind, p.keep, now)
	if errors.Is(err, syscall.EROFS) {
		err = fmt.Errorf("%w (under systemd, add the folder to the service's ReadWritePaths)", err)
	}
	return err
}

// survey reads what the folder holds. One that cannot be read holds nothing of use.
func (k *Keeper) survey(p *plan) {
	all, _ := Vault{Dir: p.Folder}.Labels()
	sameDisk := p.Folder == DefaultFolder(k.site.Data) || disk.Same(p.Folder, k.site.Data)
	k.mu.Lock()
	defer k.mu.Unlock()
	p.Kept, p.Last, p.SameDisk = 0, time.Time{}, sameDisk
	for _, label := range all {
		if label.Kind == p.Kind && label.Origin == k.site.Source.Origin() {
			if p.Kept++; p.Kept == 1 {
				p.Last = label.Taken
			}
		}
	}
}
