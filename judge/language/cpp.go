package language

import (
	"regexp"
	"slices"
	"strings"
)

func cpp(id, standard string, aliases ...string) *Language {
	compiler := "{compiler} -std=gnu++" + standard
	l := &Language{
		ID: id, Name: "C++" + standard, Family: "cpp", Extensions: []string{".cpp", ".cc", ".cxx", ".c++", ".C"},
		Compiler: "g++",
		// {fast} is last, so that a header that the flags force in still comes first.
		Compile: words(compiler, gccFlags, gccLink, "{fast}"),
		Run:     native, OutOfMemory: "std::bad_alloc", Sample: cppSum,
		aliases: aliases,
		warm: []*warmUp{
			leanLibrary(compiler), wholeLibrary(compiler, ""),
			someHeaders(compiler, "iostream", "vector", "algorithm"), someHeaders(compiler, "iostream", "vector"), someHeaders(compiler, "iostream"),
		},
	}
	for _, w := range l.warm[1:] {
		w.lazy = id != "cpp"
	}
	return l
}

// precompiled is a header that is read before the source. That changes nothing only if the source
// starts by including all of needs: standard headers mean the same in any order, and a second time.
func precompiled(compiler, name, text string, needs ...string) *warmUp {
	return &warmUp{
		file: "cache/" + name, source: "#pragma GCC system_header\n" + text,
		command: words(compiler, gccFlags, "-w -x c++-header {cache}/"+name),
		flags:   words("-isystem {cache} -include {cache}/" + name),
		suits: func(l layout) bool {
			return !slices.ContainsFunc(l.sources, func(f File) bool {
				included := leadingHeaders(f.Data)
				return slices.ContainsFunc(needs, func(header string) bool { return !slices.Contains(included, header) })
			})
		},
	}
}

func someHeaders(compiler string, headers ...string) *warmUp {
	return precompiled(compiler, "precompiled.h", "#include <"+strings.Join(headers, ">\n#include <")+">\n", headers...)
}

// wholeLibrary takes the place of bits/stdc++.h. Of that, only assert can change at a second reading.
func wholeLibrary(compiler, before string) *warmUp {
	const name = "bits/stdc++.h"
	text := "#ifdef __GAVEL_LIBRARY\n#include <cassert>\n#else\n#define __GAVEL_LIBRARY\n" + before + "#include_next <" + name + ">\n#endif\n"
	return precompiled(compiler, name, text, name)
}

// dearHeaders are the guards of the headers whose inline functions GCC instantiates for every
// source, used or not. They are half the cost of a small program.
var dearHeaders = words("COMPLEX RANDOM FUTURE CONDITION_VARIABLE FILESYSTEM REGEX")

// dearNames matches every name that those headers put into namespace std, and a pasted token, which might be one.
var dearNames = regexp.MustCompile(`##|complex|_distribution|_engine|mt19937|minstd_rand|ranlux|philox|knuth_b|random_device|seed_seq|` +
	`generate_canonical|uniform_random_bit|future|promise|packaged_task|condition_variable|cv_status|notify_all_at|filesystem|regex|` +
	`sub_match|match_results|\b(?:w?[cs]match|real|imag|arg|norm|conj|proj|polar|random|async|launch)\b`)

// leanLibrary is bits/stdc++.h without its dear headers, for a source that names nothing of theirs.
func leanLibrary(compiler string) *warmUp {
	w := wholeLibrary(compiler, "#define _GLIBCXX_"+strings.Join(dearHeaders, " 1\n#define _GLIBCXX_")+" 1\n")
	includesIt := w.suits
	w.partial, w.suits = true, func(l layout) bool {
		return includesIt(l) && !slices.ContainsFunc(l.files, func(f File) bool { return dearNames.Match(f.Data) })
	}
	return w
}

// leadingInclude matches blanks and comments, and then the inclusion of a standard header.
// Comments with a backslash might go on, so they do not count.
var leadingInclude = regexp.MustCompile(`\A(?:\s|//[^\\\r\n]*[\r\n]|/\*(?:[^*\\]|\*+[^*/\\])*\*+/)*#[ \t]*include[ \t]*` +
	`(?:[<"](bits/stdc\+\+\.h)[>"]|<([a-z_]+|(?:assert|ctype|float|inttypes|limits|math|stdint|stdio|stdlib|string|time)\.h)>)`)

// leadingHeaders lists the standard headers that a source includes before any macro, pragma or code.
func leadingHeaders(source []byte) (headers []string) {
	for match := leadingInclude.FindSubmatch(source); match != nil; match = leadingInclude.FindSubmatch(source) {
		headers, source = append(headers, string(match[1])+string(match[2])), source[len(match[0]):]
	}
	return headers
}
