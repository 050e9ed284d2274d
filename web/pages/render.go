package pages

import (
	"fmt"
	"html/template"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"gavel/admit/monitor"
	"gavel/web/route"
	"gavel/web/service"
)

// view is what every template is given.
type view struct {
	Caller  service.Caller
	Locale  *locale
	Locales []*locale
	Alerts  []monitor.Alert
	// Name is the template's, and Here an address that shows this page again.
	Name, Here string
	// Notice says why the form on the page was refused.
	Notice *notice
	// Done says what the form that led here has done.
	Done string
	// StyleNonce lets the editor's script add its style sheet.
	StyleNonce string
	Page       any

	request *route.Request
}

// render answers with the named template. With ?live it gives only the part of
// the page that a script keeps fresh.
func (p *Pages) render(r *route.Request, name string, page any) error {
	return p.renderWith(r, name, page, nil)
}

func (p *Pages) viewOf(r *route.Request, name string, page any, n *notice) view {
	v := view{
		Caller: r.Caller, Locale: localeOf(r), Locales: locales, Alerts: p.service.Alerts(r.Caller),
		Name: name, Here: "/", Notice: n, Page: page, request: r,
	}
	if message := r.Query("done"); message != "" {
		v.Done, _ = v.Locale.translate("done." + message) // an unknown one says nothing
	}
	if r.Method() == "GET" {
		v.Here = r.OriginalURL()
	}
	return v
}

func (p *Pages) renderWith(r *route.Request, name string, page any, n *notice) error {
	v := p.viewOf(r, name, page, n)
	t, err := v.Locale.template(name)
	if err != nil {
		return err
	}
	part := "layout"
	if r.Query("live") != "" && t.Lookup("live") != nil {
		part = "live"
	}
	v.StyleNonce = r.AllowStyleSheet()
	r.Type("html", "utf-8")
	r.Response().ResetBody()
	if err := t.ExecuteTemplate(r, part, v); err != nil || r.Prefix == "" {
		return err
	}
	return r.Send(r.Prefix.Links(r.Response().Body()))
}

// functions are what templates may call, beside their translations.
var functions = template.FuncMap{
	"static":         staticPath,
	"built":          built,
	"hint":           hint,
	"sentence":       sentence,
	"problemPath":    problemPath,
	"coursePath":     coursePath,
	"assignmentPath": assignmentPath,
	"pupilPath":      pupilPath,
	"userPath":       userPath,
	"gradeCells":     gradeCells,
	"termCells":      termCells,
	"tone":           tone,
	"filePath":       filePath,
	"withQuery":      withQuery,
	"hasPrefix":      strings.HasPrefix,
	"words":          strings.Fields,
	"list":           func(items ...any) []any { return items },
	"add":            func(a, b int) int { return a + b },
	"number":         number,
	"span":           span,
	"eventPath":      eventPath,
	"spanMS":         spanMS,
	"inkOn":          inkOn,
	"percent":        func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
	"seconds":        func(ms int64) string { return strconv.FormatFloat(float64(ms)/1000, 'f', -1, 64) },
	"kilobytes":      func(kb int64) string { return size(kb << 10) },
	"bytes":          size,
	"stamp":          func(t time.Time) string { return t.Format(time.RFC3339) },
	"clock":          func(t time.Time) string { return t.Local().Format(time.DateTime) + " " + offset(t.Local()) },
	"zoned":          zoned,
	"offset":         offset,
	"timeField":      timeField,
	"zones":          func() []string { return commonZones },
	"serverZone":     func() string { return offset(time.Now()) },
	"left":           func(t time.Time) int64 { return time.Until(t).Milliseconds() },
}

// number writes a score or a rate with two decimals at most.
func number(x float64) string { return strconv.FormatFloat(math.Round(x*100)/100, 'f', -1, 64) }

func size(bytes int64) string {
	return strings.Replace(humanize.IBytes(uint64(max(bytes, 0))), ".0 ", " ", 1)
}
