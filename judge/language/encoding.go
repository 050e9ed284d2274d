package language

import (
	"regexp"
	"slices"

	"gavel/judge/problem/tree"
)

// pythonCoding matches a source that tells Python its own encoding.
var pythonCoding = regexp.MustCompile(`\A(?:[^\n]*\n)?[ \t\f]*#[^\n]*coding[:=][ \t]*(?i:gb|cp|latin|iso|windows|big5)`)

// normalise returns a source as its compiler needs it. That is UTF-8, like the
// tests, except where a language's strings are bytes and the tests' are the same.
func (l *Language) normalise(data []byte, gbkData func() bool) []byte {
	text, guess := tree.Text(data)
	switch {
	case guess == "":
	case l.Family == "python" && pythonCoding.Match(data):
		return data
	case !slices.Contains(words("c cpp"), l.Family):
	case guess != "GBK":
		return data
	case gbkData != nil && gbkData():
		return escapeGBK(data)
	}
	return []byte(text)
}

// escapeGBK spells out each backslash that is the second byte of a character.
// A string keeps its bytes, and a comment no longer swallows the next line.
func escapeGBK(data []byte) (escaped []byte) {
	for i := 0; i < len(data); i++ {
		escaped = append(escaped, data[i])
		if data[i] > 0x80 && i+1 < len(data) {
			i++
			if escaped = append(escaped, data[i]); data[i] == '\\' {
				escaped = append(escaped, "134"...)
			}
		}
	}
	return escaped
}
