// Package language turns source code into programs: it knows the toolchains,
// keeps what makes them fast (precompiled headers and the like), and caches
// what they build. Every compiler runs in the sandbox.
package language

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Language is one row of the table, which the configuration can extend.
//
// In Compile, Run and Env these stand for values: {compiler} and {runtime}, the
// tools' paths; {sources}, the source files; {entry}, the file to start;
// {class}, the Java class to start; {program}, the folder of compiled files;
// {memory}, the memory limit in MiB; and {stack}, the same up to 1024.
type Language struct {
	ID string `toml:"id"`
	// Like names the row from which a new one takes the fields that it leaves out.
	Like string `toml:"like"`
	Name string `toml:"name"`
	// Family is what problems call the language, whatever the version.
	Family     string   `toml:"family"`
	Extensions []string `toml:"extensions"` // with the dot; a lone source gets the first

	// Compiler and Runtime are names to find on PATH, or paths.
	Compiler string   `toml:"compiler"`
	Runtime  string   `toml:"runtime"`
	Compile  []string `toml:"compile"`
	Run      []string `toml:"run"`
	Env      []string `toml:"env"`
	// Paths are patterns of further host paths that the tools need. A relative
	// one starts at the folder above a tool's bin.
	Paths []string `toml:"paths"`

	// ExtraMemoryMiB is what the runtime may use beyond a problem's limit.
	ExtraMemoryMiB int64 `toml:"extra_memory_mib"`
	// OutOfMemory is what a program prints when it dies for want of memory.
	OutOfMemory string `toml:"out_of_memory"`
	// Sample reads two integers and prints their sum. It shows whether the tools work, and may be empty.
	Sample string `toml:"sample"`

	aliases []string
	// homes are patterns of the folders where a version manager keeps the tools.
	homes []string
	// warm lists the ways to a faster compilation, the best first.
	warm  []*warmUp
	tools toolchain
}

// inherit fills the fields that l leaves out.
func (l Language) inherit(base *Language) *Language {
	list := func(own, inherited []string) []string {
		if own != nil {
			return own
		}
		return inherited
	}
	if l.Compile == nil { // A warm-up and a sample hold only for the command that they were made for.
		l.warm, l.Sample = base.warm, cmp.Or(l.Sample, base.Sample)
	}
	if l.ID == base.ID {
		l.aliases = base.aliases
	}
	l.Name, l.Family, l.OutOfMemory = cmp.Or(l.Name, base.Name), cmp.Or(l.Family, base.Family), cmp.Or(l.OutOfMemory, base.OutOfMemory)
	l.Compiler, l.Runtime = cmp.Or(l.Compiler, base.Compiler), cmp.Or(l.Runtime, base.Runtime)
	l.Compile, l.Run, l.Env = list(l.Compile, base.Compile), list(l.Run, base.Run), list(l.Env, base.Env)
	l.Extensions, l.Paths, l.homes = list(l.Extensions, base.Extensions), slices.Concat(base.Paths, l.Paths), base.homes
	l.ExtraMemoryMiB = cmp.Or(l.ExtraMemoryMiB, base.ExtraMemoryMiB)
	return &l
}

// Reads reports whether the file's extension is one of this language's.
// Case does not matter, except that .C is C++.
func (l *Language) Reads(name string) bool {
	extension := path.Ext(name)
	if extension != ".C" {
		extension = strings.ToLower(extension)
	}
	return slices.Contains(l.Extensions, extension)
}

// expand replaces placeholders. One that is a whole argument may become several, or none.
func expand(template []string, values map[string][]string) []string {
	var args []string
	for _, arg := range template {
		if list, whole := values[arg]; whole {
			args = append(args, list...)
			continue
		}
		args = append(args, placeholder.ReplaceAllStringFunc(arg, func(name string) string {
			if list, known := values[name]; known {
				return strings.Join(list, " ")
			}
			return name
		}))
	}
	return args
}

var placeholder = regexp.MustCompile(`\{[a-z]+\}`)
