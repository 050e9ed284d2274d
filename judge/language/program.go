package language

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"gavel/judge/sandbox"
)

// Program is a compiled source, ready to run in any box.
type Program struct {
	Language *Language
	// Warnings is what the compiler printed.
	Warnings string

	manifest manifest
	files    sandbox.Program
	archive  *os.File
	fast     []string
}

// manifest is what a program's archive holds beside the compiler's work folder.
type manifest struct {
	Language, Entry, Class, Warnings string
}

// manifestName cannot be a compiled file's name, since hidden files are not kept.
const manifestName = ".manifest"

// Command starts the program within limits, to which it adds its runtime's own memory.
func (p *Program) Command(limits sandbox.Limits, args ...string) *sandbox.Command {
	const largestStack = 1024 // The JVM refuses more.
	values, mebibytes := p.Language.values(), max(limits.Memory>>20, 8)
	values["{program}"], values["{fast}"] = []string{sandbox.ProgramDir}, p.fast
	values["{entry}"], values["{class}"] = []string{p.manifest.Entry}, []string{p.manifest.Class}
	values["{memory}"] = []string{strconv.FormatInt(mebibytes, 10)}
	values["{stack}"] = []string{strconv.FormatInt(min(mebibytes, largestStack), 10)}
	if limits.Stack > 0 {
		values["{stack}"] = []string{strconv.FormatInt(min(max(limits.Stack>>20, 1), largestStack), 10)}
	}
	limits.Memory += p.Language.ExtraMemoryMiB << 20
	return &sandbox.Command{
		Args: append(expand(p.Language.Run, values), args...), Env: expand(p.Language.Env, values),
		Program: p.files, Limits: limits,
	}
}

func (l *Language) values() map[string][]string {
	return map[string][]string{"{compiler}": {l.tools.compiler}, "{runtime}": {l.tools.runtime}, "{cache}": {scratchCache}}
}

// Close frees the program. A nil one needs nothing.
func (p *Program) Close() {
	if p != nil {
		_ = p.archive.Close() // It is only read.
	}
}

// pack writes a work folder as one uncompressed zip, whose checksums will show any damage.
func pack(w io.Writer, work fs.FS, m manifest) error {
	archive := zip.NewWriter(w)
	out, err := archive.CreateHeader(&zip.FileHeader{Name: manifestName})
	if err != nil {
		return err
	}
	if err := json.NewEncoder(out).Encode(m); err != nil {
		return err
	}
	files, err := sandbox.ListFiles(work, ".")
	if err != nil {
		return err
	}
	room := CompileLimits.Work // Files with holes can be larger than the folder that holds them.
	for _, f := range slices.DeleteFunc(files, func(f sandbox.File) bool { return strings.HasPrefix(f.Name, ".") }) {
		if room -= f.Size; room < 0 {
			return &CompileError{Message: fmt.Sprintf("The compiled program is past its limit of %d MiB.", CompileLimits.Work>>20), pastLimit: true}
		}
		if out, err = archive.CreateHeader(&zip.FileHeader{Name: f.Name}); err != nil {
			return err
		}
		if _, err := f.WriteTo(out); err != nil {
			return err
		}
	}
	return archive.Close()
}

// unpack opens a packed program, and takes over the file.
func (b *Build) unpack(file *os.File) (_ *Program, err error) {
	p, languages := &Program{archive: file, files: sandbox.Program{ID: b.Key}}, b.source.Languages
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, err
	}
	text, err := fs.ReadFile(archive, manifestName)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &p.manifest); err != nil {
		return nil, err
	}
	for _, f := range archive.File[1:] {
		p.files.Files = append(p.files.Files, sandbox.File{Name: f.Name, Size: int64(f.UncompressedSize64), Open: f.Open})
	}
	i := slices.IndexFunc(languages, func(l *Language) bool { return l.ID == p.manifest.Language })
	if i < 0 {
		return nil, errors.New("a cached program is in another language")
	}
	p.Language, p.Warnings, p.fast = languages[i], p.manifest.Warnings, b.compiler.Warmer.runFlags(languages[i])
	return p, nil
}

// intact reads every file through its checksum.
func (p *Program) intact() bool {
	return !slices.ContainsFunc(p.files.Files, func(f sandbox.File) bool {
		_, err := f.WriteTo(io.Discard)
		return err != nil
	})
}
