package pages

import "testing"

func TestAuditDetailsAreShownInWords(t *testing.T) {
	for detail, want := range map[string]string{
		`{"paused":true,"mode":null}`:                                 "paused: ✓",
		`set: {"score":62.5,"note":""}`:                               "set: note: – · score: 62.5",
		`{"names":["ada","bob"],"from_course":12345678}`:              "from course: 12345678 · names: ada, bob",
		`{"schedule":{"deadline":"2030-09-01T08:00:00.123+08:00"}}`:   "schedule: (deadline: 2030-09-01 08:00 UTC+8)",
		`{"late_until":"0001-01-01T00:00:00Z","problems":[{"id":1}]}`: "late until: – · problems: (id: 1)",
		"sum: null":            "sum: –",
		"2032-01-01T00:00:00Z": "2032-01-01 00:00 UTC",
		"version 2":            "version 2",
		"Print {} if empty.":   "Print {} if empty.",
		"Is it {}":             "Is it {}",
	} {
		if got := detailInWords(detail); got != want {
			t.Errorf("%s reads as %q, want %q", detail, got, want)
		}
	}
}
