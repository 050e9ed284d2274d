package pages

import (
	"fmt"
	"html/template"
	"strings"

	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/school"
)

func (p *Pages) similarityRoutes() []route.Route {
	const path = "/assignments/:assignment/similarity"
	return []route.Route{
		at(get, path, service.OpOperate, p.similarity),
		at(post, path, service.OpOperate, p.steerSimilarity),
		at(get, path+"/:rank", service.OpOperate, p.similarPair),
	}
}

type similarityPage struct {
	school.Similarity
	Path  string
	Pager pager
}

func similarityPath(assignment uint64) string {
	return fmt.Sprintf("/assignments/%d/similarity", assignment)
}

func (p *Pages) similarity(r *route.Request) error {
	id, err := numberNamed(r, "assignment")
	if err != nil {
		return err
	}
	number := pageNumber(r)
	found, err := p.service.Similarity(r.Caller, id, service.Page{Offset: (number - 1) * pageSize, Limit: pageSize})
	if err != nil {
		return err
	}
	return p.render(r, "assignment-similarity", similarityPage{found, similarityPath(id), newPager(number, found.Total, similarityPath(id))})
}

func (p *Pages) steerSimilarity(r *route.Request) error {
	id, err := numberNamed(r, "assignment")
	if err != nil {
		return err
	}
	if paused := r.FormValue("paused"); paused != "" {
		_, err = p.service.PauseSimilarity(r.Scope(), r.Caller, id, paused == "true")
	} else {
		_, err = p.service.FindSimilar(r.Scope(), r.Caller, id)
	}
	if err != nil {
		return err
	}
	return seeOther(r, similarityPath(id))
}

type pairPage struct {
	school.SimilarPair
	Path string
	// Listings has each side's files.
	Listings [][]template.HTML
	Pager    pager
}

func (p *Pages) similarPair(r *route.Request) error {
	id, err := numberNamed(r, "assignment")
	if err != nil {
		return err
	}
	rank, err := numberNamed(r, "rank")
	if err != nil {
		return err
	}
	found, err := p.service.SimilarPair(r.Caller, id, rank)
	if err != nil {
		return err
	}
	page := pairPage{SimilarPair: found.Pairs[0], Path: similarityPath(id), Pager: pager{Number: int(rank), Count: found.Total}}
	if page.Rank > 1 {
		page.Pager.Previous = fmt.Sprint(page.Path, "/", rank-1)
	}
	if page.Rank < found.Total {
		page.Pager.Next = fmt.Sprint(page.Path, "/", rank+1)
	}
	for _, side := range page.Sides {
		var files []template.HTML
		for _, f := range side.Files {
			files = append(files, highlight(f.Name, strings.ToValidUTF8(f.Text[:min(len(f.Text), maxShown)], ""), f.Shared...))
		}
		page.Listings = append(page.Listings, files)
	}
	return p.render(r, "assignment-pair", page)
}
