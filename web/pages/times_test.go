package pages

import (
	"testing"
	"time"
)

func TestTypedTimes(t *testing.T) {
	for _, c := range [][3]string{
		{"Asia/Shanghai", "2030-09-01T08:00", "2030-09-01 08:00 UTC+8"},
		{"Asia/Kolkata", " 2030-9-1  8:00 ", "2030-09-01 08:00 UTC+5:30"},
		{"America/Chicago", "2030-07-01T08:00", "2030-07-01 08:00 UTC-5"},
		{"Australia/Brisbane", "2030-07-01T08:00", "2030-07-01 08:00 UTC+10"},
		{"UTC", "2030-07-01T08:00", "2030-07-01 08:00 UTC"},
		{"Europe/Berlin", "2030-03-31T02:30", `The clocks skip "2030-03-31T02:30" in this time zone. Choose another time.`},
		{"UTC", "1/9/2030", `Write "1/9/2030" as a date and a time, such as 2030-09-01 08:00.`},
	} {
		typed, err := parseTime(c[1], must(time.LoadLocation(c[0])))
		got := zoned(typed)
		if err != nil {
			got = err.Error()
		}
		if got != c[2] {
			t.Errorf("%s in %s is %s, want %s", c[1], c[0], got, c[2])
		}
	}
}
