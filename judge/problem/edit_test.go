package problem

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func stored(content string) File { return File{Name: content, Hash: content} }

func newTest(name string) *Test {
	return &Test{Name: name, Input: stored(name + ".in"), Answer: stored(name + ".out")}
}

func describeTests(p *Problem) (list string) {
	for t := range p.Tests.All() {
		list += fmt.Sprintf("%s:%s:%s:%.4g ", t.Name, t.Input.Hash, t.Answer.Hash, t.Points)
	}
	return strings.TrimSpace(list)
}

func TestEditsKeepTheFullScore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := New("p")
		for range rapid.IntRange(1, 20).Draw(t, "edits") {
			number := rapid.IntRange(0, 4).Draw(t, "number")
			before, err := p.Clone()
			if err != nil {
				t.Fatal(err)
			}
			switch test := p.Test(fmt.Sprint(number)); {
			case rapid.Bool().Draw(t, "samples"):
				var samples []Sample
				for i := range number {
					samples = append(samples, Sample{Input: stored(fmt.Sprint("in", i)), Output: stored(fmt.Sprint("out", number))})
				}
				err = p.SetSamples(samples)
			case test != nil:
				err = p.RemoveTest(test)
			default:
				err = p.PutTests([]*Test{newTest(fmt.Sprint(number))})
			}
			if err != nil {
				p = before
			}
			shown := slices.DeleteFunc(slices.Collect(p.Tests.All()), func(t *Test) bool { return !t.Sample })
			if len(p.Tests.Members) > 0 && math.Abs(p.Tests.Best()-fullScore) > 1e-9 ||
				!slices.EqualFunc(shown, p.Samples, func(t *Test, s Sample) bool { return t.Input.Hash == s.Input.Hash && t.Answer.Hash == s.Output.Hash }) {
				t.Fatalf("%s, with the samples %v", describeTests(p), p.Samples)
			}
		}
	})
}

func TestPutTestsIntoSubtasks(t *testing.T) {
	p := New("p")
	p.Scoring = Subtasks
	for i, name := range []string{"secret/easy", "secret/hard"} {
		test := newTest(name + "/1")
		test.Points = 40 + 20*float64(i)
		p.Tests.addGroup(&Group{Name: name, Members: []Member{{Test: test}}})
	}
	for name, want := range map[string]string{"1": "may mean", "2": "group is unclear", "other/1": "group is unclear"} {
		if err := p.PutTests([]*Test{newTest(name)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	if err := p.PutTests([]*Test{{Name: "Easy/1", Answer: stored("fixed")}, newTest("hard/2")}); err != nil {
		t.Fatal(err)
	}
	want := "secret/easy/1:secret/easy/1.in:fixed:40 secret/hard/1:secret/hard/1.in:secret/hard/1.out:30 secret/hard/2:hard/2.in:hard/2.out:30"
	if got := describeTests(p); got != want {
		t.Errorf("got %s", got)
	}
	if p.RemoveTest(p.Test("secret/easy/1")) == nil {
		t.Error("a subtask was left without tests")
	}
}

func TestReadDropped(t *testing.T) {
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	for _, name := range []string{"data/input/input10.txt", "data/output/output10.txt", "data/notes.md"} {
		w, _ := zipper.Create(name)
		_, _ = w.Write([]byte("10\n"))
	}
	_ = zipper.Close()
	folder := t.TempDir()
	for name, content := range map[string]string{
		"a#2.IN": "\ufeff1 2\r\n", "A#2.out.txt": "3\r\n", "\xb2\xe2\xca\xd4.ans": "4\n", "sample1.in": "5\n", "more.zip": archive.String(), "a.PNG": "",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	dropped, err := New("p").ReadDropped(folder, t.TempDir())
	var got []string
	for _, test := range dropped.Tests {
		input, _ := os.ReadFile(test.Input.Path)
		answer, _ := os.ReadFile(test.Answer.Path)
		got = append(got, fmt.Sprintf("%s|%s|%s", test.Name, input, answer))
	}
	if want := []string{"sample1|5\n|", "10|10\n|10\n", "A#2|1 2\n|3\n", "测试||4\n"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if len(dropped.Pictures) != 1 || !slices.Equal(dropped.Ignored, []string{"data/notes.md"}) {
		t.Errorf("got %+v", dropped)
	}
}

func TestSamplesEarnNothing(t *testing.T) {
	p, file := New("a"), File{Name: "x", Hash: "x"}
	points := func() (all []float64) {
		for test := range p.Tests.All() {
			all = append(all, test.Points)
		}
		return all
	}
	if err := p.SetSamples([]Sample{{Input: file, Output: file}}); err != nil || !slices.Equal(points(), []float64{100}) {
		t.Errorf("a lone sample: %v, %v", points(), err)
	}
	err := p.PutTests([]*Test{{Name: "1", Input: file, Answer: file}, {Name: "2", Input: file, Answer: file}})
	if err != nil || !slices.Equal(points(), []float64{0, 50, 50}) {
		t.Errorf("with hidden tests: %v, %v", points(), err)
	}
}
