package pages

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gavel/web/route"
	"gavel/web/service"
)

func (p *Pages) audit(r *route.Request) error {
	log, err := p.service.AuditLog(r.Caller, askedPage(r, pageSize))
	if err != nil {
		return err
	}
	for i, entry := range log.Entries {
		log.Entries[i].Detail = detailInWords(entry.Detail)
	}
	return p.render(r, "audit", struct {
		service.AuditLog
		Pager pager
	}{log, newPager(pageNumber(r), log.Total, "/admin/audit")})
}

// detailInWords rewrites the JSON that an entry's detail may end with.
func detailInWords(detail string) string {
	if moment, err := time.Parse(time.RFC3339, detail); err == nil {
		return zoned(moment)
	}
	if lead, removed := strings.CutSuffix(detail, ": null"); removed {
		return lead + ": " + valueInWords("")
	}
	lead, _, _ := strings.Cut(detail, "{")
	object := detail[len(lead):]
	decoder := json.NewDecoder(strings.NewReader(object))
	decoder.UseNumber()
	var change map[string]any
	if !json.Valid([]byte(object)) || decoder.Decode(&change) != nil || len(change) == 0 {
		return detail
	}
	return lead + fieldsInWords(change)
}

// fieldsInWords leaves out the nulls, which stand for no change.
func fieldsInWords(fields map[string]any) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if fields[name] != nil {
			parts = append(parts, strings.ReplaceAll(name, "_", " ")+": "+valueInWords(fields[name]))
		}
	}
	return strings.Join(parts, " · ")
}

func valueInWords(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return "(" + fieldsInWords(value) + ")"
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = valueInWords(item)
		}
		return valueInWords(strings.Join(items, ", "))
	case bool:
		return map[bool]string{true: "✓", false: "✗"}[value]
	case string:
		moment, err := time.Parse(time.RFC3339, value)
		if value == "" || err == nil && moment.IsZero() {
			return "–"
		} else if err == nil {
			return zoned(moment)
		}
	}
	return fmt.Sprint(value)
}
