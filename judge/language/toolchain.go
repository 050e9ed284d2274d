package language

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ErrToolchain marks the failure of a language whose tools were removed or broken while gavel ran.
var ErrToolchain = errors.New("a toolchain does not work")

// toolchain is where a language's tools lie on this machine.
type toolchain struct {
	compiler, runtime string
	// missing names a tool that was not found.
	missing string
}

// toolParts are the parts of a toolchain's folder that programs see. The folder
// itself may be someone's home.
var toolParts = words("bin lib lib64 libexec include *-linux-gnu")

func (l *Language) findTools() {
	if l.Compiler != "" {
		if l.tools.compiler = findTool(l.Compiler, nil, l.homes); l.tools.compiler == "" {
			l.tools.missing = l.Compiler
			return
		}
	}
	if l.Runtime != "" {
		// A runtime beside the compiler is of the same version.
		var beside []string
		if compiler, err := filepath.EvalSymlinks(l.tools.compiler); err == nil && l.Compiler != "" {
			beside = []string{filepath.Dir(compiler)}
		}
		if l.tools.runtime = findTool(l.Runtime, beside, l.homes); l.tools.runtime == "" {
			l.tools.missing = l.Runtime
		}
	}
}

// findTool looks in first, then on PATH, then in the folders that homes match.
// It passes over a version manager's stand-ins, which need the user's home to work.
func findTool(name string, first, homes []string) string {
	if filepath.IsAbs(name) {
		found, _ := exec.LookPath(name)
		return found
	}
	folders := slices.Concat(first, filepath.SplitList(os.Getenv("PATH")), words("/usr/local/bin /usr/bin /bin"))
	for _, pattern := range homes {
		matches, _ := filepath.Glob(os.ExpandEnv(pattern))
		slices.Reverse(matches) // The newest version, or "stable", sorts last.
		folders = append(folders, matches...)
	}
	for _, folder := range folders {
		found, err := exec.LookPath(filepath.Join(folder, name))
		if err == nil && filepath.IsAbs(found) && !isStandIn(found) {
			return found
		}
	}
	return ""
}

func isStandIn(tool string) bool {
	folder := filepath.Dir(tool)
	self, _ := os.Stat(tool)
	rustup, _ := os.Stat(filepath.Join(folder, "rustup"))
	return os.SameFile(self, rustup) || slices.Contains(words("shims ccache"), filepath.Base(folder)) || folder == "/snap/bin"
}

// hostPaths are patterns of all that the tools need from the host.
func (l *Language) hostPaths() []string {
	patterns := slices.DeleteFunc(slices.Clone(l.Paths), func(p string) bool { return !filepath.IsAbs(p) })
	for _, tool := range slices.Concat(linkChain(l.tools.compiler), linkChain(l.tools.runtime)) {
		if filepath.Base(filepath.Dir(tool)) != "bin" {
			patterns = append(patterns, literal(tool))
			continue
		}
		prefix := filepath.Dir(filepath.Dir(tool))
		if slices.Contains(words("/ /usr /usr/local"), prefix) {
			continue // The sandbox shows the system's tools, and no more of those folders.
		}
		for _, part := range slices.Concat(toolParts, l.Paths) {
			if !filepath.IsAbs(part) {
				patterns = append(patterns, filepath.Join(literal(prefix), part))
			}
		}
	}
	return patterns
}

var literal = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace

// linkChain lists the path and each link's target on the way to the real file.
func linkChain(path string) (chain []string) {
	for path != "" && !slices.Contains(chain, path) {
		chain = append(chain, path)
		target, _ := os.Readlink(path)
		if target != "" && !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return chain
}

// Fingerprint changes whenever the language would compile or run differently,
// as after an upgrade of its tools.
func (l *Language) Fingerprint() (string, error) {
	parts := []any{l.ID, l.Compile, l.Run, l.Env}
	for _, tool := range []string{l.tools.compiler, l.tools.runtime} {
		if tool == "" {
			continue
		}
		info, err := os.Stat(tool)
		if err != nil {
			return "", fmt.Errorf("%w: %s needs %s, which has been removed", ErrToolchain, l.Name, tool)
		}
		parts = append(parts, tool, info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprintln(parts...), nil
}

// linker picks gold where it is installed: it links statically in half the time.
func linker() []string {
	if _, err := os.Stat("/usr/bin/ld.gold"); err != nil {
		return nil
	}
	return []string{"-fuse-ld=gold"}
}
