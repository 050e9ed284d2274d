package language

import (
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestWhichPrecompiledHeaderSuits(t *testing.T) {
	const lean, whole, three, two, one, none = 0, 1, 2, 3, 4, -1
	const bits = "#include <bits/stdc++.h>\n"
	for source, want := range map[string]int{
		bits: lean,
		"// a\r\n/* b */ #include <stdio.h>\r\n#include\"bits/stdc++.h\"": lean,
		bits + "int argc, really;":                                        lean,
		bits + "std::mt19937 r;":                                          whole,
		bits + "int norm;":                                                whole,
		bits + "#define J(a, b) a##b":                                     whole,
		"#include<algorithm>\n#include<vector>\n#include<iostream>":       three,
		"#include <vector>\n#include <math.h>\n#include <iostream>":       two,
		"#include <iostream>\n#define int long\n#include <vector>":        one,
		"#include <vector>":                                               none,
		"#define _GLIBCXX_DEBUG\n" + bits:                                 none,
		"#pragma GCC optimize(3)\n" + bits:                                none,
		"#include <grader.h>\n" + bits:                                    none,
		"/* a */ #define X /* b */\n" + bits:                              none,
		"/* *\\\n/ #define X /* */\n" + bits:                              none,
		"// a \\\n" + bits:                                                none,
		"/* " + bits + " */":                                              none,
	} {
		files := []File{{Data: []byte(source)}}
		if got := slices.IndexFunc(cpp("cpp", "17").warm, func(w *warmUp) bool { return w.suits(layout{files: files, sources: files}) }); got != want {
			t.Errorf("%q gets header %d, want %d", source, got, want)
		}
	}
}

// The real compiler says which names the lean library lacks.
func TestDearNamesAreComplete(t *testing.T) {
	gcc := func(source string, args ...string) string {
		command := exec.Command("g++", append(args, "-std=gnu++20", "-x", "c++", "-")...)
		command.Stdin = strings.NewReader(source)
		output, _ := command.CombinedOutput() // Its errors are the answer.
		return string(output)
	}
	const whole = "#include <bits/stdc++.h>\n"
	lean := "#define _GLIBCXX_" + strings.Join(dearHeaders, "\n#define _GLIBCXX_") + "\n" + whole
	distinct := map[string]bool{}
	for _, name := range regexp.MustCompile(`\b[a-zA-Z]\w*`).FindAllString(gcc(whole, "-E", "-P", "-dD"), -1) {
		distinct[name] = true
	}
	names := slices.Sorted(maps.Keys(distinct))
	// A type of our own clashes with any name that is taken, here or in std.
	clashes := func(headers string) map[string]bool {
		source := headers
		for i, name := range names {
			line := "\n#line " + strconv.Itoa(i+1) + " \"probe\"\n"
			source += "#ifdef " + name + line + "#error\n#elif !__has_builtin(" + name + ")" + line +
				"namespace std { struct _P; _P *" + name + "; }" + line + "std::_P *" + name + ";\n#endif\n"
		}
		taken := map[string]bool{}
		for _, match := range regexp.MustCompile(`(?m)^probe:(\d+):\d+: error`).FindAllStringSubmatch(gcc(source, "-fsyntax-only", "-w", "-fno-diagnostics-show-caret"), -1) {
			line, _ := strconv.Atoi(match[1])
			taken[names[line-1]] = true
		}
		return taken
	}
	inWhole, inLean := clashes(whole), clashes(lean)
	if !inWhole["mt19937"] || inLean["mt19937"] || !inLean["vector"] {
		t.Fatalf("the probe is blind: it finds %d and %d names", len(inWhole), len(inLean))
	}
	for name := range inWhole {
		if !inLean[name] && !dearNames.MatchString(name) {
			t.Errorf("%s is missing from the lean library, and from dearNames", name)
		}
	}
}
