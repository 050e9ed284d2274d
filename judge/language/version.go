package language

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"
)

// versionFlags are for the families whose tool does not take --version.
var versionFlags = map[string]string{"go": "version", "java": "-version", "kotlin": "-version", "pascal": "-iV"}

var (
	versionLine = regexp.MustCompile(`(?m)^.*\d\.\d.*$`)
	versions    sync.Map // by fingerprint, a func() string
)

// Version is the line in which the language's compiler, or else its runtime,
// states its version. It is empty if the tool does not say. Each tool is asked until it has answered.
func (l *Language) Version() string {
	fingerprint, err := l.Fingerprint()
	if err != nil {
		return ""
	}
	ask, _ := versions.LoadOrStore(fingerprint, sync.OnceValue(func() string {
		ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
		defer cancel()
		command := exec.CommandContext(ctx, cmp.Or(l.tools.compiler, l.tools.runtime), cmp.Or(versionFlags[l.Family], "--version"))
		command.WaitDelay = time.Second
		output, _ := command.CombinedOutput()                              // some print it and then fail
		if command.ProcessState == nil || !command.ProcessState.Exited() { // as on a starved machine
			versions.Delete(fingerprint)
		}
		return strings.TrimSpace(string(versionLine.Find(output)))
	}))
	return ask.(func() string)()
}

// recallVersion keeps the version in a file, since some tools take seconds to state it and a page shows them all.
func (l *Language) recallVersion(file string) {
	fingerprint, err := l.Fingerprint()
	if err != nil {
		return
	}
	saved, _ := os.ReadFile(file)
	if line, same := strings.CutPrefix(string(saved), fingerprint); same && strings.HasSuffix(line, "\n") {
		versions.LoadOrStore(fingerprint, func() string { return strings.TrimSpace(line) })
	} else if version := l.Version(); version != "" {
		_ = os.WriteFile(file, []byte(fingerprint+version+"\n"), 0o600) // Without it, the tool is asked again.
	}
}

// Command is how a source is compiled, with further flags, or for a language without a compiler
// how it is run within 256 MiB.
func (l *Language) Command(flags []string) string {
	template := l.Compile
	if l.Compiler == "" {
		template = l.Run
	}
	source := append(l.accepted(flags), "main"+l.Extensions[0])
	memory := []string{"256"}
	return strings.Join(expand(template, map[string][]string{
		"{compiler}": {l.Compiler}, "{runtime}": {l.Runtime}, "{sources}": source, "{entry}": source,
		"{program}": {"."}, "{fast}": nil, "{linker}": nil, "{class}": {"Main"}, "{cache}": {scratchCache}, "{memory}": memory, "{stack}": memory,
	}), " ")
}

// accepted returns a copy of the flags if there is a compiler to take them.
func (l *Language) accepted(flags []string) []string {
	if l.Compiler == "" {
		return nil
	}
	return append([]string{}, flags...)
}
