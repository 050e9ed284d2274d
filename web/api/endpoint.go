package api

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/gofiber/fiber/v2"

	"gavel/web/route"
	"gavel/web/service"
)

// none stands for no input, or no JSON reply.
type none struct{}

// endpoint makes a route, "METHOD /path" below Prefix, of a typed handler. In is
// the JSON body, or for GET and DELETE the query. The OpenAPI document is made from the same types.
func endpoint[In, Out any](at string, op *service.Operation, status int, summary string, handle func(*route.Request, In) (Out, error)) route.Route {
	if strings.HasPrefix(at, http.MethodGet) || strings.HasPrefix(at, http.MethodDelete) || typeOf[In]() == nil {
		return raw(at, op, status, summary, "", "", handle)
	}
	r := raw(at, op, status, summary, "", "", func(r *route.Request, _ none) (out Out, err error) {
		in, err := decode[In](r)
		if err != nil {
			return out, err
		}
		return handle(r, in)
	})
	r.Contract.Body = typeOf[In]()
	return r
}

// raw is endpoint for a handler that reads a body of the media type takes, or writes
// one of the type gives, by itself. Several types are separated by commas.
func raw[Query, Out any](at string, op *service.Operation, status int, summary, takes, gives string, handle func(*route.Request, Query) (Out, error)) route.Route {
	method, path, _ := strings.Cut(at, " ")
	contract := &route.Contract{Summary: summary, Status: status, Query: typeOf[Query](), Reply: typeOf[Out](), Takes: takes, Gives: gives}
	return route.Route{Method: method, Path: Prefix + path, Operation: op, Contract: contract, Handle: func(r *route.Request) error {
		var query Query
		if err := readQuery(r, &query); err != nil {
			return err
		}
		r.Status(status)
		out, err := handle(r, query)
		if err != nil || contract.Reply == nil {
			return err
		}
		return r.JSON(out)
	}}
}

// open lets callers who are not signed in use a route.
func open(r route.Route) route.Route {
	r.Public = true
	return r
}

// typeOf is nil for none.
func typeOf[T any]() reflect.Type {
	if t := reflect.TypeFor[T](); t != reflect.TypeFor[none]() {
		return t
	}
	return nil
}

// taggedFields maps the names in a struct's json tags to its fields.
func taggedFields(t reflect.Type) map[string]reflect.StructField {
	if t == nil {
		return nil
	}
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field
		}
	}
	return fields
}

func readQuery[Query any](r *route.Request, into *Query) error {
	query := reflect.ValueOf(into).Elem()
	for name, field := range taggedFields(typeOf[Query]()) {
		if text := r.Query(name); text != "" {
			if kind := setParameter(query.FieldByIndex(field.Index), text); kind != "" {
				return service.Errorf(service.Malformed, "%s takes %s, not %.40q.", name, kind, text)
			}
		}
	}
	return nil
}

// setParameter returns what the field takes, if text is no such thing.
func setParameter(field reflect.Value, text string) (wanted string) {
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	target := field.Addr().Interface()
	switch _, custom := target.(interface{ UnmarshalText([]byte) error }); {
	case custom:
		if json.Unmarshal([]byte(strconv.Quote(text)), target) != nil {
			return "another form"
		}
	case field.Kind() == reflect.String:
		field.SetString(text)
	case field.Kind() == reflect.Bool:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return "true or false"
		}
		field.SetBool(on)
	case text[0] == '-' || json.Unmarshal([]byte(text), target) != nil:
		return "a whole number"
	}
	return ""
}

// The media types of raw routes.
const (
	anyFile = fiber.MIMEOctetStream
	zipFile = "application/zip"
	sheets  = "text/csv, application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)
