package language

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAToolIsAskedItsVersionOncePerInstallation(t *testing.T) {
	dir := t.TempDir()
	l := &Language{ID: "slow", tools: toolchain{compiler: filepath.Join(dir, "tool")}}
	for _, version := range []string{"1.0", "1.10"} {
		if err := os.WriteFile(l.tools.compiler, []byte("#!/bin/sh\necho >>\"$0.asked\"\necho tool "+version), 0o700); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			versions.Clear() // as at a start
			l.recallVersion(filepath.Join(dir, "slow.version"))
			if got := l.Version(); got != "tool "+version {
				t.Errorf("version %s reads as %q", version, got)
			}
		}
	}
	if asked, err := os.ReadFile(l.tools.compiler + ".asked"); len(asked) != 2 {
		t.Errorf("the tool was asked %d times: %v", len(asked), err)
	}
}
