package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"gavel/web/route"
	"gavel/web/service"
)

// decode reads a JSON body. It refuses what encoding/json would pass over in
// silence: a misspelt field, and bytes that are not UTF-8.
func decode[T any](r *route.Request) (value T, err error) {
	body := bytes.TrimPrefix(r.Request().Body(), []byte("\ufeff"))
	if !utf8.Valid(body) {
		return value, errNotUTF8
	}
	decoder := strictDecoder(body)
	if err = decoder.Decode(&value); err == nil {
		if _, rest := decoder.Token(); errors.Is(rest, io.EOF) {
			return value, nil
		}
		err = errors.New("more follows the first value")
	}
	if refusal, ok := errors.AsType[*service.Error](err); ok {
		return value, refusal
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		field := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		return value, service.Errorf(service.Malformed, "The field %q cannot take this %s.", field, mismatch.Value)
	}
	return value, service.Errorf(service.Malformed, "The body is not the JSON object expected: %.200s.", strings.TrimPrefix(err.Error(), "json: "))
}

func strictDecoder(data []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder
}

var errNotUTF8 = service.Errorf(service.Malformed,
	"JSON must be in UTF-8. Send a source in another encoding as source_base64, or as a file in a multipart form.")

// reply returns a function that answers with a use case's value, or passes on its error.
func reply(r *route.Request, status int) func(value any, err error) error {
	return func(value any, err error) error {
		if err != nil {
			return err
		}
		return r.Status(status).JSON(value)
	}
}

// pathNumber reads the parameter named after a numbered thing, or else :id.
func pathNumber(r *route.Request, what string) (uint64, error) {
	text := r.Params(what, r.Params("id"))
	id, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, service.Errorf(service.NotFound, "There is no %s %.40q.", what, text)
	}
	return id, nil
}

// query reads typed parameters, and keeps the first mistake.
type query struct {
	*route.Request
	err error
}

func (q *query) refuse(name, kind string) {
	if q.err == nil {
		q.err = service.Errorf(service.Malformed, "%s takes %s, not %.40q.", name, kind, q.Query(name))
	}
}

func (q *query) number(name string, absent int) int {
	text := q.Query(name)
	if text == "" {
		return absent
	}
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		q.refuse(name, "a whole number")
	}
	return int(min(n, math.MaxInt))
}

func (q *query) flag(name string) bool {
	on, err := strconv.ParseBool(q.Query(name, "false"))
	if err != nil {
		q.refuse(name, "true or false")
	}
	return on
}
