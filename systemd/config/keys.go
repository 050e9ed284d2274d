package config

import (
	"fmt"
	"iter"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
)

// keys yields each dotted key with its field. A list or a table of named entries is one key.
func (s *Settings) keys() iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) { walk("", reflect.ValueOf(s).Elem(), yield) }
}

func walk(path string, table reflect.Value, yield func(string, reflect.Value) bool) bool {
	for field, value := range table.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		switch {
		case name == "" || name == "-":
		case value.Kind() == reflect.Struct:
			if !walk(path+name+".", value, yield) {
				return false
			}
		case !yield(path+name, value):
			return false
		}
	}
	return true
}

// variable is the name of the environment variable that overrides a key.
func variable(key string) string {
	return "GAVEL_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
}

// readEnvironment lets each variable that is set and not empty override its key.
func (s *Settings) readEnvironment() error {
	for key, field := range s.keys() {
		text := os.Getenv(variable(key))
		if text == "" {
			continue
		}
		if err := assign(field, text); err != nil {
			return fmt.Errorf("%s: %w", variable(key), err)
		}
	}
	return nil
}

// assign takes a value as a shell's user writes it: text without quotes, and a list with commas.
func assign(field reflect.Value, text string) error {
	switch target := field.Addr().Interface().(type) {
	case *time.Duration:
		parsed, err := time.ParseDuration(text)
		*target = parsed
		return err
	case *[]string:
		*target = strings.FieldsFunc(text, func(c rune) bool { return c == ',' || c == ' ' })
		return nil
	}
	if field.Kind() == reflect.String {
		field.SetString(text)
		return nil
	}
	var line struct{ Value toml.Primitive }
	meta, err := toml.Decode("value = "+text, &line)
	if err == nil {
		err = meta.PrimitiveDecode(line.Value, field.Addr().Interface())
	}
	if err != nil || len(meta.Undecoded()) > 0 {
		return fmt.Errorf("%q is not a value that the config file would take here", text)
	}
	return nil
}

// differences lists the keys whose values are not the same.
func differences(a, b Settings) (changed []string) {
	before := map[string]any{}
	for key, field := range a.keys() {
		before[key] = field.Interface()
	}
	for key, field := range b.keys() {
		if !reflect.DeepEqual(before[key], field.Interface()) {
			changed = append(changed, key)
		}
	}
	return changed
}
