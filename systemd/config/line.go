package config

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// lineOf finds the line that sets a dotted key, or else the nearest table around
// it. The decoder keeps positions to itself, so this sees how much of the text it takes.
func lineOf(text, key string) int {
	key = strings.ToLower(key) + "."
	parts := strings.FieldsFunc(key, func(c rune) bool { return c == '.' || c == '"' })
	found, longest, line, end := 1, 0, 0, 0
	start := 0 // the line of a candidate whose value has not ended yet
	for content := range strings.Lines(text) {
		line, end = line+1, end+len(content)
		mentions := slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(content), part) })
		if start == 0 && mentions && !strings.HasPrefix(strings.TrimSpace(content), "#") {
			start = line
		}
		if start == 0 {
			continue
		}
		meta, err := toml.Decode(text[:end], new(map[string]any))
		if err != nil {
			continue
		}
		for _, defined := range meta.Keys() {
			if name := strings.ToLower(defined.String()) + "."; len(name) > longest && strings.HasPrefix(key, name) {
				found, longest = start, len(name)
			}
		}
		start = 0
	}
	return found
}
