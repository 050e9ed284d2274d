package language

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/moby/locker"

	"gavel/judge/sandbox"
)

// CompileLimits bound one compilation.
var CompileLimits = sandbox.Limits{CPU: 30 * time.Second, Wall: time.Minute, Patient: true, Memory: 1 << 30, Output: 16 << 20, Work: 256 << 20}

// maxMessage is how much of a compiler's output is kept.
const maxMessage = 16 << 10

// CompileError is the author's failure: the source does not compile.
type CompileError struct {
	Message string
	// pastLimit means that another version of the language would fare no better.
	pastLimit bool
}

func (e *CompileError) Error() string { return e.Message }

// Compiler compiles sources, each only once.
type Compiler struct {
	Cache  *Cache
	Warmer *Warmer
	locks  locker.Locker
}

// SharedDir is the part of the cache folder that the sandbox must show to programs.
func SharedDir(cache string) string { return filepath.Join(cache, "shared") }

// MakeCache creates the cache's folders. Only its owner can read other people's programs.
func MakeCache(cache string) error {
	return errors.Join(os.MkdirAll(filepath.Join(cache, "programs"), 0o700), makeShared(SharedDir(cache)))
}

// NewCompiler keeps up to size bytes of programs in a folder that MakeCache has made.
func NewCompiler(s *sandbox.Sandbox, cache string, size int64) *Compiler {
	return &Compiler{Cache: &Cache{filepath.Join(cache, "programs"), size}, Warmer: newWarmer(s, SharedDir(cache))}
}

// Build is a source on its way to being a program.
type Build struct {
	compiler *Compiler
	source   Source
	layouts  []layout // one for each language
	// Key is a hash of everything that the program depends on.
	Key string
}

// Plan works out how to build a source. It runs nothing.
func (c *Compiler) Plan(source Source) (*Build, error) {
	b, hash := &Build{compiler: c, source: source}, sha256.New()
	for _, l := range source.Languages {
		fingerprint, err := l.Fingerprint()
		if err != nil {
			return nil, err
		}
		layout := source.layOut(l)
		b.layouts = append(b.layouts, layout)
		fmt.Fprintf(hash, "%s %q %q %q\n", fingerprint, layout.names(), layout.class, source.Flags[l.ID])
		for _, f := range layout.files {
			fmt.Fprintf(hash, "%q %d\n%s", f.Name, len(f.Data), f.Data)
		}
	}
	b.Key = hex.EncodeToString(hash.Sum(nil))
	return b, nil
}

// Cached returns the program if it has been compiled before, or else nil.
func (b *Build) Cached() *Program {
	file := b.compiler.Cache.Open(b.Key)
	if file == nil {
		return nil
	}
	p, err := b.unpack(file)
	if err != nil || !p.intact() {
		p.Close()
		return nil
	}
	return p
}

// Compile builds the program in box and reports the CPU time that it took.
// A source that does not compile gives a *CompileError, from its first language.
func (b *Build) Compile(ctx context.Context, box *sandbox.Box) (_ *Program, cpu time.Duration, _ error) {
	b.compiler.locks.Lock(b.Key)
	defer func() { _ = b.compiler.locks.Unlock(b.Key) }() // It fails only for a key that is not locked.
	if p := b.Cached(); p != nil {
		return p, 0, nil
	}
	var first *CompileError
	for i, l := range b.source.Languages {
		p, used, err := b.compileAs(ctx, box, l, b.layouts[i], false)
		cpu += used
		failure, refused := errors.AsType[*CompileError](err)
		if !refused {
			return p, cpu, err
		}
		if first == nil {
			first = failure
		}
		if failure.pastLimit {
			break
		}
	}
	if err := b.compiler.prove(ctx, box, b.source.Languages[0]); err != nil {
		return nil, cpu, err
	}
	return nil, cpu, first
}

// prove compiles a language's sample, so that tools that are half upgraded or
// half removed never pass for an author's mistake.
func (c *Compiler) prove(ctx context.Context, box *sandbox.Box, l *Language) error {
	if l.Sample == "" {
		return nil
	}
	sample, err := c.Plan(Source{Languages: []*Language{l}, Files: []File{{Data: []byte(l.Sample)}}})
	if err != nil {
		return err
	}
	p, _, err := sample.compileAs(ctx, box, l, sample.layouts[0], false)
	p.Close()
	if failure, refused := errors.AsType[*CompileError](err); refused {
		return fmt.Errorf("%w: %s cannot compile a correct program; if it was just upgraded, restart gavel: %.300s", ErrToolchain, l.Name, failure.Message)
	}
	return err
}

// compileAs compiles in one language; if whole, without warm files that leave something out.
func (b *Build) compileAs(ctx context.Context, box *sandbox.Box, l *Language, layout layout, whole bool) (*Program, time.Duration, error) {
	if len(layout.sources) == 0 && len(l.Extensions) > 0 {
		return nil, 0, &CompileError{Message: fmt.Sprintf("None of the files is %s source: no name ends in %s.", l.Name, l.Extensions[0])}
	}
	warm, dir, err := b.compiler.Warmer.use(ctx, l, layout, whole)
	if err != nil {
		return nil, 0, err
	}
	p, cpu, err := b.run(ctx, box, l, layout, b.command(l, layout, warm, dir))
	if failure, refused := errors.AsType[*CompileError](err); refused && !failure.pastLimit && warm != nil && warm.partial {
		p, more, err := b.compileAs(ctx, box, l, layout, true)
		return p, cpu + more, err
	}
	return p, cpu, err
}

