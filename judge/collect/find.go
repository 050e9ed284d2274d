package collect

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"gavel/judge"
	"gavel/judge/language"
	"gavel/judge/problem/tree"
)

// The limits of one round.
const (
	MaxContestants = 20_000
	MaxSources     = 256 << 20 // bytes of all the sources that are judged
	maxListed      = 20
)

// finder looks for sources. Of two languages that fit, it takes the earlier.
type finder struct {
	tasks     []Task
	layout    Layout
	languages []*language.Language
	room      int64
}

// Read finds the contestants in a folder or zip, and reads their sources.
func Read(at string, tasks []Task, layout Layout, languages []*language.Language) (*Round, error) {
	root, err := tree.Open(at)
	if err != nil {
		return nil, err
	}
	if root.IsFile() {
		archive, err := os.Open(at)
		if err != nil {
			return nil, err
		}
		defer archive.Close()
		if root, err = root.Unzip(archive); err != nil {
			return nil, err
		}
	}
	return (&finder{tasks, layout, languages, MaxSources}).round(root)
}

func (f *finder) round(root *tree.Entry) (*Round, error) {
	round := &Round{}
	for _, t := range f.tasks {
		round.Problems = append(round.Problems, t.Name)
	}
	folders, strays, err := f.contestants(root)
	switch {
	case err != nil:
		return nil, err
	case len(folders) == 0:
		return nil, fmt.Errorf("no contestant's folder holds a source named after a problem (%s), as in NAME/%s.cpp",
			strings.Join(round.Problems, ", "), f.tasks[0].Name)
	case len(folders) > MaxContestants:
		return nil, fmt.Errorf("there are %d contestants; the limit is %d", len(folders), MaxContestants)
	}
	round.Strays = paths(root, strays)
	wrapping := path.Dir(folders[0].Path)
	for wrapping != "." && slices.ContainsFunc(folders, func(e *tree.Entry) bool { return !strings.HasPrefix(e.Path, wrapping+"/") }) {
		wrapping = path.Dir(wrapping)
	}
	for _, folder := range folders {
		c := Contestant{Name: strings.TrimPrefix(folder.Path, wrapping+"/")}
		files := folder.Files()
		// A round that cannot be listed whole must not be ranked by the part that can.
		if err := unlisted(files); err != nil {
			return nil, err
		}
		for _, t := range f.tasks {
			c.Entries = append(c.Entries, f.entry(folder, files, t))
		}
		if f.room < 0 {
			return nil, fmt.Errorf("the sources are larger than %d MiB in all", MaxSources>>20)
		}
		round.Contestants = append(round.Contestants, c)
	}
	return round, nil
}

// contestants returns the folders of the first level at which somebody has a
// source in place. Above them lie wrapping folders, or a folder for each room.
func (f *finder) contestants(root *tree.Entry) (level, strays []*tree.Entry, err error) {
	for level = []*tree.Entry{root}; len(level) > 0; {
		var below, loose []*tree.Entry
		for _, folder := range level {
			children := folder.Children()
			if source := folder.Find("source"); source.IsDir() && folder.Find("data").IsDir() { // as LemonLime has it
				children = []*tree.Entry{source}
			}
			for _, child := range children {
				if child.IsDir() {
					below = append(below, child)
				} else {
					loose = append(loose, child)
				}
			}
		}
		wraps := len(level) == 1 && (level[0] == root || slices.ContainsFunc(below, f.isContestant))
		if !wraps && slices.ContainsFunc(level, f.isContestant) {
			break
		}
		if err := unlisted(loose); err != nil {
			return nil, nil, err
		}
		level, strays = below, append(strays, loose...)
	}
	return level, strays, nil
}

func unlisted(files []*tree.Entry) error {
	for _, file := range files {
		if _, is := errors.AsType[*tree.ListError](file.Err); is {
			return fmt.Errorf("%s: %w", cmp.Or(file.Path, file.Name), file.Err)
		}
	}
	return nil
}

func (f *finder) isContestant(folder *tree.Entry) bool {
	if slices.ContainsFunc(f.tasks, func(t Task) bool { return strings.EqualFold(t.Name, folder.Name) }) {
		return false
	}
	return slices.ContainsFunc(f.tasks, func(t Task) bool {
		return slices.ContainsFunc(slices.Concat(folder.Children(), folder.Find(t.Name).Children()), func(e *tree.Entry) bool {
			return t.isOutput(e) || strings.EqualFold(e.Stem(), t.Name) && f.language(e) >= 0
		})
	})
}

// language is the index of the language that a file's extension names, or -1.
func (f *finder) language(file *tree.Entry) int {
	return slices.IndexFunc(f.languages, func(l *language.Language) bool { return file.IsFile() && l.Reads(file.Name) })
}

