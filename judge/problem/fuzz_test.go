package problem

import (
	"encoding/json"
	"testing"
)

// FuzzFile adds a file of any name and content to a package of each format.
func FuzzFile(f *testing.F) {
	bases := []pack{onePlainTest, legacyPackage, currentPackage, polygonPackage, hydroPackage}
	extension, err := json.Marshal(Extension{Version: ExtensionVersion, Problem: *readOne(f, currentPackage.folder(f))})
	must(f, err)
	for i := range bases {
		for name, content := range map[string]string{
			"config.ini": "1\n1.in|1.out|1|10|65536\n", ".timelimit": "1.5", "domjudge-problem.ini": "timelimit='2'\nname=\"A\"",
			"problem.json": `{"title": "A", "time_limit": 1000}`, "problem.yaml": "title: A\npid: P1\n", ExtensionFile: string(extension),
			"data/sample/1.interaction": "<1\n>2\n---\n", "\xb2\xe2\\2.in": "1", "data/secret/3.in": "-> ../../..",
		} {
			f.Add(uint8(i), name, content)
		}
	}
	f.Fuzz(func(t *testing.T, i uint8, name, content string) {
		if name == "" || name[len(name)-1] == '/' || len(name) > 1000 {
			return // no zip holds such a file
		}
		problems, faults := readAll(t, saved(t, "pkg.zip", bases[int(i)%len(bases)].with(pack{name: content}).zipped(t)))
		if len(problems)+len(faults) == 0 {
			t.Error("Read yielded nothing")
		}
		for _, p := range problems {
			if _, err := json.Marshal(p); err != nil || len(testsOf(p)) == 0 {
				t.Errorf("%d tests, and storing it gives: %v", len(testsOf(p)), err)
			}
		}
	})
}
