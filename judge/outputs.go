package judge

import (
	"archive/zip"
	"bytes"
	"fmt"
	"path"
	"strings"

	"gavel/judge/problem"
	"gavel/judge/sandbox"
)

// matchOutputs pairs the files sent for an output-only problem with its tests,
// by name without folder, extension or letter case. A zip stands for its content.
func matchOutputs(p *problem.Problem, sent []SourceFile) (map[*problem.Test]sandbox.File, error) {
	files, err := unzipOutputs(sent)
	if err != nil {
		return nil, err
	}
	byStem := map[string][]sandbox.File{}
	for _, f := range files {
		if extension := strings.ToLower(path.Ext(f.Name)); extension != ".in" || len(files) == 1 {
			stem := strings.ToLower(strings.TrimSuffix(path.Base(f.Name), path.Ext(f.Name)))
			byStem[stem] = append(byStem[stem], f)
		}
	}
	outputs := map[*problem.Test]sandbox.File{}
	var wanted []*problem.Test
	for test := range p.Tests.All() {
		if !test.Sample {
			wanted = append(wanted, test)
		}
		switch named := inFolderOf(test, byStem[strings.ToLower(path.Base(test.Name))]); len(named) {
		case 0:
		case 1:
			outputs[test] = named[0]
		default:
			return nil, fmt.Errorf("both %q and %q could be the output of test %s", named[0].Name, named[1].Name, test.Name)
		}
	}
	if len(outputs) == 0 && len(wanted) == 1 && len(files) == 1 {
		outputs[wanted[0]] = files[0]
	}
	if len(outputs) == 0 && len(wanted) > 0 {
		return nil, fmt.Errorf("this problem takes outputs, and no file is named after a test, like %q", path.Base(wanted[0].Name)+".out")
	}
	return outputs, nil
}

// inFolderOf chooses among files of one name by the test's own folder.
func inFolderOf(test *problem.Test, files []sandbox.File) []sandbox.File {
	var chosen []sandbox.File
	for _, f := range files {
		if path.Base(path.Dir(f.Name)) == path.Base(path.Dir(test.Name)) {
			chosen = append(chosen, f)
		}
	}
	if len(chosen) == 0 {
		return files
	}
	return chosen
}

// unzipOutputs unpacks nothing yet: an output is held to its limit before it is read.
func unzipOutputs(sent []SourceFile) (files []sandbox.File, err error) {
	for _, f := range sent {
		if !strings.EqualFold(path.Ext(f.Name), ".zip") {
			files = append(files, sandbox.Bytes(f.Name, f.Data))
			continue
		}
		archive, err := zip.NewReader(bytes.NewReader(f.Data), int64(len(f.Data)))
		if err != nil {
			return nil, fmt.Errorf("%q is not a zip that can be read: %w", f.Name, err)
		}
		for _, entry := range archive.File {
			name := strings.ReplaceAll(entry.Name, `\`, "/")
			if entry.Mode().IsRegular() && !strings.HasPrefix(path.Base(name), ".") {
				files = append(files, sandbox.File{Name: name, Size: int64(min(entry.UncompressedSize64, 1<<62)), Open: entry.Open})
			}
		}
	}
	return files, nil
}
