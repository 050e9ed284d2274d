package api

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/google/jsonschema-go/jsonschema"

	"gavel/web/route"
	"gavel/web/service"
)

type object = map[string]any

// withDocument adds the route that serves the OpenAPI document of all routes.
func withDocument(routes []route.Route) []route.Route {
	var once sync.Once
	var text []byte
	var err error
	routes = append(routes, open(raw("GET /openapi.json", service.OpRead, http.StatusOK, "Get this document", "", fiber.MIMEApplicationJSON,
		func(r *route.Request, _ none) (none, error) {
			once.Do(func() { text, err = describe(routes, r.Prefix) })
			if err != nil {
				return none{}, err
			}
			return none{}, r.Type("json").Send(text)
		})))
	return routes
}

var pathParameter = regexp.MustCompile(`:(\w+)`)

// describe writes the OpenAPI document from the types that the handlers take and return.
func describe(routes []route.Route, prefix route.Prefix) ([]byte, error) {
	d := describer{custom: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
		reflect.TypeFor[[]byte]():          {Types: []string{"string", "null"}, ContentEncoding: "base64"},
		reflect.TypeFor[json.RawMessage](): {},
	}}
	paths := map[string]object{}
	for _, r := range routes {
		if !strings.HasPrefix(r.Path, Prefix) {
			continue
		}
		if r.Contract == nil {
			return nil, fmt.Errorf("%s %s has no contract", r.Method, r.Path)
		}
		path := pathParameter.ReplaceAllString(r.Path, "{$1}")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(r.Method)] = d.operation(r)
	}
	failure := object{"application/problem+json": object{"schema": d.schema(reflect.TypeFor[route.Failure](), true)}}
	if d.err != nil {
		return nil, d.err
	}
	return json.Marshal(object{
		"openapi":  "3.1.0",
		"info":     object{"title": "gavel", "version": "1"},
		"servers":  []object{{"url": cmp.Or(prefix, "/")}},
		"paths":    paths,
		"security": []object{{"bearer": []string{}}, {"basic": []string{}}},
		"components": object{
			"securitySchemes": object{"bearer": object{"type": "http", "scheme": "bearer"}, "basic": object{"type": "http", "scheme": "basic"}},
			"responses":       object{"Failure": object{"description": "An RFC 9457 problem document", "content": failure}},
		},
	})
}

// describer keeps its first error.
type describer struct {
	// custom holds the types whose JSON is not that of their kind.
	custom map[reflect.Type]*jsonschema.Schema
	err    error
}

func (d *describer) operation(r route.Route) object {
	c := r.Contract
	parameters := []object{}
	for _, name := range pathParameter.FindAllStringSubmatch(r.Path, -1) {
		parameters = append(parameters, object{"name": name[1], "in": "path", "required": true, "schema": object{"type": "string"}})
	}
	fields := taggedFields(c.Query)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		parameters = append(parameters, object{"name": name, "in": "query", "schema": d.schema(fields[name].Type, false)})
	}
	if r.Operation == service.OpSubmit {
		parameters = append(parameters, object{"name": "Idempotency-Key", "in": "header", "schema": object{"type": "string"}})
	}
	operation := object{"summary": c.Summary, "parameters": parameters, "responses": object{
		strconv.Itoa(c.Status): object{"description": http.StatusText(c.Status), "content": d.content(c.Reply, c.Gives, true)},
		"default":              object{"$ref": "#/components/responses/Failure"},
	}}
	if body := d.content(c.Body, c.Takes, false); len(body) > 0 {
		operation["requestBody"] = object{"required": true, "content": body}
	}
	if r.Public {
		operation["security"] = []object{}
	}
	return operation
}

func (d *describer) content(t reflect.Type, mediaTypes string, reply bool) object {
	content := object{}
	for _, mediaType := range strings.Fields(strings.ReplaceAll(mediaTypes, ",", " ")) {
		content[mediaType] = object{}
	}
	if t != nil {
		content[fiber.MIMEApplicationJSON] = object{"schema": d.schema(t, reply)}
	}
	return content
}

func (d *describer) schema(t reflect.Type, reply bool) *jsonschema.Schema {
	d.noteCustom(t, map[reflect.Type]bool{})
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: d.custom})
	if err != nil {
		d.err = cmp.Or(d.err, err)
		return nil
	}
	loosen(schema, t, reply)
	return schema
}

func (d *describer) noteCustom(t reflect.Type, seen map[reflect.Type]bool) {
	if seen[t] || d.custom[t] != nil {
		return
	}
	seen[t] = true
	switch kind := t.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		d.noteCustom(t.Elem(), seen)
	case t.Implements(reflect.TypeFor[json.Marshaler]()):
		d.custom[t] = &jsonschema.Schema{}
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		d.custom[t] = &jsonschema.Schema{Type: "string"}
	case kind == reflect.Struct:
		for field := range t.Fields() {
			d.noteCustom(field.Type, seen)
		}
	}
}

// loosen drops the demand for fields that may be absent: in a request all, since the
// service knows the defaults, and in a reply those of an embedded pointer.
func loosen(schema *jsonschema.Schema, t reflect.Type, reply bool) {
	if schema == nil {
		return
	}
	switch t.Kind() {
	case reflect.Pointer:
		loosen(schema, t.Elem(), reply)
	case reflect.Slice, reflect.Array:
		loosen(schema.Items, t.Elem(), reply)
	case reflect.Map:
		loosen(schema.AdditionalProperties, t.Elem(), reply)
	case reflect.Struct:
		for name, field := range taggedFields(t) {
			if _, behindPointer := reflect.New(t).Elem().FieldByIndexErr(field.Index); !reply || behindPointer != nil {
				schema.Required = slices.DeleteFunc(schema.Required, func(required string) bool { return required == name })
			}
			loosen(schema.Properties[name], field.Type, reply)
		}
		schema.Required = slices.Compact(slices.Sorted(slices.Values(schema.Required)))
	}
}
