package problem

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gavel/judge/problem/tree"
)

var onePlainTest = pairs(".out", "1")

func problemNames(problems []*Problem) (names []string) {
	for _, p := range problems {
		names = append(names, p.Name+":"+p.Format)
	}
	return names
}

func TestBankGoesOnAfterAFault(t *testing.T) {
	bank := pack{
		"Makefile.in":    "",
		"README.md":      "notes",
		"b/inner.zip":    legacyPackage.under("hello").zipped(t),
		"b/broken.zip":   "PK\x03\x04 and no more",
		"c/items.xml":    fpsFile(fpsItemOf("<url>http://oj/problem.php?id=1007</url>"), "<item><title>Bare</title></item>", fpsItemOf("")),
		"c/settings.xml": "<settings/>",
		"d/lost/1.in":    "1\n",
	}.with(legacyPackage.under("a/hello")).with(hydroPackage.under("10")).with(polygonPackage.under("9"))
	bank.eachForm(t, func(t *testing.T, path string) {
		problems, faults := readAll(t, path)
		same(t, problemNames(problems), "[sum:polygon P7:hydro hello:kattis hello-2:kattis 1007:fps Sum:fps]")
		same(t, strings.ReplaceAll(strings.Join(faults, "\n"), "pkg/", ""),
			"b/broken.zip: the zip archive is damaged or incomplete: zip: not a valid zip file\n"+
				"c/items.xml, item 2 (Bare): the item has neither tests nor a sample to judge\n"+
				"d/lost: 1.in has no answer: expected 1.out or 1.ans")
	})
}

func TestReadStopsWhenAsked(t *testing.T) {
	bank := pack{"a.xml": fpsFile(fpsItemOf(""), fpsItemOf(""))}.with(onePlainTest.under("b"))
	scratch := t.TempDir()
	for _, err := range Read(bank.folder(t), scratch) {
		must(t, err)
		break
	}
	folders, err := os.ReadDir(scratch)
	must(t, err)
	same(t, len(folders), "1")
}

func TestPlainFoldersAreProblemsOrParts(t *testing.T) {
	for want, p := range map[string]pack{
		"[apple:plain pear:plain]": pairs(".out", "data/apple/1", "data/pear/1"),
		"[A:plain B:plain]":        pairs(".out", "A/tests/1", "B/tests/1"),
		"[1:plain 2:plain]":        pairs(".out", "1/1", "2/1").with(pack{"1/problem.md": "one", "2/problem.md": "two"}),
		"[pkg:plain]":              pairs(".out", "sample/1", "subtask1/1", "subtask2/1"),
	} {
		p.eachForm(t, func(t *testing.T, path string) {
			problems, _ := readAll(t, path)
			same(t, problemNames(problems), want)
		})
	}
}

func TestLinksInsideAreFollowed(t *testing.T) {
	legacyPackage.with(pack{
		"data/secret/3.in": "-> ../sample/1.in", "data/secret/3.ans": "-> 2.ans",
		"data/secret/more": "-> ../../spare", "spare/1.in": "-> ../data/secret/3.in", "spare/1.ans": "spare\n",
	}).gives(t, func(t *testing.T, p *Problem) {
		tests := testsOf(p)
		last := tests[len(tests)-1]
		same(t, list(last.Name, last.Input.Path == tests[0].Input.Path, contentOf(t, last.Answer)), "[secret/more/1 true spare\n]")
	})
}

func TestLinksThatLeaveAreNeverFollowed(t *testing.T) {
	outside := saved(t, "private", "private\n")
	custom := legacyPackage.with(pack{"problem.yaml": "validation: custom", "output_validators/v/v.cpp": `#include "v.h"`})
	allRefused(t, map[string]pack{
		"1.in: the link to " + outside + " leaves":    onePlainTest.with(pack{"1.in": "-> " + outside}),
		"1.out: the link to ../pkg/1.in leaves":       onePlainTest.with(pack{"1.out": "-> ../pkg/1.in"}),
		"1.in: the link to up/private leaves":         onePlainTest.with(pack{"1.in": "-> up/private", "up": "-> .."}),
		"1.in: the link to gone leads to no file":     onePlainTest.with(pack{"1.in": "-> gone"}),
		"1.in: the link to 1.in leads in a circle":    onePlainTest.with(pack{"1.in": "-> 1.in"}),
		"data/secret/up: the link to .. leads in a":   legacyPackage.with(pack{"data/secret/up": "-> .."}),
		"data/secret/g: the link to /etc leaves":      legacyPackage.with(pack{"data/secret/g": "-> /etc"}),
		"v/v.h: the link to ../../../v.h leaves":      custom.with(pack{"output_validators/v/v.h": "-> ../../../v.h"}),
		"problem.yaml: the link to ../x.yaml leaves":  legacyPackage.with(pack{"problem.yaml": "-> ../x.yaml"}),
		"include/cpp/a.h: the link to /a.h leaves th": legacyPackage.with(pack{"include/cpp/a.h": "-> /a.h"}),
	})
	custom.with(pack{
		"problem.pdf": "-> " + outside, "attachments/a.txt": "-> " + outside, "output_validators/v/unused.h": "-> " + outside,
	}).gives(t, func(t *testing.T, p *Problem) {
		same(t, list(p.Statements, p.Attachments, fileNames(p.Checker.Files)), "[[] [] [v.cpp]]")
		warns(t, p, "problem.pdf is left out")
	})
}

