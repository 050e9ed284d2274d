package problem

import (
	"bytes"
	"slices"
	"strings"

	"gavel/judge/problem/tree"
)

func isScripted(e *tree.Entry) bool { return e.Find("build").IsFile() || e.Find("run").IsFile() }

// isProgram tells a program from the notes and templates that lie beside programs.
func isProgram(e *tree.Entry) bool {
	return isScripted(e) || e.Err != nil && e.Ext() == "" ||
		slices.ContainsFunc(e.Files(), func(f *tree.Entry) bool { return fileFamily(f.Name) != "" })
}

// programs lists the programs in a folder, each a file or a folder.
func programs(dir *tree.Entry) []*tree.Entry {
	return slices.DeleteFunc(slices.Clone(dir.Children()), func(e *tree.Entry) bool { return !isProgram(e) })
}

// onlyProgram returns the one program in a folder, which may be the folder itself.
func (k *kattis) onlyProgram(dir *tree.Entry, whole bool) *tree.Entry {
	found := programs(dir)
	switch {
	case dir.IsFile() || isScripted(dir):
		return dir
	case len(found) == 0:
		return nil
	case len(found) == 1 && found[0].IsDir():
		return found[0]
	case len(found) == 1 || whole:
		return dir // with the headers beside the source
	}
	k.fail("%s holds several programs (%s, %s), and only one is supported", dir.Path, found[0].Name, found[1].Name)
	return nil
}

// program reads a file or folder. The file that it returns, if any, is one that
// the program needs and that cannot be read.
func (k *kattis) program(e *tree.Entry) (Program, *tree.Entry) {
	p := Program{Name: e.Name}
	files := e.Files()
	for _, f := range files {
		if f.Err != nil {
			if e.IsFile() || k.needs(files, f) {
				return p, f
			}
			continue
		}
		p.Files = append(p.Files, k.sourceFile(f, relative(e, f)))
	}
	p.Language = k.language(files)
	if main := e.Find("__main__.py"); main != nil {
		p.Entry = main.Name
	}
	return p, nil
}

// needs reports whether a program's file is a source, or is named by another.
func (k *kattis) needs(files []*tree.Entry, f *tree.Entry) bool {
	if f.Name == "testlib.h" { // the judge has its own
		return false
	}
	return fileFamily(f.Name) != "" || f.Ext() == "" || slices.ContainsFunc(files, func(other *tree.Entry) bool {
		data, _ := readSmall(other)
		return bytes.Contains(data, []byte(f.Name))
	})
}

// language is the family of most of the sources; C beside C++ is C++.
func (k *kattis) language(files []*tree.Entry) string {
	counts, best := map[string]int{}, ""
	for _, f := range files {
		lang := fileFamily(f.Name)
		if lang == "" || f.Err != nil {
			continue
		}
		if f.Ext() == ".py" && isPython2(k.bytes(f)) {
			return "python2"
		}
		if counts[lang]++; counts[lang] > counts[best] || best == "bash" {
			best = lang
		}
	}
	if best == "c" && counts["cpp"] > 0 {
		return "cpp"
	}
	return best
}

// sourceFile refers to a program's file, with the problem's constants filled in.
func (k *kattis) sourceFile(e *tree.Entry, name string) File {
	script := name == "build" || name == "run" || e.Ext() == ".sh" // a shell takes CR for part of a word
	if len(k.config.Constants) > 0 && e.Size() <= maxTextSize {
		text := string(k.bytes(e))
		if expanded := k.expand(constantSequence, text); expanded != text {
			if script {
				expanded = strings.ReplaceAll(expanded, "\r\n", "\n")
			}
			return k.write(name, expanded)
		}
	}
	return k.order(e, name, script)
}

// juryProgram reads a validator or grader, which may bring its own scripts.
func (k *kattis) juryProgram(e *tree.Entry) (Program, *tree.Entry) {
	p, missing := k.program(e)
	if isScripted(e) {
		p.Language, p.Entry = "", ""
	}
	return p, missing
}

func (k *kattis) neededProgram(e *tree.Entry) Program {
	p, missing := k.juryProgram(e)
	if missing != nil {
		k.check(missing.Path, missing.Err)
	}
	return p
}

func (k *kattis) readOutputValidator(required bool) {
	e := k.onlyProgram(k.root.Find("output_validator"), true)
	if e == nil {
		e = k.onlyProgram(k.root.Find("output_validators"), false)
	}
	switch {
	case e != nil && k.interactive:
		k.Interactor = &Checker{Program: k.neededProgram(e), Protocol: Kattis}
	case e != nil:
		k.Checker = &Checker{Program: k.neededProgram(e), Protocol: Kattis}
	case required:
		k.fail("problem.yaml asks for a custom validator, but output_validator and output_validators hold no program")
	case len(k.root.Find("output_validator").Files()) > 0:
		k.fail("output_validator holds no program in a known language")
	}
}

func (k *kattis) readGrader() {
	if k.Grader != nil {
		return
	}
	if e := k.onlyProgram(k.root.Find("graders", "grader"), false); e != nil {
		k.Grader = new(k.neededProgram(e))
	} else {
		k.fail("a test group asks for custom grading, but graders holds no program")
	}
}

func (k *kattis) readInputValidators() {
	for _, folder := range []string{"input_validators", "input_format_validators"} {
		for _, e := range k.root.Find(folder).Children() {
			if e.Ext() == ".ctd" || e.Ext() == ".viva" {
				k.warn("%s is not run: Checktestdata and VIVA are not supported", e.Path)
			}
			if !isProgram(e) {
				continue
			}
			if p, missing := k.juryProgram(e); missing != nil {
				k.warn("%s is not run: %s: %v", e.Path, missing.Name, missing.Err)
			} else {
				k.InputValidators = append(k.InputValidators, Checker{Program: p, Protocol: Kattis})
			}
		}
	}
}

func (k *kattis) readIncludes() {
	root := k.root.Find("include")
	if root != nil {
		k.check(root.Path, root.Err)
	}
	for _, dir := range root.Children() {
		lang := family(dir.Name)
		if dir.Name == "default" {
			lang = ""
		}
		k.check(dir.Path, dir.Err)
		if _, taken := k.Includes[lang]; taken || !dir.IsDir() || len(dir.Files()) == 0 { // python3 comes before python3numpy
			continue
		}
		k.include(lang, func(in *Include) {
			for _, e := range dir.Files() {
				in.Files = append(in.Files, k.sourceFile(e, relative(dir, e)))
			}
		})
	}
}
