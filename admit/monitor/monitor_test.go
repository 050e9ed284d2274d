package monitor

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"gavel/admit"
)

// script is a Source whose readings the test writes.
type script struct {
	stats   admit.Stats
	webhook string
}

func (s *script) Stats() admit.Stats        { return s.stats }
func (s *script) Settings() admit.Settings  { return admit.Settings{Webhook: s.webhook} }
func (*script) Limited(int) []admit.Limited { return nil }

func newScript() *script {
	return &script{stats: admit.Stats{
		Time: time.Unix(0, 0), State: admit.Normal, Open: 1, Signals: []admit.Signal{{Name: "disk"}},
		Operations: []admit.OperationStats{{Route: "submit", Class: admit.Critical}},
	}}
}

// healthySecond serves 2,000 graded requests, at half a millisecond each.
func (s *script) healthySecond() {
	op := &s.stats.Operations[0]
	s.stats.Time = s.stats.Time.Add(time.Second)
	op.Events[admit.Admitted] += 2000
	op.Events[admit.Completed] += 2000
	op.Latency.Counts[0] += 2000
	op.Latency.Sum += time.Second
}

func promtool(t *testing.T, stdin []byte, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "promtool", args...)
	cmd.Stdin = bytes.NewReader(stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("promtool %v (make test installs it): %v\n%s", args, err, out)
	}
}

func scrape(t *testing.T, m *Monitor) []byte {
	t.Helper()
	var text bytes.Buffer
	if err := m.WriteMetrics(&text); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

type table = map[string]any

// troubles are named after the alert that they raise. Those with other names
// stay just short of one.
var troubles = map[string]func(s *admit.Stats, second int){
	"CriticalShareMissed": func(s *admit.Stats, _ int) { s.Operations[0].Events[admit.Missed] += 3 },
	"a rare miss":         func(s *admit.Stats, _ int) { s.Operations[0].Events[admit.Missed]++ },
	"OverloadLasting":     func(s *admit.Stats, _ int) { s.State, s.Open = admit.Recovering, 0.45 },
	"a short overload": func(s *admit.Stats, second int) {
		if second > 80 {
			s.State, s.Open = admit.Overload, 0.25
		}
	},
	"RefusalsCostly":  func(s *admit.Stats, _ int) { s.Refusing += 600 * time.Millisecond },
	"cheap refusals":  func(s *admit.Stats, _ int) { s.Refusing += 400 * time.Millisecond },
	"RecoveryFailing": func(s *admit.Stats, second int) { s.StepBacks = uint64(second / 40) },
	"two steps back":  func(s *admit.Stats, second int) { s.StepBacks = uint64(second / 50) },
	"DiskLow":         func(s *admit.Stats, _ int) { s.Signals[0].Pressure = 1.1 },
	"RedisDown":       func(s *admit.Stats, _ int) { s.Shared = &admit.SharedHealth{} },
	"a healthy Redis": func(s *admit.Stats, _ int) { s.Shared = &admit.SharedHealth{Share: 1} },
	"MachineFault":    func(s *admit.Stats, _ int) { s.Faults = map[string]string{"judging": "disk full"} },
}

// Each trouble is played to the built-in rules and, as the metrics that it really
// produces, to the shipped ones in promtool. Both must raise the same alerts.
func TestPrometheusRaisesTheSameAlerts(t *testing.T) {
	var tests []table
	for name, trouble := range troubles {
		source, series := newScript(), map[string][]string{}
		m := New(source, slog.New(slog.DiscardHandler))
		for second := range 121 {
			source.healthySecond()
			trouble(&source.stats, second)
			if m.observe(); second%10 == 0 {
				record(series, scrape(t, m))
			}
		}
		var got, want []string
		samples, inputs := []table{}, []table{}
		for _, a := range m.Alerts() {
			got = append(got, a.Name)
		}
		if !strings.Contains(name, " ") {
			want = []string{name}
			samples = append(samples, table{"labels": fmt.Sprintf("{alertname=%q}", name), "value": 1})
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: the built-in rules raised %v", name, got)
		}
		for id, values := range series {
			inputs = append(inputs, table{"series": id, "values": strings.Join(values, " ")})
		}
		tests = append(tests, table{"name": name, "interval": "10s", "input_series": inputs, "promql_expr_test": []table{
			{"expr": `count by (alertname) (ALERTS{alertstate="firing"})`, "eval_time": "2m", "exp_samples": samples},
		}})
	}
	for _, r := range rules {
		if troubles[r.name] == nil {
			t.Errorf("%s is not played", r.name)
		}
	}

	shipped, _ := filepath.Abs("alerts.yml")
	text, err := yaml.Marshal(table{"rule_files": []string{shipped}, "evaluation_interval": "10s", "tests": tests})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "test.yml")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	promtool(t, nil, "check", "rules", shipped)
	promtool(t, nil, "test", "rules", path)
}