func TestLinksCannotMultiplyAFolder(t *testing.T) {
	p := legacyPackage.with(pack{"data/secret/a": "-> ../../0", "30/x": ""})
	for i := range 30 {
		p[fmt.Sprint(i, "/a")], p[fmt.Sprint(i, "/b")] = fmt.Sprint("-> ../", i+1), fmt.Sprint("-> ../", i+1)
	}
	refused(t, saved(t, "pkg.zip", p.zipped(t)), "more than 200000 files")
}

func TestBadArchivesAreRefusedByName(t *testing.T) {
	spoiled := func(edit func(*zip.FileHeader)) string { return onePlainTest.spoiled(t, edit) }
	nested := onePlainTest.zipped(t)
	for range maxArchiveDepth {
		nested = pack{"a.zip": nested}.zipped(t)
	}
	whole := onePlainTest.zipped(t)
	for cause, archive := range map[string]string{
		"../evil: the path leaves":           onePlainTest.with(pack{"../evil": ""}).zipped(t),
		"a/../../evil: the path leaves":      onePlainTest.with(pack{`a\..\..\evil`: ""}).zipped(t),
		"/etc/evil: the path leaves":         onePlainTest.with(pack{"/etc/evil": ""}).zipped(t),
		"C:/evil: the path leaves":           onePlainTest.with(pack{`C:\evil`: ""}).zipped(t),
		"holds 1.in twice":                   onePlainTest.with(pack{"./1.in": ""}).zipped(t),
		"up/evil: the archive holds up":      onePlainTest.with(pack{"up": "-> ..", "up/evil": ""}).zipped(t),
		"nested more than 40 deep":           onePlainTest.under(strings.Repeat("a/", tree.MaxDepth+1)).zipped(t),
		"archives are nested more than":      nested,
		"1.in: the file is encrypted":        spoiled(func(h *zip.FileHeader) { h.Flags |= 1 }),
		"1.in: compression method 9":         spoiled(func(h *zip.FileHeader) { h.Method = 9 }),
		"1.out: the zip archive is damaged":  spoiled(func(h *zip.FileHeader) { h.CRC32 += uint32(len(h.Name) - len("1.in")) }),
		"damaged: unexpected EOF":            spoiled(func(h *zip.FileHeader) { h.UncompressedSize64++ }),
		"1.out: the archive unpacks to too":  spoiled(func(h *zip.FileHeader) { h.UncompressedSize64 = 3 << 29 }),
		"pkg.zip: the zip archive is damage": whole[:len(whole)-30],
		"neither a zip archive nor":          "Rar!\x1a\x07",
		"no problem found":                   pack{"notes.txt": "hello"}.zipped(t),
	} {
		t.Run(cause, func(t *testing.T) { refused(t, saved(t, "pkg.zip", archive), cause) })
	}
	refused(t, filepath.Join(t.TempDir(), "absent"), "absent: no such file")
}

func TestPipeIsNotOpened(t *testing.T) {
	root := pack{"1.out": ""}.folder(t)
	must(t, syscall.Mkfifo(filepath.Join(root, "1.in"), 0o600))
	refused(t, root, "1.in: this is no ordinary file")
}

func TestRefusedProblemLeavesNothing(t *testing.T) {
	scratch := t.TempDir()
	archive := onePlainTest.with(pack{"1.in": "the larger file goes first\n"}).spoiled(t, func(h *zip.FileHeader) { h.CRC32++ })
	for _, err := range Read(saved(t, "pkg.zip", archive), scratch) {
		same(t, err, "pkg.zip: 1.in: the zip archive is damaged: zip: checksum error")
	}
	left, err := os.ReadDir(scratch)
	must(t, err)
	same(t, left, "[]")
}

func TestFolderIsNeitherCopiedNorChanged(t *testing.T) {
	root := pack{"1.in": "1\r\n", "1.out": "2\n"}.folder(t)
	test := testsOf(readOne(t, root))[0]
	same(t, test.Answer.Path, filepath.Join(root, "1.out"))
	same(t, contentOf(t, test.Input), "1\n")
	same(t, contentOf(t, File{Path: filepath.Join(root, "1.in")}), "1\r\n")
}

// FuzzRead puts any bytes in the place of each file that a reader parses.
func FuzzRead(f *testing.F) {
	type slot struct {
		base pack
		name string
	}
	slots := []slot{
		{currentPackage, "problem.yaml"}, {currentPackage, "data/secret/b/test_group.yaml"},
		{currentPackage, "submissions/submissions.yaml"}, {legacyPackage, "data/testdata.yaml"},
		{polygonPackage, "problem.xml"}, {hydroPackage, "testdata/config.yaml"},
		{pack{"a.xml": fpsFile(fpsItemOf("<img><src>a</src><base64>AAAA</base64></img>"))}, "a.xml"},
		{pack{"a.zip": onePlainTest.zipped(f)}, "a.zip"},
	}
	for i, s := range slots {
		whole := s.base[s.name]
		for _, seed := range []string{whole, whole[:len(whole)/2], "", "[]", "a: &a [*a]", "subtasks: [null]\n'{': {}"} {
			f.Add(uint8(i), seed)
		}
	}
	f.Fuzz(func(t *testing.T, i uint8, content string) {
		s := slots[int(i)%len(slots)]
		problems, faults := readAll(t, saved(t, "pkg.zip", s.base.with(pack{s.name: content}).zipped(t)))
		if len(problems)+len(faults) == 0 {
			t.Error("Read yielded nothing")
		}
		for _, p := range problems {
			if p.Name == "" || len(testsOf(p)) == 0 || p.Limits.Memory <= 0 || p.Limits.Output <= 0 || p.Limits.Time <= 0 && p.TimeRule == nil {
				t.Errorf("the problem is incomplete: %+v", p)
			}
		}
	})
}
