package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// ErrNotText means that a field can be written only in base64.
var ErrNotText = errors.New("a field is not UTF-8")

// Format is how submissions are written.
type Format struct {
	Fields []string
	Base64 bool
}

// DefaultFields are those of a reply that names none, and of a callback.
var DefaultFields = []string{"stdout", "time", "memory", "stderr", "token", "compile_output", "message", "status"}

// content is a field that Format.Base64 covers.
type content []byte

// resultFields are the fields that need no Request but its Language.
var resultFields = map[string]func(*Submission) any{
	"token":          func(s *Submission) any { return s.Token },
	"language_id":    func(s *Submission) any { return s.Language },
	"language":       func(s *Submission) any { return LanguageOf(s.Language) },
	"status_id":      func(s *Submission) any { return s.Status },
	"status":         func(s *Submission) any { return s.Status.Described() },
	"created_at":     func(s *Submission) any { return Timestamp(s.Created) },
	"finished_at":    func(s *Submission) any { return Timestamp(s.Finished) },
	"stdout":         func(s *Submission) any { return unlessEmpty(s.Stdout) },
	"stderr":         func(s *Submission) any { return unlessEmpty(s.Stderr) },
	"compile_output": func(s *Submission) any { return unlessEmpty(s.CompileOutput) },
	"message":        func(s *Submission) any { return unlessEmpty([]byte(s.Message)) },
	"time":           ofUsage(func(u *Usage) any { return seconds(u.CPU) }),
	"wall_time":      ofUsage(func(u *Usage) any { return seconds(u.Wall) }),
	"memory":         ofUsage(func(u *Usage) any { return u.MemoryKB }),
	"exit_code":      ofUsage(func(u *Usage) any { return u.ExitCode }),
	"exit_signal": ofUsage(func(u *Usage) any {
		if u.Signal == 0 {
			return nil
		}
		return u.Signal
	}),
}

var allFields = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(attributes), maps.Keys(resultFields)))))

// ParseFields reads the query parameter "fields".
func ParseFields(list string) ([]string, error) {
	var fields, invalid []string
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		if name != "*" && !slices.Contains(allFields, name) {
			invalid = append(invalid, name)
		} else if !slices.Contains(fields, name) {
			fields = append(fields, name)
		}
	}
	switch {
	case invalid != nil:
		return nil, fmt.Errorf("invalid fields: [%s]", strings.Join(invalid, ", "))
	case fields == nil:
		return DefaultFields, nil
	case slices.Contains(fields, "*"):
		return allFields, nil
	}
	return fields, nil
}

// EchoesRequest reports whether writing needs a submission's whole Request.
func (f Format) EchoesRequest() bool {
	return slices.ContainsFunc(f.Fields, func(name string) bool { return resultFields[name] == nil })
}

// Append writes a submission as a JSON object, or a nil one as null.
func (f Format) Append(to []byte, s *Submission) ([]byte, error) {
	if s == nil {
		return append(to, "null"...), nil
	}
	to = append(to, '{')
	for i, name := range f.Fields {
		value := s.field(name)
		if data, covered := value.(content); covered {
			if f.Base64 && data != nil {
				data = encode64(data)
			} else if !utf8.Valid(data) {
				return nil, ErrNotText
			}
			value = orNull(data)
		}
		encoded, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			to = append(to, ',')
		}
		to = append(append(append(append(to, '"'), name...), `":`...), encoded...)
	}
	return append(to, '}'), nil
}

func (s *Submission) field(name string) any {
	if get := resultFields[name]; get != nil {
		return get(s)
	}
	switch name {
	case "source_code":
		return content(s.Source)
	case "stdin":
		return content(s.Stdin)
	case "expected_output":
		return content(s.Expected)
	case "compiler_options":
		return orNull(s.Options)
	case "command_line_arguments":
		return orNull(s.Arguments)
	case "callback_url":
		return orNull(s.Callback)
	case "additional_files":
		if s.Zip == nil {
			return nil
		}
		return string(encode64(s.Zip))
	}
	if l, numeric := limits[name]; !numeric {
		return s.Switches[name]
	} else if l.seconds {
		return l.format(s.Limits[name])
	}
	return s.Limits[name]
}

func orNull(text []byte) any {
	if text == nil {
		return nil
	}
	return string(text)
}

func unlessEmpty(data []byte) any {
	if len(data) == 0 {
		return nil
	}
	return content(data)
}

func ofUsage(get func(*Usage) any) func(*Submission) any {
	return func(s *Submission) any {
		if s.Usage == nil {
			return nil
		}
		return get(s.Usage)
	}
}

func seconds(d time.Duration) string {
	return limit{seconds: true}.format(float64(d.Round(time.Millisecond).Milliseconds()) / 1000)
}

// Timestamp writes a time in Judge0's way, and the zero time as null.
func Timestamp(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}
