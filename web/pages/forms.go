package pages

import (
	"strconv"
	"strings"

	"gavel/web/route"
	"gavel/web/service"
)

// shower renders a page, with the reason if one of its forms was refused.
type shower func(r *route.Request, refusal error) error

// page is the route that shows the page.
func (show shower) page(r *route.Request) error { return show(r, nil) }

// form is the route of a form on the page. act returns where to go on. If it
// fails, the page is shown again, and its template can put back what was Sent.
func (show shower) form(act func(*route.Request) (next string, err error)) func(*route.Request) error {
	return func(r *route.Request) error {
		next, err := act(r)
		if err != nil {
			return show(r, err)
		}
		return seeOther(r, next)
	}
}

// show renders a page, or with a refusal refuses.
func (p *Pages) show(r *route.Request, name string, page any, refusal error) error {
	if refusal != nil {
		return p.refuse(r, name, page, refusal)
	}
	return p.render(r, name, page)
}

// done makes the page at a path show a message of the section "done".
func done(path, message string) string { return withQuery(path, "done", message) }

// Sent is what a refused form held in a field, or else the usual value.
func (v view) Sent(name string, usual any) any {
	if v.request != nil && v.request.Context().PostArgs().Has(name) {
		return v.request.FormValue(name)
	}
	return usual
}

// Asked is a field of the request's query or form.
func (v view) Asked(name string) string { return v.request.FormValue(name) }

func formLine(r *route.Request, name string) string { return strings.TrimSpace(r.FormValue(name)) }

func formValues(r *route.Request, name string) (values []string) {
	for _, value := range r.Context().PostArgs().PeekMulti(name) {
		values = append(values, string(value))
	}
	return values
}

// formNames reads a field that lists accounts, however they are separated.
func formNames(r *route.Request, name string) []string {
	return strings.FieldsFunc(r.FormValue(name), func(c rune) bool { return strings.ContainsRune(" \t\r\n,;，；、\u3000", c) })
}

// formID is 0, which is nothing's id, for an empty or a damaged field.
func formID(r *route.Request, name string) uint64 {
	id, _ := strconv.ParseUint(r.FormValue(name), 10, 64)
	return id
}

// formNumber is 0 for an empty field.
func formNumber(r *route.Request, name string) (float64, error) {
	text := formLine(r, name)
	n, err := strconv.ParseFloat(text, 64)
	if err != nil && text != "" {
		return 0, service.Errorf(service.Invalid, "%.40q is not a number.", text)
	}
	return n, nil
}

// formDays reads a whole number of days from the field "days".
func formDays(r *route.Request) (int, error) {
	days, err := strconv.ParseInt(formLine(r, "days"), 10, 16)
	if err != nil {
		return 0, service.Errorf(service.Invalid, "%.40q is not a whole number of days.", r.FormValue("days"))
	}
	return int(days), nil
}
