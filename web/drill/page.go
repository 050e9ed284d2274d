package drill

import (
	_ "embed"
	"html/template"
	"strings"
)

//go:embed report.html
var pageTemplate string

// HTML is the report as one page that needs no other file.
func (r *Report) HTML() (string, error) {
	t, err := template.New("report").Parse(pageTemplate)
	if err != nil {
		return "", err
	}
	var page strings.Builder
	err = t.Execute(&page, struct {
		*Report
		Tables []table
		SVG    template.HTML
	}{r, r.tables(), template.HTML(r.Plots())})
	return page.String(), err
}
