package pages

import (
	"fmt"
	"io"

	"gavel/judge/collect"
	"gavel/store"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
	"gavel/web/sheet"
)

func (p *Pages) collectionRoutes() []route.Route {
	return []route.Route{
		at(get, "/collections", service.OpOperate, func(r *route.Request) error { return p.collections(r, contests.NewCollection{}, nil) }),
		at(post, "/collections", service.OpImport, p.collect),
		at(get, "/collections/:id", service.OpOperate, p.collection),
		at(get, "/collections/:id/results/:format", service.OpExport, p.collectionSheet),
		at(post, "/collections/:id/remove", service.OpOperate, p.removeCollection),
	}
}

type collectionsPage struct {
	Collections []*store.Collection
	Pager       pager
	Form        contests.NewCollection
}

func (p *Pages) collections(r *route.Request, form contests.NewCollection, refusal error) error {
	all, err := p.service.Collections(r.Caller)
	if err != nil {
		return err
	}
	page := collectionsPage{Form: form}
	page.Collections, page.Pager = pageOf(r, all, "/collections")
	if refusal != nil {
		return p.refuse(r, "contest-collections", page, refusal)
	}
	return p.render(r, "contest-collections", page)
}

func (p *Pages) collect(r *route.Request) error {
	_, archive, err := r.Upload()
	form := contests.NewCollection{
		Name: r.Query("name"), Problems: r.Query("problems"),
		Options: collect.Options{Layout: collect.Layout(r.Query("layout")), IO: collect.IO(r.Query("io"))},
	}
	var added *store.Collection
	if err == nil {
		added, err = p.service.Collect(r.Scope(), r.Caller, form, archive)
	}
	if err != nil {
		return p.collections(r, form, err)
	}
	return seeOther(r, fmt.Sprint("/collections/", added.ID))
}

type collectionPage struct {
	contests.Collection
	Pager pager
}

func (p *Pages) collection(r *route.Request) error {
	id, err := numberInPath(r)
	if err != nil {
		return err
	}
	found, err := p.service.Collection(r.Caller, id)
	if err != nil {
		return err
	}
	page := collectionPage{Collection: found}
	page.Contestants, page.Pager = pageOf(r, found.Contestants, fmt.Sprint("/collections/", id))
	return p.render(r, "contest-collection", page)
}

func (p *Pages) collectionSheet(r *route.Request) error {
	id, err := numberInPath(r)
	if err != nil {
		return err
	}
	name, rows, err := p.service.CollectionSheet(r.Caller, id)
	if err != nil {
		return err
	}
	return downloadSheet(r, name, rows)
}

// downloadSheet answers with a table, in the format that the path names.
func downloadSheet(r *route.Request, name string, rows [][]any) error {
	format := sheet.CSV
	if r.Params("format") == string(sheet.XLSX) {
		format = sheet.XLSX
	}
	r.Download(name + "." + string(format))
	r.Writer = func(w io.Writer) error { return sheet.Write(w, format, rows) }
	return nil
}

func (p *Pages) removeCollection(r *route.Request) error {
	id, err := numberInPath(r)
	if err == nil {
		err = p.service.RemoveCollection(r.Scope(), r.Caller, id)
	}
	if err != nil {
		return err
	}
	return seeOther(r, "/collections")
}
