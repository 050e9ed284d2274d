package problem

import "iter"

// File is a file that belongs to a problem. The zero File means none.
type File struct {
	// Name is a slash-separated relative path: what a program or a page calls it.
	Name string `json:"name"`
	Size int64  `json:"size"`
	// Hash is the content's SHA-256 in hexadecimal, once the file is stored.
	Hash string `json:"hash,omitempty"`
	// Path is where the content lies on this machine. Links are already resolved,
	// so files with one Path have one content.
	Path string `json:"-"`
}

// IsZero reports whether there is no file.
func (f File) IsZero() bool { return f == File{} }

// Files yields every file that the problem refers to, so that a store can move them.
func (p *Problem) Files() iter.Seq[*File] {
	return func(yield func(*File) bool) {
		for _, f := range p.fileFields() {
			if !f.IsZero() && !yield(f) {
				return
			}
		}
	}
}

func (p *Problem) fileFields() []*File {
	var fields []*File
	add := func(files []File) {
		for i := range files {
			fields = append(fields, &files[i])
		}
	}
	for i := range p.Statements {
		fields = append(fields, &p.Statements[i].Text)
		add(p.Statements[i].Images)
	}
	for i := range p.Samples {
		s := &p.Samples[i]
		fields = append(fields, &s.Input, &s.Output, &s.Interaction)
	}
	for t := range p.Tests.All() {
		fields = append(fields, &t.Input, &t.Answer)
		add(t.Files)
	}
	add(p.Attachments)
	for _, include := range p.Includes {
		add(include.Files)
	}
	for _, c := range []*Checker{p.Checker, p.Interactor} {
		if c != nil {
			add(c.Files)
		}
	}
	if p.Grader != nil {
		add(p.Grader.Files)
	}
	for _, s := range p.Solutions {
		add(s.Files)
	}
	for _, v := range p.InputValidators {
		add(v.Files)
	}
	for _, g := range p.Generators {
		add(g.Files)
	}
	return fields
}