func (t Task) isOutput(file *tree.Entry) bool {
	return t.Problem.OutputOnly && file.Ext() == ".out" &&
		(strings.HasPrefix(file.Name, t.Name) || path.Base(path.Dir(file.Path)) == t.Name)
}

// places are the paths at which a source may lie, less its extension, the better first.
func (f *finder) places(t Task) []string {
	switch f.layout {
	case Flat:
		return []string{t.Name}
	case Subfolders:
		return []string{t.Name + "/" + t.Name}
	default:
		return []string{t.Name + "/" + t.Name, t.Name}
	}
}

func (f *finder) entry(folder *tree.Entry, files []*tree.Entry, t Task) Entry {
	place := func(e *tree.Entry) int { return slices.Index(f.places(t), stem(within(folder, e))) }
	fitting := filter(files, func(e *tree.Entry) bool { return place(e) >= 0 && f.language(e) >= 0 })
	slices.SortStableFunc(fitting, func(a, b *tree.Entry) int { return cmp.Or(place(a)-place(b), f.language(a)-f.language(b)) })
	var passed []*tree.Entry
	if t.Problem.OutputOnly {
		fitting = filter(files, t.isOutput)
	} else if len(fitting) > 1 {
		fitting, passed = fitting[:1], fitting[1:]
	}
	if len(fitting) == 0 {
		reason, near := f.nearMiss(folder, files, t, place)
		return Entry{Reason: reason, Detail: strings.Join(paths(folder, near), ", ")}
	}
	e := Entry{Path: within(folder, fitting[0]), Passed: paths(folder, passed)}
	for _, file := range fitting {
		data, err := f.read(file, cmp.Or(t.Problem.Limits.Source, judge.MaxSourceSize))
		if err != nil {
			return Entry{Path: e.Path, Reason: Refused, Detail: err.Error()}
		}
		e.Unjudged = append(e.Unjudged, judge.SourceFile{Name: file.Name, Data: data})
	}
	return e
}

// nearMiss finds the files that were probably meant, and what is wrong with them.
func (f *finder) nearMiss(folder *tree.Entry, files []*tree.Entry, t Task, place func(*tree.Entry) int) (Reason, []*tree.Entry) {
	named := func(e *tree.Entry, t Task) bool { return strings.EqualFold(e.Stem(), t.Name) }
	source := func(e *tree.Entry) bool { return f.language(e) >= 0 }
	for _, miss := range []struct {
		Reason
		fits func(*tree.Entry) bool
	}{
		{WrongCase, func(e *tree.Entry) bool {
			return source(e) && slices.ContainsFunc(f.places(t), func(p string) bool { return strings.EqualFold(p, stem(within(folder, e))) })
		}},
		{WrongFolder, func(e *tree.Entry) bool { return source(e) && named(e, t) }},
		{WrongExtension, func(e *tree.Entry) bool {
			return place(e) >= 0 && !slices.Contains([]string{"", ".in", ".out", ".ans", ".exe", ".o", ".class", ".pdf"}, e.Ext())
		}},
		{Misnamed, func(e *tree.Entry) bool { // such as sum.cpp.txt, sum1.cpp and sum/main.cpp
			return strings.HasPrefix(strings.ToLower(e.Stem()), strings.ToLower(t.Name)+".") ||
				source(e) && strings.Contains(strings.ToLower(within(folder, e)), strings.ToLower(t.Name)) &&
					!slices.ContainsFunc(f.tasks, func(other Task) bool { return named(e, other) })
		}},
		{Missing, func(e *tree.Entry) bool {
			return source(e) && !slices.ContainsFunc(f.tasks, func(other Task) bool { return named(e, other) })
		}},
	} {
		if near := filter(files, miss.fits); len(near) > 0 {
			return miss.Reason, near
		}
	}
	return Missing, nil
}

func (f *finder) read(file *tree.Entry, limit int64) ([]byte, error) {
	if file.Size() > limit {
		return nil, fmt.Errorf("%s has %d bytes; the limit is %d", file.Name, file.Size(), limit)
	}
	r, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	f.room -= file.Size()
	return io.ReadAll(io.LimitReader(r, limit+1))
}

func filter(files []*tree.Entry, keep func(*tree.Entry) bool) []*tree.Entry {
	return slices.DeleteFunc(slices.Clone(files), func(e *tree.Entry) bool { return !keep(e) })
}

func within(folder, file *tree.Entry) string { return strings.TrimPrefix(file.Path, folder.Path+"/") }

// paths lists the first few files.
func paths(folder *tree.Entry, files []*tree.Entry) (listed []string) {
	for i, file := range files {
		if i == maxListed {
			return append(listed, "…")
		}
		listed = append(listed, within(folder, file))
	}
	return listed
}
