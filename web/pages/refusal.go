package pages

import "gavel/web/route"

const maxRefusals = 1024

// refusalKey is all that the page of a refused read shows.
type refusalKey struct {
	// languages are those that the reader asks for, as matching them takes longer than all the rest.
	languages    [2]string
	reason, rule string
	retryAfter   int
	scripted     bool
}

// refusal answers a read that admission refused. Rendering a page would cost as much as
// serving it, so this one is the same for every reader and address, and is made once.
func (p *Pages) refusal(r *route.Request, f *route.Failure) error {
	key := refusalKey{askedLanguages(r), f.Reason, f.Rule, f.RetryAfter, scripted(r)}
	body, err := p.refusals.Get(key, maxRefusals, func() ([]byte, error) {
		l, n := localeOf(r), noticeOf(r, f)
		if key.scripted {
			return []byte(n.text()), nil
		}
		// An empty link leads to the page that it is on.
		return l.execute(r.Prefix, "error", "layout", view{Locale: l, Name: "error", Notice: n, Page: errorPage{f.Status, true}})
	})
	kind := "text/html; charset=utf-8"
	if key.scripted {
		kind = "text/plain; charset=utf-8"
	}
	r.Response().Header.SetContentType(kind)
	r.Response().SetBodyRaw(body)
	return err
}
