package pages

import (
	"net"
	"net/url"

	"github.com/gofiber/fiber/v2"

	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/sheet"
)

type slipsPage struct {
	Title, Back string
	// Address is the server's, as this browser reached it. Local means that no other machine can use it.
	Address string
	Local   bool
	Slips   []service.Slip
	Notes   []string
}

// sendSlips shows password slips to print and cut, or with ?format sends them as a table.
func (p *Pages) sendSlips(r *route.Request, title, back string, slips []service.Slip, notes ...string) error {
	r.Set(fiber.HeaderCacheControl, "no-store") // a shared computer must not keep them
	format := sheet.Format(r.Query("format"))
	if format != sheet.CSV && format != sheet.XLSX {
		return p.render(r, "slips", slipsPage{title, back, r.Site(), isLoopback(r.Hostname()), slips, notes})
	}
	l := localeOf(r)
	rows := [][]any{{l.term("slips", "login"), l.term("slips", "name"), l.term("slips", "password"), l.term("slips", "note")}}
	for _, s := range slips {
		rows = append(rows, []any{s.Name, s.DisplayName, s.Password, s.Note})
	}
	r.Download("passwords." + string(format))
	return sheet.Write(r, format, rows)
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}
