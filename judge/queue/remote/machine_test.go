package remote

import (
	"os"
	"path/filepath"
	"testing"

	"gavel/judge/language"
)

func TestMachinesAreComparedAsTheyAreNow(t *testing.T) {
	tool := filepath.Join(t.TempDir(), "tool")
	install := func(script string) {
		if err := os.WriteFile(tool, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	tried := func(run ...string) Machine {
		set := must(language.NewSet([]language.Language{{ID: "own", Compiler: tool, Extensions: []string{".own"}, Run: run}}))
		return Machine{}.Tried([]*language.Language{must(set.Get("own"))})
	}
	install("echo tool 1.0")
	home := tried("./main")
	home.Probe = 0 // so that a busy machine raises no flag
	node := tried("./main")
	equal(t, "a twin's flags", len(node.flags(home)), 0)
	equal(t, "the flags of one that runs programs otherwise", len(tried("./main", "--small-stack").flags(home)), 1)

	// The upgraded tool is killed when it is first asked, as one is that takes too long.
	install(`test -e "$0.asked" || { : >"$0.asked"; kill -9 $$; }; echo tool 2.0`)
	equal(t, "the version that was cut short", node.retried().Toolchains["own"].Version, "")
	equal(t, "the version after that", node.retried().Toolchains["own"].Version, "tool 2.0")
	equal(t, "its flags", len(node.retried().flags(home)), 1)
}
