package runs

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gavel/web/judge0/wire"
)

func finishedRun(t rapid.TB, f *Folder, owner uint64, output int) string {
	tokens, err := f.add(owner, []*wire.Request{{Source: []byte("source")}})
	if err != nil {
		t.Fatal(err)
	}
	f.finish(tokens[0], wire.Result{Status: wire.Accepted, Stdout: make([]byte, output)})
	return tokens[0]
}

// The folder stays within its room, keeps what is unfinished or a modest account's, and opens again as it was.
func TestTheRoom(t *testing.T) {
	const room, modest = 32 * block, 9
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, _ := os.MkdirTemp(parent, "")
		f, _ := openFolder(dir, room)
		kept := []string{finishedRun(t, f, modest, 1)}
		for _, output := range rapid.SliceOfN(rapid.IntRange(-block, 9*block), 0, 25).Draw(t, "outputs") {
			if owner := uint64(output & 1); output >= 0 {
				finishedRun(t, f, owner, output)
			} else if tokens, err := f.add(owner+2, []*wire.Request{{Source: []byte("source")}}); !errors.Is(err, ErrFull) {
				kept = append(kept, tokens...)
			}
			if len(kept) > 8 {
				break
			}
		}
		files, _ := os.ReadDir(dir)
		var size int64
		for _, file := range files {
			info, _ := file.Info()
			size += info.Size()
		}
		again, err := openFolder(dir, room)
		if err != nil || size > room || len(files) != len(f.byToken) || again.all.finished != f.all.finished || again.all.unfinished != f.all.unfinished {
			t.Fatalf("%d bytes in %d files for %d runs: %v", size, len(files), len(f.byToken), err)
		}
		for _, token := range kept {
			if s, err := again.Read(token, true); s == nil || string(s.Source) != "source" {
				t.Fatalf("%s is %v: %v", token, s, err)
			}
		}
	})
}

func TestAResultThatTheDiskRefuses(t *testing.T) {
	f, _ := openFolder(t.TempDir(), 1<<20)
	tokens, _ := f.add(1, []*wire.Request{{}})
	e, _ := f.Find(tokens[0])
	if err := errors.Join(os.Remove(f.path(&e)), os.Mkdir(f.path(&e), 0o700)); err != nil {
		t.Fatal(err)
	}
	f.finish(e.Token, wire.Result{Status: wire.Accepted, Stdout: []byte("kept")})
	if s, err := f.Read(e.Token, false); err != nil || string(s.Stdout) != "kept" {
		t.Errorf("got %v, %v", s, err)
	}
	f.expire(time.Now().Add(time.Second))
	if left, _ := filepath.Glob(f.dir + "/*"); len(left) > 0 || f.all.finished != 0 {
		t.Errorf("%v and %d bytes are left", left, f.all.finished)
	}
}

func TestOutputsCompareAsInJudge0(t *testing.T) {
	stripped := func(text string) string {
		lines := strings.Split(text, "\n")
		for i := range lines {
			lines[i] = strings.TrimRight(lines[i], " \r")
		}
		return strings.TrimRight(strings.Join(lines, "\n"), "\n")
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[a \r\n]{0,5}`)
		if a, b := text.Draw(t, "a"), text.Draw(t, "b"); sameOutput([]byte(a), []byte(b)) != (stripped(a) == stripped(b)) {
			t.Fatalf("%q against %q", a, b)
		}
	})
}

func TestListedHosts(t *testing.T) {
	s := Settings{CallbackHosts: []string{"app.test", "127.0.0.1:3000", "[::1]:3000"}}
	for address, want := range map[string]bool{
		"https://APP.test/a?b": true, "http://app.test:80": true, "http://u:p@127.0.0.1:3000/": true, "http://[::1]:3000": true,
		"http://app.test:22": false, "http://127.0.0.1": false, "http://app.test.other.test": false, "http://app.test@other.test": false,
		"http://other.test#app.test": false, "http://other.test\\@app.test": false, "//app.test": false, "file://app.test/": false,
	} {
		if err := s.checkCallback(address); (err == nil) != want || new(Settings).checkCallback(address) == nil {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestWrongSettings(t *testing.T) {
	for key, s := range map[string]Settings{
		"listen":               {Listen: "2358"},
		"callback_hosts":       {CallbackHosts: []string{"http://app.test"}},
		"keep":                 {Keep: 24},
		"keep_mib":             {KeepMiB: -1},
		"max.cpu":              {Max: map[string]float64{"cpu": 1}},
		"max.max_file_size":    {Max: map[string]float64{wire.FileSize: 0}},
		"default.memory_limit": {Default: map[string]float64{wire.Memory: 600_000}},
	} {
		if err := s.Validate(); err == nil || !strings.HasPrefix(err.Error(), "judge0."+key+": ") {
			t.Errorf("%s: %v", key, err)
		}
	}
}