func record(series map[string][]string, scraped []byte) {
	for line := range strings.Lines(string(scraped)) {
		if id, value, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(id, "gavel_") && !strings.Contains(id, "_bucket") {
			series[id] = append(series[id], value)
		}
	}
}

func TestMetricsOfARealGate(t *testing.T) {
	settings := admit.Settings{Rules: map[string]admit.Rule{"judging": {Rate: 2, Per: time.Hour}}}
	gate, err := admit.New(settings, admit.Options{Host: admit.NewHost(t.TempDir()), Slots: 2})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = gate.Close() })
	for i := range 5 {
		request := admit.Request{Subject: admit.Subject{User: "ann", Route: "submit"}, Kind: admit.Submit, Retry: i == 4}
		if ticket, refusal := gate.Enter(t.Context(), request); refusal == nil {
			gate.Scheduler().Add(admit.WithTicket(t.Context(), ticket), 0, request.Class, request.Subject, time.Now())
			ticket.Done(true)
		}
	}
	m := New(gate, slog.New(slog.DiscardHandler))
	text := scrape(t, m)
	for _, want := range []string{
		`gavel_requests_total{class="interactive",event="completed",operation="submit"} 2`,
		`gavel_refusals_total{class="interactive",operation="submit",reason="quota"} 3`,
		`gavel_request_duration_seconds_count{class="interactive",operation="submit"} 2`,
		`gavel_attempts_per_request{class="interactive",operation="submit"} 1.25`,
		`gavel_jobs{class="interactive",state="queued"} 2`,
		`gavel_resource_limit{resource="slots"} 2`,
	} {
		if !bytes.Contains(text, []byte(want+"\n")) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if bytes.Contains(text, []byte(`"ann"`)) {
		t.Error("a user's name is a label")
	}
	promtool(t, text, "check", "metrics")
	if row := m.Snapshot().Limited[0]; row.Who != "ann" || row.Rule != "judging" || row.Count != 3 {
		t.Errorf("the snapshot shows %+v", row)
	}
}

func TestHistoryAndTheScalingSignal(t *testing.T) {
	source := newScript()
	m := New(source, slog.New(slog.DiscardHandler))
	graded, batch := &source.stats.Classes[admit.Critical], &source.stats.Classes[admit.Batch]
	graded.JobCost, graded.Backlog = time.Second/2, 240
	batch.JobCost, batch.Backlog = time.Second, 100_000
	source.stats.Operations = append(source.stats.Operations, admit.OperationStats{Route: "import", Class: admit.Batch})
	for range 400 {
		source.stats.Operations[1].Latency.Counts[8] += 100
		source.healthySecond()
		graded.Added += 8
		m.observe()
	}
	s := m.Snapshot()
	if last := s.History[len(s.History)-1]; len(s.History) != 300 || last.Completed != 2000 || last.LatencyMS != 0.99 {
		t.Errorf("got %d points, ending in %+v", len(s.History), last)
	}
	if s.SlotsWanted != 5+2 {
		t.Errorf("got %d slots, want 5 for the arrivals and 2 for the backlog", s.SlotsWanted)
	}
}

func TestAnAlertReachesTheLogTheBannerAndTheWebhook(t *testing.T) {
	received := make(chan notice, 9)
	var failedOnce sync.Once
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusOK
		failedOnce.Do(func() { status = http.StatusBadGateway })
		var n notice
		if err := json.NewDecoder(r.Body).Decode(&n); err == nil && status == http.StatusOK {
			received <- n
		}
		w.WriteHeader(status)
	}))
	defer receiver.Close()
	var log bytes.Buffer
	source := newScript()
	source.webhook = receiver.URL
	m := New(source, slog.New(slog.NewTextHandler(&log, nil)))

	source.stats.Faults = map[string]string{"judging": "no space left"}
	for range 3 {
		source.healthySecond()
		m.observe()
	}
	if banner := m.Alerts(); len(banner) != 1 || banner[0].Since.Unix() != 1 {
		t.Errorf("the banner is %+v", banner)
	}
	source.stats.Faults = nil
	m.observe()
	if n := strings.Count(log.String(), "no space left"); n != 1 || len(m.Alerts()) != 0 {
		t.Errorf("the banner is %+v, and the log:\n%s", m.Alerts(), &log)
	}

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { m.Run(ctx) })
	first, second := <-received, <-received
	stop()
	running.Wait()
	if first.Status != firing || !strings.Contains(first.Text, "no space left") || second.Status != resolved || second.Name != "MachineFault" {
		t.Errorf("the webhook got %+v and %+v", first, second)
	}
}
