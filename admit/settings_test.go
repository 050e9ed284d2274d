package admit

import (
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
)

func parse(t *testing.T, text string) (s Settings) {
	t.Helper()
	meta, err := toml.Decode(text, &s)
	if err != nil || len(meta.Undecoded()) > 0 {
		t.Fatalf("%s: %v, unknown keys %v", text, err, meta.Undecoded())
	}
	return s
}

func TestWrongSettingsNameTheirKey(t *testing.T) {
	for text, want := range map[string]string{
		`mode = "off"`:                     `admit.mode: "off" is not one of enforce, partial, observe`,
		`mode = "partial"`:                 "admit.percent: 0 is not between 1 and 100",
		`max_wait = 60`:                    "admit.max_wait: must be a duration",
		`max_pending = -1`:                 "admit.max_pending: -1",
		`proxies = ["nginx"]`:              `admit.proxies: "nginx" is neither`,
		`webhook = "example.org"`:          "admit.webhook: must be an http",
		`limits.uploads_mb = -5`:           "admit.limits.uploads_mb: -5",
		`classes.urgent.cap = 5`:           "admit.classes.urgent: ",
		`classes.critical.reserve = 60`:    "admit.classes: the reserves add up to 115%",
		`classes.batch.cap = 2`:            "admit.classes.batch.reserve: 5 is not between 1 and 2",
		`overload.exit_below = 1.5`:        "admit.overload.exit_below: 1.5",
		`adaptive = {min = 9, max = 3}`:    "admit.adaptive.min: 9",
		`shared.keys = 101`:                "admit.shared.keys: 101",
		`shared.wait = 40`:                 "admit.shared.wait: must be a duration",
		`rules.pase.rate = 2`:              "admit.rules.pase: a new rule must say what it is on",
		`rules.pace.rate = nan`:            "admit.rules.pace.rate: NaN",
		`rules.pace.key = ["address"]`:     `admit.rules.pace.key: "address" is not one of user, problem, role, tenant`,
		`rules.read.at = "consumer"`:       `admit.rules.read.on: "read" is not one of judging`,
		`rules.read.only.colour = ["red"]`: `admit.rules.read.only: "colour"`,
		`rules."a b".on = ["read"]`:        "admit.rules.a b: a rule's name",
		`rules.read.per = "9000h"`:         "more than a year",
	} {
		if err := parse(t, text).Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestLimitsFollowTheMachine(t *testing.T) {
	equal(t, "a small one", Limits{}.derive(Machine{1, 512 << 20}), Limits{128, 1, 96, 64, 2, 512, 2, 384, 128, 25})
	equal(t, "a large one", Limits{}.derive(Machine{16, 64 << 30}), Limits{4096, 8, 3072, 1024, 32, 16384, 8, 49152, 128, 128})
}

func TestReload(t *testing.T) {
	withRig(t, parse(t, `rules.judging = {rate = 2, per = "1h"}`), func(t *testing.T, r *rig) {
		equal(t, "at first", r.passes(9, by("ann", Submit)), 2)
		_, inFlight := r.enter(by("ann", Read))
		r.SetPaused(true)
		equal(t, "a wrong file is taken", r.Reload(parse(t, "max_pending = -1")) == nil, false)
		equal(t, "Reload", r.Reload(parse(t, "rules.judging = {rate = 2, per = \"1h\"}\nlimits.requests = 70")), nil)
		time.Sleep(2 * time.Second)
		equal(t, "a reload refills", r.passes(9, by("ann", Submit)), 0)
		equal(t, "requests", r.Stats().Resources[Requests], ResourceStats{"requests", 1, 70, 0})
		equal(t, "the operator's switch is kept", r.Settings().Paused, true)
		inFlight.Done(true)

		equal(t, "Reload", r.Reload(parse(t, "rules.judging.rate = 7\nmode = \"partial\"\npercent = 100")), nil)
		equal(t, "the file's new mode", r.Settings().Mode, Partial)
		equal(t, "under a looser rule", r.passes(9, by("ann", Submit)), 7)
	})
}
