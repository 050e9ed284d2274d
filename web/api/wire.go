package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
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

// pathNumber reads the parameter named after a numbered thing, or else :id.
func pathNumber(r *route.Request, what string) (uint64, error) {
	return route.Number(what, r.Params(what, r.Params("id")))
}
