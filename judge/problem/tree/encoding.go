package tree

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a text file's content as UTF-8 with LF line ends. Packages do not
// state their encoding, so guess names the one assumed where it was not Unicode.
func Text(data []byte) (text, guess string) {
	text, _, _ = transform.String(unicode.BOMOverride(transform.Nop), string(data))
	switch {
	case utf8.ValidString(text):
	case isGBK(text):
		text, guess = decode(simplifiedchinese.GBK, text), "GBK"
	default:
		text, guess = decode(charmap.Windows1252, text), "Windows-1252"
	}
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(text), guess
}

// nameDecoder chooses one encoding for names that one system wrote, because a
// short GBK name taken alone can be valid UTF-8. Code page 437, the zip format's
// default, keeps names in any other encoding apart.
func nameDecoder(names []string) func(string) string {
	if !slices.ContainsFunc(names, func(s string) bool { return !utf8.ValidString(s) }) {
		return func(name string) string { return name }
	}
	if !slices.ContainsFunc(names, func(s string) bool { return !isGBK(s) }) {
		return func(name string) string { return decode(simplifiedchinese.GBK, name) }
	}
	return func(name string) string {
		if utf8.ValidString(name) {
			return name
		}
		if isGBK(name) {
			return decode(simplifiedchinese.GBK, name)
		}
		return decode(charmap.CodePage437, name)
	}
}

func isGBK(s string) bool {
	return !strings.ContainsRune(decode(simplifiedchinese.GBK, s), utf8.RuneError)
}

func decode(e encoding.Encoding, s string) string {
	text, _ := e.NewDecoder().String(s) // decoders replace bad bytes and do not fail
	return text
}
