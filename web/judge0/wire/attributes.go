package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Attributes are a request's values as they came. Unknown ones have been dropped.
type Attributes map[attribute]json.RawMessage

type attribute string

var attributes = slices.Concat(
	[]string{"language_id", "source_code", "stdin", "expected_output", "compiler_options", "command_line_arguments", "additional_files", "callback_url"},
	slices.Sorted(maps.Keys(limits)), switches,
)

var errNotUTF8 = errors.New("the body is not UTF-8; send text in another encoding with base64_encoded=true")

// UnmarshalText gives all unknown names one place, so that they cannot fill the memory.
func (a *attribute) UnmarshalText(name []byte) error {
	if *a = ""; slices.Contains(attributes, string(name)) {
		*a = attribute(name)
	}
	return nil
}

// FromJSON reads the body of one submission.
func FromJSON(body []byte) (a Attributes, err error) {
	err = decodeJSON(body, &a)
	return a, err
}

// BatchFromJSON reads the body of a batch, but no more than one item past MaxBatch.
func BatchFromJSON(body []byte) (items []Attributes, _ error) {
	var batch struct{ Submissions [MaxBatch + 1]json.RawMessage }
	if err := decodeJSON(body, &batch); err != nil {
		return nil, err
	}
	for i, text := range batch.Submissions {
		if text == nil {
			break
		}
		item, err := FromJSON(text)
		if err != nil {
			return nil, fmt.Errorf("submission %d of the batch is not a JSON object", i+1)
		}
		items = append(items, item)
	}
	return items, nil
}

// FromForm reads a submission from a form's fields.
func FromForm(body []byte) (Attributes, error) {
	// A semicolon is text here, as it is in most sources.
	form, err := url.ParseQuery(strings.ReplaceAll(string(body), ";", "%3B"))
	if err != nil {
		return nil, fmt.Errorf("the body is not a form: %w", err)
	}
	a := Attributes{}
	for _, name := range attributes {
		if !utf8.ValidString(form.Get(name)) {
			return nil, errNotUTF8
		}
		if form.Has(name) {
			a[attribute(name)], _ = json.Marshal(form.Get(name)) // Any string has a JSON form.
		}
	}
	return a, nil
}

func decodeJSON(body []byte, into any) error {
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))); len(body) == 0 {
		return nil
	}
	// Decoding would put a replacement for each such byte, and so change the program or its input.
	if !utf8.Valid(body) {
		return errNotUTF8
	}
	err := json.Unmarshal(body, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the body has a JSON %s where it cannot be, at byte %d", mismatch.Value, mismatch.Offset)
	} else if err != nil {
		return fmt.Errorf("the body is not JSON: %w", err)
	}
	return nil
}

// text gives a string's content, a number or a boolean as it was written, and nil for null.
func text(value json.RawMessage) ([]byte, error) {
	switch {
	case len(value) == 0 || value[0] == 'n':
		return nil, nil
	case value[0] == '{' || value[0] == '[':
		return nil, errors.New("must be a string, a number or a boolean")
	case value[0] != '"':
		return value, nil
	}
	var content string
	err := json.Unmarshal(value, &content)
	return append([]byte{}, content...), err
}

// decode64 takes either alphabet, with or without padding and white space.
func decode64(encoded []byte) ([]byte, error) {
	plain := bytes.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return -1
		case r == '-':
			return '+'
		case r == '_':
			return '/'
		}
		return r
	}, encoded)
	data, err := base64.RawStdEncoding.AppendDecode([]byte{}, bytes.TrimRight(plain, "="))
	if err != nil {
		return nil, errors.New("is not valid base64")
	}
	return data, nil
}

// encode64 ends a line after every 60 characters and after the last, as Ruby does.
func encode64(data []byte) []byte {
	encoded := make([]byte, 0, len(data)/45*61+61)
	for line := range slices.Chunk(data, 45) {
		encoded = append(base64.StdEncoding.AppendEncode(encoded, line), '\n')
	}
	return encoded
}
