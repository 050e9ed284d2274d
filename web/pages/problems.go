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
	return sizedPager(pageSize, number, total, path, query...)
}

func askedPage(r *route.Request, size int) service.Page {
	return service.Page{Offset: (pageNumber(r) - 1) * size, Limit: size}
}

func sizedPager(size, number, total int, path string, query ...string) pager {
	p := pager{Number: number, Count: (total + size - 1) / size}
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
	// Tags are the commonest.
	Tags []service.TagCount
}

func (p *Pages) problems(r *route.Request) error {
	number := pageNumber(r)
	q := service.ProblemQuery{Tag: r.Query("tag"), Search: r.Query("search"), Offset: (number - 1) * pageSize, Limit: pageSize}
	list, err := p.service.Problems(r.Scope(), r.Caller, q)
	if err != nil {
		return err
	}
	r.MarkAge(list.AsOf)
	const tagsOffered = 20
	tags, err := p.service.Tags(r.Caller, service.Page{Limit: tagsOffered})
	if err != nil {
		return err
	}
	return p.render(r, "problems", problemsPage{list, q, newPager(number, list.Total, "/problems", "tag", q.Tag, "search", q.Search), tags.Tags})
}
