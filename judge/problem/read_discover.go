package problem

import (
	"bytes"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"gavel/judge/problem/tree"
)

// format is a kind of package that is a folder.
type format struct {
	name string
	read func(*reading)
}

var (
	kattisFormat  = &format{"kattis", readKattis}
	polygonFormat = &format{"polygon", readPolygon}
	hydroFormat   = &format{"hydro", readHydro}
	plainFormat   = &format{"plain", readPlain}
)

// candidate is a package's folder or, without a format, an archive or FPS file.
type candidate struct {
	*tree.Entry
	format *format
}

// discover lists the packages at or beneath a folder.
func discover(dir *tree.Entry) []candidate {
	if f := markedFormat(dir); f != nil {
		return []candidate{{dir, f}}
	}
	var found []candidate
	seen := map[any]bool{}
	for _, e := range dir.Children() {
		switch {
		case seen[e.Identity()]: // a link to its neighbour
		case e.IsDir():
			found = append(found, discover(e)...)
		case holdsPackages(e):
			found = append(found, candidate{e, nil})
		}
		seen[e.Identity()] = true
	}
	marked := slices.ContainsFunc(found, func(c candidate) bool { return c.format != nil && c.format != plainFormat })
	if !marked && isPlain(dir, found) {
		return []candidate{{dir, plainFormat}}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return compareNatural(a.Path, b.Path) })
	return found
}

// markedFormat recognises the formats that have a file or folder of their own.
func markedFormat(dir *tree.Entry) *format {
	if xml := dir.Find("problem.xml"); xml.IsFile() {
		if head, _ := readHead(xml); !isFPS(head) {
			return polygonFormat
		}
	}
	switch {
	case dir.Find("data/secret", "domjudge-problem.ini") != nil:
		return kattisFormat
	case isHydro(dir):
		return hydroFormat
	case dir.Find("problem.yaml") != nil:
		return kattisFormat
	}
	return nil
}

// holdsPackages reports whether a file is worth reading, if only for its fault.
func holdsPackages(file *tree.Entry) bool {
	if _, unlisted := errors.AsType[*tree.ListError](file.Err); unlisted {
		return true
	}
	switch file.Ext() {
	case ".zip", ".kpp", ".rar", ".7z", ".tgz", ".fps":
		return true
	case ".xml":
		head, err := readHead(file)
		return err != nil || isFPS(head)
	}
	return false
}

func readHead(file *tree.Entry) ([]byte, error) {
	f, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, 8<<10))
}

func isZip(head []byte) bool { return bytes.HasPrefix(head, []byte("PK")) }

var (
	// partName matches a folder that sorts one problem's tests.
	partName = regexp.MustCompile(`(?i)^(\d{1,2}|(` + genericWords + `|samples?|examples?|secret|hidden|public|private|` +
		`in|out|inputs?|outputs?|pretests?|sub|subtasks?|groups?|batch|set|small|medium|large|big|easy|hard|样例|子任务)[ _#-]*\d*)$`)
	// genericName matches a folder whose name says nothing about the problem.
	genericName = regexp.MustCompile(`(?i)^(` + genericWords + `)$`)
)

const genericWords = `tests?|data|test[ _-]?(data|cases?)|cases?|数据|测试|测试数据|测试点`

// isPlain reports whether dir is one problem of plain test files, given the
// plain problems and archives that its children would otherwise be.
func isPlain(dir *tree.Entry, beneath []candidate) bool {
	// Beside other problems, an input without any answer is a stray such as Makefile.in.
	if slices.ContainsFunc(dir.Children(), isPlainInput) && (len(beneath) == 0 || slices.ContainsFunc(dir.Children(), isPlainAnswer)) {
		return true
	}
	folders, parts := 0, 0
	for _, c := range beneath {
		if c.format == nil {
			continue
		}
		folders++
		if c.Path == path.Join(dir.Path, c.Name) && partName.MatchString(c.Name) && !hasPlainExtras(c.Entry) {
			parts++
		}
	}
	return folders > 0 && (2*parts > folders || hasPlainExtras(dir) || parts > 0 && dir.Find("sample", "samples") != nil)
}

// packageName calls a package after the nearest folder with a telling name.
func packageName(root, dir *tree.Entry) string {
	for _, name := range slices.Backward(strings.Split(dir.Path, "/")) {
		if name != "" && !genericName.MatchString(name) {
			return name
		}
	}
	return root.Name
}
