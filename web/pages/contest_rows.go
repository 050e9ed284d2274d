package pages

import (
	"html"
	"net/url"
	"strconv"

	"gavel/judge/contest"
)

// rowWriter writes rows of standings as HTML. A template would take fifty times
// as long, at every verdict. The rows hold no words, so all languages share them.
type rowWriter struct {
	scored bool
	// link, if set, is an address that a team's id completes.
	link string
}

func (w rowWriter) append(out []byte, row *contest.Row, attributes string) []byte {
	text := func(parts ...string) {
		for _, part := range parts {
			out = append(out, part...)
		}
	}
	text("<tr", attributes, "><td>", strconv.Itoa(row.Rank))
	if row.Overall != 0 {
		text("<small>(", strconv.Itoa(row.Overall), ")</small>")
	}
	name := html.EscapeString(row.Name)
	if w.link != "" {
		name = `<a href="` + html.EscapeString(w.link+url.QueryEscape(row.Team)) + `">` + name + "</a>"
	}
	text("<th scope=row>", name, "<small>", html.EscapeString(row.Organization), "</small><td>")
	if w.scored {
		text(number(row.Score))
	} else {
		text(strconv.Itoa(row.Solved), "<small>", strconv.Itoa(row.Penalty), "</small>")
	}
	for _, cell := range row.Cells {
		switch class, main, note := w.describe(cell); {
		case class == "":
			text("<td>")
		case note == "":
			text("<td class=", class, ">", main)
		default:
			text("<td class=", class, ">", main, "<small>", note, "</small>")
		}
	}
	return append(out, "</tr>"...)
}

// describe tells each state by its signs as well as its colour.
func (w rowWriter) describe(c contest.Cell) (class, main, note string) {
	tries := strconv.Itoa(c.Tries)
	switch {
	case c.Pending > 0 && w.scored && c.Tries > 0:
		return "wait", number(c.Score), "?" + strconv.Itoa(c.Pending)
	case c.Pending > 0 && !c.Solved:
		return "wait", "?", tries + "+" + strconv.Itoa(c.Pending)
	case c.Tries == 0:
		return "", "", ""
	case w.scored && c.Solved:
		return "ok", number(c.Score), ""
	case w.scored && c.Score > 0:
		return "part", number(c.Score), ""
	case w.scored:
		return "no", number(c.Score), ""
	case !c.Solved:
		return "no", "−" + tries, ""
	}
	if class = "ok"; c.Tries > 1 {
		note = "+" + strconv.Itoa(c.Tries-1)
	}
	if c.First {
		class, note = "first", "★"+note
	}
	return class, strconv.Itoa(c.Minute), note
}
