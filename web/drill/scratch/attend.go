package scratch

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"runtime"
	"syscall"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/prometheus/procfs"

	"gavel/admit"
	"gavel/web/service"
)

// Order is what the drill tells its server. Zero fields change nothing.
type Order struct {
	// Slowness is how many times as long commits and computed views take from now on.
	Slowness int
	Admit    *admit.Settings
}

// Reading is the server's answer to any Order.
type Reading struct {
	State   admit.State
	Open    float64
	Signals []admit.Signal

	InFlight int
	// Unjudged, Oldest and Judged leave batch work out.
	Unjudged int
	Oldest   time.Duration
	Judged   uint64
	Slots    int
	SlotTime time.Duration
	// Tenants are those of the critical class.
	Tenants []admit.TenantStats

	Goroutines         int
	Memory, PeakMemory uint64
	CPU                time.Duration
	// Empty is the address of a handler that does nothing, in the server's own process.
	Empty string
}

// Attend is the server's side. It answers the orders on line until that closes.
func Attend(ctx context.Context, svc *service.Service, line io.ReadWriter) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", Loopback)
	if err != nil {
		return err
	}
	defer listener.Close()
	empty := fiber.New(fiber.Config{DisableStartupMessage: true})
	empty.Use(func(*fiber.Ctx) error { return nil })
	go func() { _ = empty.Listener(listener) }() // it ends when the listener closes

	for orders, readings := json.NewDecoder(line), json.NewEncoder(line); ; {
		var order Order
		if err := orders.Decode(&order); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if order.Slowness > 0 {
			svc.SlowDown(order.Slowness)
		}
		if order.Admit != nil {
			if err := svc.Reload(*order.Admit); err != nil {
				return err
			}
		}
		reading, err := read(svc)
		reading.Empty = listener.Addr().String()
		if err := errors.Join(err, readings.Encode(reading)); err != nil {
			return err
		}
	}
}

func read(svc *service.Service) (Reading, error) {
	stats, tenants := svc.Vitals()
	r := Reading{
		State: stats.State, Open: stats.Open, Signals: stats.Signals, Slots: stats.Slots, Tenants: tenants,
		Goroutines: runtime.NumGoroutine(), CPU: OwnCPU(),
	}
	for class, c := range stats.Classes {
		r.InFlight += c.InFlight
		if admit.Class(class) != admit.Batch {
			r.Unjudged, r.Oldest = r.Unjudged+c.Backlog+c.Judging, max(r.Oldest, c.OldestQueued)
			r.Judged, r.SlotTime = r.Judged+c.Finished, r.SlotTime+c.SlotTime
		}
	}
	self, err := procfs.Self()
	if err != nil {
		return r, err
	}
	status, err := self.NewStatus()
	r.Memory, r.PeakMemory = status.VmRSS, status.VmHWM
	return r, err
}

// OwnCPU is the CPU time that the calling process has used, without its children's.
func OwnCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
