package language

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// File is one file of a source.
type File struct {
	Name string // a slash-separated relative path; empty for a lone source of any name
	Data []byte
	// Before and After are the problem's own lines around Data.
	Before, After string
	// Jury marks the problem's own code around a submission, which may be where it starts.
	Jury bool
	// Aside marks a file that the compiler can find, but is not given.
	Aside bool
}

// Source is code to compile.
type Source struct {
	// Languages are tried in order, until one compiles it.
	Languages []*Language
	Files     []File
	// Entry names the file or class to start, if the author has said.
	Entry string
	// Flags are further arguments for a compiler, by language id.
	Flags map[string][]string
	// GBKData reports whether the program's input or answers are in GBK. It is
	// asked only of a source in GBK, and may be nil.
	GBKData func() bool
}

// layout is a source as its compiler will see it.
type layout struct {
	files   []File
	sources []File // those to compile, the entry first
	class   string // empty unless a Java class has a main method
}

func (s *Source) layOut(l *Language) layout {
	var out layout
	for _, f := range s.Files {
		if f.Name == "" {
			f.Name = "main" + l.Extensions[0]
		}
		if l.Reads(f.Name) || isHeader(f.Name) {
			f.Data = l.normalise(f.Data, s.GBKData)
		}
		if f.Before != "" {
			f.Data = slices.Concat([]byte(f.Before+"\n"), f.Data)
		}
		if f.After != "" {
			f.Data = slices.Concat(f.Data, []byte("\n"+f.After))
		}
		if given := f.Name; l.Reads(f.Name) && !f.Aside {
			// Compilers know their extensions in one case only.
			if extension := path.Ext(f.Name); !slices.Contains(l.Extensions, extension) {
				f.Name = strings.TrimSuffix(f.Name, extension) + strings.ToLower(extension)
			}
			if l.Family == "java" {
				f.Name = javaFileName(f)
			}
			// A new name must not replace another file. The compiler will say what is wrong.
			if slices.ContainsFunc(slices.Concat(out.files, s.Files), func(other File) bool { return strings.HasPrefix(other.Name+"/", f.Name+"/") }) {
				f.Name = given
			}
			out.sources = append(out.sources, f)
		}
		out.files = append(out.files, f)
	}
	slices.SortStableFunc(out.sources, func(a, b File) int {
		return cmp.Or(cmp.Compare(s.entryRank(a), s.entryRank(b)), cmp.Compare(a.Name, b.Name))
	})
	if l.Family == "java" {
		out.class = javaMainClass(out.sources, s.Entry)
	}
	return out
}

func isHeader(name string) bool { return slices.Contains(words(".h .hh .hpp"), path.Ext(name)) }

// entryRank is lowest for the file that most likely starts the program.
func (s *Source) entryRank(f File) int {
	stem := strings.ToLower(strings.TrimSuffix(f.Name, path.Ext(f.Name)))
	return slices.Index([]bool{
		f.Jury && stem == "main",
		f.Jury && (stem == "__main__" || stem == "grader"),
		f.Name == s.Entry,
		stem == "__main__",
		stem == "main" || stem == "src/main",
		!f.Jury,
		true,
	}, true)
}

// names lists the sources as arguments, which a leading "-" or "@" must not turn into options.
func (l layout) names() []string {
	names := make([]string, len(l.sources))
	for i, f := range l.sources {
		if names[i] = f.Name; strings.ContainsAny(f.Name[:1], "-@") {
			names[i] = "./" + f.Name
		}
	}
	return names
}
