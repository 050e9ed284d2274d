package api

import (
	"context"
	"path"

	"gavel/web/route"
	"gavel/web/service"
)

// handler is what endpoint takes. The functions here make one of each usual shape
// of use case. what names the numbered thing in the path.
type handler[In, Out any] = func(*route.Request, In) (Out, error)

func asCaller[In, Out any](use func(service.Caller, In) (Out, error)) handler[In, Out] {
	return func(r *route.Request, in In) (Out, error) { return use(r.Caller, in) }
}

func inScope[In, Out any](use func(context.Context, service.Caller, In) (Out, error)) handler[In, Out] {
	return func(r *route.Request, in In) (Out, error) { return use(r.Scope(), r.Caller, in) }
}

func numbered[In, Out any](what string, handle func(*route.Request, uint64, In) (Out, error)) handler[In, Out] {
	return func(r *route.Request, in In) (out Out, err error) {
		id, err := pathNumber(r, what)
		if err != nil {
			return out, err
		}
		return handle(r, id, in)
	}
}

func get[Out any](what string, use func(service.Caller, uint64) (Out, error)) handler[none, Out] {
	return numbered(what, func(r *route.Request, id uint64, _ none) (Out, error) { return use(r.Caller, id) })
}

func list[In, Out any](what string, use func(service.Caller, uint64, In) (Out, error)) handler[In, Out] {
	return numbered(what, func(r *route.Request, id uint64, in In) (Out, error) { return use(r.Caller, id, in) })
}

func act[In, Out any](what string, use func(context.Context, service.Caller, uint64, In) (Out, error)) handler[In, Out] {
	return numbered(what, func(r *route.Request, id uint64, in In) (Out, error) { return use(r.Scope(), r.Caller, id, in) })
}

func onPupil(what string, use func(ctx context.Context, c service.Caller, id uint64, name string) error) handler[none, none] {
	return numbered(what, func(r *route.Request, id uint64, _ none) (none, error) {
		return none{}, use(r.Scope(), r.Caller, id, r.Params("name"))
	})
}

// download sends the file that a handler returns.
func download[In any](handle handler[In, service.Package]) handler[In, none] {
	return func(r *route.Request, in In) (none, error) {
		file, err := handle(r, in)
		if err == nil {
			r.Download(file.FileName)
			r.Type(path.Ext(file.FileName))
			r.Writer = file.Write
		}
		return none{}, err
	}
}
