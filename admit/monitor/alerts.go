package monitor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gavel/admit"
)

// Alert is something that needs the operator.
type Alert struct {
	Name    string    `json:"name"`
	Message string    `json:"message"`
	Since   time.Time `json:"since"`
	// Priority is "P1" for what should wake someone.
	Priority string `json:"priority,omitempty"`
}

func (a Alert) is(other Alert) bool { return a.Name == other.Name }

// rules give a message when they fire. alerts.yml has the same ones for
// Prometheus, and a test holds the two together.
var rules = []struct {
	name  string
	check func(history, *admit.Stats) string
}{
	{"CriticalShareMissed", criticalShareMissed},
	{"OverloadLasting", overloadLasting},
	{"RefusalsCostly", refusalsCostly},
	{"RecoveryFailing", recoveryFailing},
	{"DiskLow", diskLow},
	{"MachineFault", machineFault},
	{"RedisDown", redisDown},
}

var priorities = map[string]string{"RedisDown": "P1"}

func evaluate(h history, s *admit.Stats) (alerts []Alert) {
	for _, r := range rules {
		if message := r.check(h, s); message != "" {
			alerts = append(alerts, Alert{r.name, message, s.Time, priorities[r.name]})
		}
	}
	return alerts
}

func criticalShareMissed(h history, _ *admit.Stats) string {
	then, now := h.window(60)
	missed := now.missed - then.missed
	if missed*1000 <= now.critical-then.critical {
		return ""
	}
	return fmt.Sprintf("There was no room for %d graded requests or sign-ins in the last minute.", missed)
}

func overloadLasting(h history, s *admit.Stats) string {
	if len(h) <= 60 || slices.ContainsFunc(h[len(h)-61:], func(r reading) bool { return !r.overloaded }) {
		return ""
	}
	return fmt.Sprintf("The server has been overloaded for over a minute. The signal is %q.", s.Cause)
}

func refusalsCostly(h history, _ *admit.Stats) string {
	then, now := h.window(60)
	refusing, serving := now.refusing-then.refusing, now.latency.Sum-then.latency.Sum
	if refusing < time.Second || refusing < serving/2 {
		return ""
	}
	return fmt.Sprintf("Refusing took %.1f s of the last minute, and serving %.1f s. Block the flood ahead of the server.",
		refusing.Seconds(), serving.Seconds())
}

func recoveryFailing(h history, _ *admit.Stats) string {
	then, now := h.window(300)
	if n := now.stepBacks - then.stepBacks; n >= 3 {
		return fmt.Sprintf("Recovery has stepped back %d times in five minutes: the load is still more than the machine can carry.", n)
	}
	return ""
}

func diskLow(_ history, s *admit.Stats) string {
	if !slices.ContainsFunc(s.Signals, func(s admit.Signal) bool { return s.Name == "disk" && s.Pressure > 1 }) {
		return ""
	}
	return "The data folder's disk is nearly full, so submissions and uploads are being refused."
}

func machineFault(_ history, s *admit.Stats) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(s.Faults)) {
		parts = append(parts, fmt.Sprintf("There is a fault in %s: %s.", name, s.Faults[name]))
	}
	return strings.Join(parts, " ")
}

// redisDown lasts until recovery is complete, so that a relapse is no new alert.
func redisDown(_ history, s *admit.Stats) string {
	switch {
	case s.Shared == nil || s.Shared.Share == 1:
		return ""
	case s.Shared.Share > 0:
		return "Redis answers again, and quotas are returning to it."
	}
	return fmt.Sprintf("Redis at %s is not usable, so each node keeps quotas by itself: %s.", s.Shared.Address, s.Shared.Error)
}
