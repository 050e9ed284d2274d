package statement

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Matching marks takes quadratic time at worst, so their number is bounded as well as
// the length. Each limit is at least ten times what long statements use.
const (
	// maxFile leaves room for pictures written into the text as data URLs.
	maxFile = 8 << 20
	// maxText is without those pictures. In LaTeX a macro counts as often as it is used.
	maxText = 256 << 10
	// maxDepth bounds the nesting of groups, environments, macros and lists.
	maxDepth = 64
	// maxMarks bounds the delimiters of formulas, and apart from them Markdown's marks and lines.
	maxMarks = 10_000
)

var (
	errTooLong  = fmt.Errorf("the statement has more than %d KiB of text, or %d MiB with its pictures", maxText>>10, maxFile>>20)
	errTooDeep  = fmt.Errorf("the statement nests more than %d levels deep, has as many columns, or has a macro that calls itself", maxDepth)
	errTooDense = fmt.Errorf("the statement has more than %d lines, formula signs or Markdown marks", maxMarks)
)

func count(s string, marks ...string) (n int) {
	for _, mark := range marks {
		n += strings.Count(s, mark)
	}
	return n
}

func checkText(s string) error {
	switch {
	case len(s) > maxText:
		return errTooLong
	case count(s, "$", `\(`, `\[`, "[math]") > maxMarks:
		return errTooDense
	}
	return nil
}

func checkMarkdown(s string) error {
	if count(s, "\n", "[", "*", "_", "~", "`", "<") > maxMarks {
		return errTooDense
	}
	for line := range strings.Lines(s) {
		// What opens a line nests quotes and lists, or sets a table's columns.
		opening := line[:len(line)-len(strings.TrimLeft(line, "|>+-*:.) \t0123456789"))]
		opening = strings.ReplaceAll(opening, "\t", " ")
		if count(opening, "|", ">", "- ", "+ ", "* ", ". ", ") ") > 2*maxDepth {
			return errTooDeep
		}
	}
	return nil
}

var dataURL = regexp.MustCompile(`data:image/(png|jpeg|gif|webp);base64,[\w+/=]+`)

// liftPictures puts short names in the place of data URLs, and returns the URLs by name.
func liftPictures(s string) (string, map[string]string) {
	pictures := map[string]string{}
	return dataURL.ReplaceAllStringFunc(s, func(url string) string {
		name := "data:" + strconv.Itoa(len(pictures))
		pictures[name] = url
		return name
	}), pictures
}
