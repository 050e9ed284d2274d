package pages

import (
	"strconv"

	"gavel/web/route"
	"gavel/web/service"
)

const pageSize = 50

// pager is the place of one page in a long list. A missing neighbour is empty.
type pager struct {
	Number, Count  int
	Previous, Next string
}

func pageNumber(r *route.Request) int { return min(max(r.QueryInt("page"), 1), 1<<20) }

// newPager takes the list's address as withQuery does.
func newPager(number, total int, path string, query ...string) pager {
	p := pager{Number: number, Count: (total + pageSize - 1) / pageSize}
	link := func(n int) string { return withQuery(path, append(query, "page", strconv.Itoa(n))...) }
	if number > 1 {
		p.Previous = link(min(number-1, p.Count))
	}
	if number < p.Count {
		p.Next = link(number + 1)
	}
	return p
}

type problemsPage struct {
	service.ProblemList
	Query service.ProblemQuery
	Pager pager
}

func (p *Pages) problems(r *route.Request) error {
	number := pageNumber(r)
	q := service.ProblemQuery{Tag: r.Query("tag"), Search: r.Query("search"), Offset: (number - 1) * pageSize, Limit: pageSize}
	list, err := p.service.Problems(r.Scope(), r.Caller, q)
	if err != nil {
		return err
	}
	r.MarkAge(list.AsOf)
	return p.render(r, "problems", problemsPage{list, q, newPager(number, list.Total, "/problems", "tag", q.Tag, "search", q.Search)})
}
