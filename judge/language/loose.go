package language

import (
	"crypto/rand"
	"strings"

	"gavel/judge/sandbox"
)

// The scripts of a program that says itself how it is built and started.
const (
	CompileScript = "compile"
	RunScript     = "run"
)

// SelfBuilt is the language of a program that brings a RunScript and perhaps a
// CompileScript, both for the given shell. It runs among its own files.
func SelfBuilt(shell *Language) *Language {
	l := *shell
	l.ID, l.Extensions, l.Sample = "self-built", nil, ""
	l.Compile = []string{"{runtime}", "-c", "test ! -f " + CompileScript + ` || exec "$0" ` + CompileScript, "{runtime}"}
	l.Run = []string{"{runtime}", RunScript}
	return &l
}

// Interpreted reports whether the language runs a source as it is.
func (l *Language) Interpreted() bool {
	return l.Compiler == "" && strings.Contains(strings.Join(l.Run, " "), "{entry}")
}

// Unchecked makes a program of an interpreted source at no cost, by skipping the
// check of its syntax. A mistake in that shows when it runs.
func Unchecked(source Source) *Program {
	l := source.Languages[0]
	layout := source.layOut(l)
	p := &Program{Language: l, files: sandbox.Program{ID: rand.Text()}}
	if len(layout.sources) > 0 {
		p.manifest.Entry = layout.sources[0].Name
	}
	for _, f := range layout.files {
		p.files.Files = append(p.files.Files, sandbox.Bytes(f.Name, f.Data))
	}
	return p
}
