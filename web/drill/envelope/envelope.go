// Package envelope is what the drill measures a machine to carry, and keeps that in a data folder.
package envelope

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/prometheus/procfs"

	"gavel/admit"
	"gavel/systemd/version"
)

const fileName = "envelope.json"

// Envelope is the most that one machine carried, under one version.
type Envelope struct {
	Measured time.Time `json:"measured"`
	Version  string    `json:"version"`
	Machine  Machine   `json:"machine"`
	Healthy  Point     `json:"healthy"`
	// Slow is with commits and computed views ten times slower.
	Slow Point `json:"slow"`
	// Requests and Pace are the values for admit.limits.requests and admit.rules.pace.rate.
	Requests int `json:"requests"`
	Pace     int `json:"pace"`
}

// Machine is what an Envelope depends on.
type Machine struct {
	Processor string `json:"processor"`
	Cores     int    `json:"cores"`
	MemoryMB  int64  `json:"memory_mb"`
	Slots     int    `json:"slots"`
}

// Point is the server at the highest rate that held.
type Point struct {
	RequestsPerSecond float64 `json:"requests_per_second"`
	VerdictsPerSecond float64 `json:"verdicts_per_second"`
	// UsefulPerCPUSecond counts the CPU time that the load generator left.
	UsefulPerCPUSecond float64 `json:"useful_per_cpu_second"`
	P99MS              float64 `json:"p99_ms"`
	// GaveOut names the resource that failed at the next rate.
	GaveOut string `json:"gave_out"`
	// InFlight and Unjudged are the requests and the submissions in progress, on average.
	InFlight float64 `json:"in_flight"`
	Unjudged float64 `json:"unjudged"`
	// These are in cores: for the whole machine, and for two of its processes.
	CPU          float64 `json:"cpu"`
	ServerCPU    float64 `json:"server_cpu"`
	GeneratorCPU float64 `json:"generator_cpu"`
	MemoryMB     float64 `json:"memory_mb"`
	Connections  int     `json:"connections"`
}

// ThisMachine describes the machine as the calling process may use it.
func ThisMachine(slots int) Machine {
	size := admit.NewHost("").Machine()
	m := Machine{Cores: size.Cores, MemoryMB: size.Memory >> 20, Slots: slots}
	if proc, err := procfs.NewDefaultFS(); err == nil {
		if processors, _ := proc.CPUInfo(); len(processors) > 0 { // some have no name
			m.Processor = processors[0].ModelName
		}
	}
	return m
}

// Outdated lists what has changed since the measurement: "version", "processor", "cores", "memory" or "slots".
func (e *Envelope) Outdated(now Machine) (changes []string) {
	then := e.Machine
	for _, aspect := range []struct {
		name    string
		changed bool
	}{
		{"version", e.Version != version.String()},
		{"processor", then.Processor != now.Processor},
		{"cores", then.Cores != now.Cores},
		// The kernel's own share differs a little from boot to boot.
		{"memory", math.Abs(float64(then.MemoryMB-now.MemoryMB)) > float64(then.MemoryMB)/10},
		{"slots", then.Slots != now.Slots},
	} {
		if aspect.changed {
			changes = append(changes, aspect.name)
		}
	}
	return changes
}

// Settings is the text to put in the config file.
func (e *Envelope) Settings() string {
	return fmt.Sprintf("[admit.limits]\nrequests = %d\n\n[admit.rules.pace]\nrate = %d\n", e.Requests, e.Pace)
}

// Save replaces a data folder's envelope, whether or not its server runs.
func (e *Envelope) Save(dataDir string) error {
	text, err := json.MarshalIndent(e, "", "  ")
	if err != nil {
		return err
	}
	path := filepath.Join(dataDir, fileName)
	// The server may run as another user, whatever the caller's umask.
	if err := errors.Join(os.WriteFile(path+".new", text, 0o644), os.Chmod(path+".new", 0o644)); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// Load returns nil if none has been saved.
func Load(dataDir string) (*Envelope, error) {
	text, err := os.ReadFile(filepath.Join(dataDir, fileName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var e Envelope
	if err == nil {
		err = json.Unmarshal(text, &e)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", fileName, err)
	}
	return &e, nil
}
