package problem

import (
	"errors"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"gavel/judge/problem/tree"
)

// Dropped is what a setter's loose files hold.
type Dropped struct {
	// Tests are for PutTests. Each has an input, an answer or both.
	Tests []*Test
	// Pictures are for the statement.
	Pictures []File
	// Ignored names the files that are neither.
	Ignored []string
}

// testFiles are the ways to name an input or an answer: 1.in, 1.in.txt as Notepad saves it, and input1.txt.
var testFiles = []*regexp.Regexp{
	regexp.MustCompile(`(?is)^(?P<name>.+)\.(?P<side>in|out|ans)(\.txt)?$`),
	regexp.MustCompile(`(?i)^(?P<side>in|input|out|output|ans|answer)[-_]?(?P<name>\d+)\.txt$`),
}

// ReadDropped reads a folder of test files, zip archives of them, and pictures.
// Files that were unpacked or cleaned lie under scratch.
func (p *Problem) ReadDropped(folder, scratch string) (Dropped, error) {
	root, err := tree.Open(folder)
	if err != nil {
		return Dropped{}, err
	}
	d := dropping{reading: newReading("", "", scratch), byKey: map[string]*Test{}}
	for _, e := range root.Files() {
		switch {
		case isImage(e):
			d.Attachments = append(d.Attachments, d.file(e, e.Name))
		case e.Ext() == ".zip":
			archive, err := os.Open(e.Disk())
			if err != nil {
				return Dropped{}, err
			}
			defer func() { _ = archive.Close() }() // once the files are out
			if inside, err := e.Unzip(archive); d.check(e.Name, err) {
				d.addArchive(e.Name, inside, p)
			}
		default:
			d.add(e, "")
		}
	}
	tests := slices.SortedFunc(d.Tests.All(), compareTests)
	if d.err == nil && len(tests)+len(d.Attachments) == 0 {
		d.err = errors.New("no test was found: expected files such as 1.in with 1.out, or a zip of them")
	}
	if d.err == nil {
		d.transferFiles()
	}
	return Dropped{tests, d.Attachments, d.ignored}, d.err
}

type dropping struct {
	*reading
	byKey   map[string]*Test
	ignored []string
}

func (d *dropping) addArchive(name string, root *tree.Entry, p *Problem) {
	files := root.Files()
	folder := commonFolder(slices.DeleteFunc(slices.Clone(files), func(e *tree.Entry) bool {
		return !testFiles[0].MatchString(e.Name) && !testFiles[1].MatchString(e.Name)
	}))
	folder = p.wrapping(folder)
	for _, e := range files {
		if slices.Contains(foreignSettings, e.Name) || e.Name == "problem.yaml" || e.Name == "problem.xml" {
			d.fail("%s is a whole package, with settings in %s: upload it as a package", name, e.Path)
		}
		d.add(e, folder)
	}
}

// wrapping is the start of an archive's common folder that only wraps its files.
// The rest is a folder that the problem's tests are in, such as a subtask's.
func (p *Problem) wrapping(folder string) string {
	for rest := folder; rest != ""; _, rest, _ = strings.Cut(rest, "/") {
		for t := range p.Tests.All() {
			if strings.HasSuffix(strings.ToLower("/"+path.Dir(t.Name)+"/"), strings.ToLower("/"+rest)) {
				return strings.TrimSuffix(folder, rest)
			}
		}
	}
	return folder
}

// add makes a file one side of a test, named by its path from folder.
func (d *dropping) add(e *tree.Entry, folder string) {
	i := slices.IndexFunc(testFiles, func(form *regexp.Regexp) bool { return form.MatchString(e.Name) })
	if i < 0 {
		d.ignored = append(d.ignored, e.Path)
		return
	}
	name := strings.TrimPrefix(strings.TrimSuffix(e.Path, e.Name), folder) + testFiles[i].ReplaceAllString(e.Name, "$name")
	name = sideFolder.ReplaceAllString(name, "$1")
	t := d.byKey[strings.ToLower(name)]
	if t == nil {
		t = &Test{Name: name, Sample: sampleName.MatchString(name)}
		d.byKey[strings.ToLower(name)] = t
		d.Tests.addTest(t)
	}
	side := &t.Answer
	if strings.HasPrefix(strings.ToLower(testFiles[i].ReplaceAllString(e.Name, "$side")), "in") {
		side = &t.Input
	}
	if !side.IsZero() {
		d.fail("%s and %s are the same side of one test: leave one out", side.Name, e.Path)
	}
	*side = d.data(e)
}
