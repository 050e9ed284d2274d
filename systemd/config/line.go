package config

import (
	"strings"

	"github.com/BurntSushi/toml"
)

// lineOf finds the line that sets a dotted key, or else the nearest table around
// it. The decoder keeps positions to itself, so this sees how much of the text it takes.
func lineOf(text, key string) int {
	found, longest, line, end := 1, 0, 0, 0
	for content := range strings.Lines(text) {
		line, end = line+1, end+len(content)
		meta, err := toml.Decode(text[:end], new(map[string]any))
		if err != nil {
			continue
		}
		for _, defined := range meta.Keys() {
			name := defined.String()
			if len(name) > longest && strings.HasPrefix(strings.ToLower(key+"."), strings.ToLower(name+".")) {
				found, longest = line, len(name)
			}
		}
	}
	return found
}
