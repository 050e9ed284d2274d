package pages

import (
	"strings"
	"time"
	_ "time/tzdata" // A server may have no zone files of its own.

	"gavel/web/route"
	"gavel/web/service"
)

// fieldLayout is that of an input of type datetime-local.
const fieldLayout = "2006-01-02T15:04"

// commonZones are suggestions. Any IANA name is taken.
var commonZones = []string{
	"Asia/Shanghai", "Asia/Hong_Kong", "Asia/Taipei", "Asia/Singapore", "Asia/Tokyo", "Asia/Kolkata", "Asia/Dubai",
	"Europe/Moscow", "Europe/Berlin", "Europe/London", "Africa/Lagos", "America/Sao_Paulo", "America/New_York",
	"America/Chicago", "America/Denver", "America/Los_Angeles", "Australia/Sydney", "UTC",
}

// offset names a time's zone as UTC+8. Abbreviations are ambiguous: CST is Chicago's and China's.
func offset(t time.Time) string {
	hours := strings.TrimSuffix(t.Format("-07:00"), ":00")
	return strings.TrimSuffix("UTC"+hours[:1]+strings.TrimPrefix(hours[1:], "0"), "+0")
}

// zoned writes a time to the minute, in its own zone.
func zoned(t time.Time) string { return t.Format("2006-01-02 15:04 ") + offset(t) }

// timeField is a time as a form's field holds it.
func timeField(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(fieldLayout)
}

// formTime reads a field as a time on the clocks of a zone. An empty one is the zero time.
func formTime(r *route.Request, name string, zone *time.Location) (time.Time, error) {
	return parseTime(r.FormValue(name), zone)
}

func parseTime(text string, zone *time.Location) (time.Time, error) {
	// An old browser offers a plain text field, where people type a space.
	typed := strings.Join(strings.Fields(text), "T")
	if typed == "" {
		return time.Time{}, nil
	}
	wall, err := time.Parse("2006-1-2T15:04", typed)
	if err != nil {
		return time.Time{}, service.Errorf(service.Invalid, "Write %.40q as a date and a time, such as 2030-09-01 08:00.", text)
	}
	t := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), 0, 0, zone)
	if timeField(t) != wall.Format(fieldLayout) {
		return time.Time{}, service.Errorf(service.Invalid, "The clocks skip %.40q in this time zone. Choose another time.", text)
	}
	return t, nil
}
