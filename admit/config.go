package admit

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

// config is Settings with the defaults filled in and the rules compiled. It is
// never changed, only replaced.
type config struct {
	Settings
	shares   [classCount]Share
	door     [kindCount][]*rule
	consumer []*rule
	proxies  []netip.Prefix
}

// Validate reports every setting that is wrong, each under its key.
func (s Settings) Validate() error {
	_, err := s.compile(Machine{Cores: 1, Memory: 1 << 30})
	return err
}

func (s Settings) compile(m Machine) (*config, error) {
	s.Mode = cmp.Or(s.Mode, Enforce)
	s.MaxPending = cmp.Or(s.MaxPending, 20)
	s.MaxWait = cmp.Or(s.MaxWait, 10*time.Minute)
	s.MaxRunWait = cmp.Or(s.MaxRunWait, 15*time.Second)
	s.ViewMaxAge = cmp.Or(s.ViewMaxAge, 5*time.Second)
	s.Limits = s.Limits.derive(m)
	s.Overload = s.Overload.orDefaults()
	s.Shared = s.Shared.orDefaults()
	s.Adaptive = s.Adaptive.orDefaults(s.Limits.Requests)

	c := &config{Settings: s}
	var f faults
	c.checkNumbers(&f)
	c.compileShares(&f)
	c.compileRules(&f)
	c.compileAddresses(&f)
	return c, errors.Join(f...)
}

func (c *config) checkNumbers(f *faults) {
	f.oneOf("mode", string(c.Mode), []string{string(Enforce), string(Partial), string(Observe)})
	least := 0
	if c.Mode == Partial {
		least = 1
	}
	f.between("percent", float64(c.Percent), float64(least), 100)
	f.count("max_pending", c.MaxPending)
	f.duration("max_wait", c.MaxWait)
	f.duration("max_run_wait", c.MaxRunWait)
	f.duration("view_max_age", c.ViewMaxAge)
	for r, size := range c.Limits.byResource() {
		f.count("limits."+strings.Replace(resourceNames[r], "uploads", "uploads_mb", 1), size)
	}
	f.count("limits.judge_memory_mb", c.Limits.JudgeMemoryMB)
	f.count("limits.free_disk_mb", c.Limits.FreeDiskMB)
	f.count("limits.free_memory_mb", c.Limits.FreeMemoryMB)
	f.duration("overload.cpu_delay", c.Overload.CPUDelay)
	f.duration("overload.commit_latency", c.Overload.CommitLatency)
	f.duration("overload.turn_wait", c.Overload.TurnWait)
	f.duration("overload.enter_after", c.Overload.EnterAfter)
	f.between("overload.exit_below", c.Overload.ExitBelow, 0.05, 0.95)
	f.duration("overload.exit_after", c.Overload.ExitAfter)
	f.duration("overload.stage_every", c.Overload.StageEvery)
	f.between("shared.keys", float64(c.Shared.Keys), 1, 100)
	f.duration("shared.wait", c.Shared.Wait)
	f.count("adaptive.max", c.Adaptive.Max)
	f.between("adaptive.min", float64(c.Adaptive.Min), 1, float64(c.Adaptive.Max))
	f.duration("adaptive.target", c.Adaptive.Target)
	f.between("adaptive.smoothing", c.Adaptive.Smoothing, 0.01, 1)
	f.between("adaptive.hysteresis", c.Adaptive.Hysteresis, 0.01, 0.9)
}

func (c *config) compileShares(f *faults) {
	for _, name := range slices.Sorted(maps.Keys(c.Classes)) {
		f.oneOf("classes."+name, name, classNames[:])
	}
	reserved := 0
	for class, name := range classNames {
		share := c.Classes[name].or(defaultShares[class])
		key := "classes." + name
		f.between(key+".cap", float64(share.Cap), 1, 100)
		f.between(key+".reserve", float64(share.Reserve), 1, float64(share.Cap))
		f.between(key+".weight", float64(share.Weight), 1, 1000)
		f.duration(key+".wait", share.Wait)
		c.shares[class] = share
		reserved += share.Reserve
	}
	if reserved > 100 {
		f.add("classes", "the reserves add up to %d%%; lower some of them to make 100%% or less", reserved)
	}
}

func (c *config) compileAddresses(f *faults) {
	for _, text := range c.Proxies {
		network, err := netip.ParsePrefix(text)
		if addr, notOne := netip.ParseAddr(text); notOne == nil {
			network, err = addr.Unmap().Prefix(addr.Unmap().BitLen())
		}
		if err != nil {
			f.add("proxies", "%q is neither an address nor a network such as 10.0.0.0/8", text)
		}
		c.proxies = append(c.proxies, network)
	}
	if c.Webhook == "" {
		return
	}
	if u, err := url.Parse(c.Webhook); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		f.add("webhook", "must be an http or https URL")
	}
}

// enforces says whether refusals are real for a caller. Under Partial the same
// callers are chosen every time, and raising the percentage only adds to them.
func (c *config) enforces(caller string) bool {
	switch c.Mode {
	case Observe:
		return false
	case Partial:
		return int(crc32.ChecksumIEEE([]byte(caller))%100) < c.Percent
	default:
		return true
	}
}

// faults collects what is wrong with the settings.
type faults []error

func (f *faults) add(key, format string, args ...any) {
	*f = append(*f, fmt.Errorf("admit.%s: %s", key, fmt.Sprintf(format, args...)))
}

func (f *faults) between(key string, value, least, most float64) {
	if ok := value >= least && value <= most; !ok {
		f.add(key, "%.10g is not between %.10g and %.10g", value, least, most)
	}
}

func (f *faults) count(key string, n int) { f.between(key, float64(n), 1, 1e9) }

// duration also catches a bare number, which TOML would take for nanoseconds.
func (f *faults) duration(key string, d time.Duration) {
	if d < time.Millisecond {
		f.add(key, `must be a duration of at least 1ms, written with its unit, such as "30s"`)
	}
}

func (f *faults) oneOf(key, value string, allowed []string) {
	if !slices.Contains(allowed, value) {
		f.add(key, "%q is not one of %s", value, strings.Join(allowed, ", "))
	}
}