func (b *Build) run(ctx context.Context, box *sandbox.Box, l *Language, layout layout, command *sandbox.Command) (*Program, time.Duration, error) {
	archive, err := sandbox.MemoryFile()
	if err != nil {
		return nil, 0, err
	}
	var stdout bytes.Buffer
	command.Read = func(r io.Reader) error {
		_, err := stdout.ReadFrom(io.LimitReader(r, maxMessage+1))
		return err
	}
	command.Collect = func(work *os.Root, usage *sandbox.Usage) error {
		m := manifest{Language: l.ID, Class: layout.class, Warnings: readable(append(stdout.Bytes(), usage.Stderr...))}
		if err := judgeCompilation(l, usage, m); err != nil {
			return err
		}
		if len(layout.sources) > 0 {
			m.Entry = layout.sources[0].Name
		}
		if !canStart(l, work, m) {
			return &CompileError{Message: "The source compiles to a library, unit or package, and not to a program."}
		}
		return pack(archive, work.FS(), m)
	}
	usage, err := box.Run(ctx, command)
	if err != nil {
		_ = archive.Close()
		return nil, usage.CPU, err
	}
	b.compiler.Cache.Put(b.Key, io.NewSectionReader(archive, 0, 1<<62))
	p, err := b.unpack(archive)
	return p, usage.CPU, err
}

func (b *Build) command(l *Language, layout layout, warm *warmUp, dir string) *sandbox.Command {
	values, names, flags := l.values(), layout.names(), l.accepted(b.source.Flags[l.ID])
	values["{sources}"], values["{entry}"], values["{linker}"], values["{fast}"] = slices.Concat(flags, names), slices.Concat(flags, names[:min(1, len(names))]), linker(), nil
	if warm != nil {
		values["{cache}"] = []string{dir}
		values["{fast}"] = expand(warm.flags, values)
	}
	command := &sandbox.Command{Args: expand(l.Compile, values), Env: expand(l.Env, values), Limits: CompileLimits}
	if len(command.Args) == 0 {
		command.Args = []string{"/bin/true"}
	}
	for _, f := range layout.files {
		command.Files = append(command.Files, sandbox.Bytes(f.Name, f.Data))
	}
	return command
}

// relocationOverflow is how the linkers say that data does not fit in a program.
var relocationOverflow = regexp.MustCompile(`error: relocation overflow|relocation truncated to fit`)

// canStart reports whether the compiler left an executable, where the language starts one.
// Otherwise running it would fail, and look like our own failure.
func canStart(l *Language, work *os.Root, m manifest) bool {
	name, compiled := strings.CutPrefix(l.Run[0], "{program}/")
	if !compiled {
		return true
	}
	file, err := work.Open(strings.ReplaceAll(name, "{entry}", m.Entry))
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4))
	return string(start) == "\x7fELF" || bytes.HasPrefix(start, []byte("#!"))
}

// judgeCompilation returns nil if the compiler's run gave a program.
func judgeCompilation(l *Language, usage *sandbox.Usage, m manifest) error {
	past := func(format string, limit any) error {
		return &CompileError{Message: fmt.Sprintf("The compiler "+format+".\n", limit) + m.Warnings, pastLimit: true}
	}
	switch {
	case usage.Exceeded == sandbox.MemoryLimit:
		return past("went past its memory limit of %d MiB", CompileLimits.Memory>>20)
	case usage.Exceeded == sandbox.CPULimit, usage.Exceeded == sandbox.WallLimit:
		return past("went past its time limit of %v", CompileLimits.CPU)
	case usage.Exceeded == sandbox.OutputLimit:
		return past("went past its limit of %d MiB of messages", CompileLimits.Output>>20)
	case !usage.Succeeded() && strings.Contains(m.Warnings, "No space left on device"):
		return past("went past its limit of %d MiB of files", CompileLimits.Work>>20)
	case !usage.Succeeded() && relocationOverflow.MatchString(m.Warnings):
		return &CompileError{Message: "The global and static arrays are too large: together they must stay under 2 GiB.", pastLimit: true}
	case !usage.Succeeded() && m.Warnings == "":
		return &CompileError{Message: "The compiler failed without a message: " + usage.Ending() + "."}
	case !usage.Succeeded():
		return &CompileError{Message: m.Warnings}
	case l.Family == "java" && m.Class == "":
		return &CompileError{Message: "No class has the method `public static void main(String[] args)`. Its name is `main`, in small letters."}
	}
	return nil
}

func readable(output []byte) string {
	text := strings.ToValidUTF8(string(output[:min(len(output), maxMessage)]), "\uFFFD")
	if len(output) > maxMessage {
		text += "\n[The rest of the compiler's messages was cut.]"
	}
	return strings.TrimSpace(text)
}
