package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"
)

func load(t *testing.T, text string) (Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "gavel.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return File(path).Load()
}

func TestAMistakeNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"[server]\n\nlisen = 'x'":                                   "line 3: server.lisen: unknown key",
		"# note\n[sever]\nlisten = ':1'":                            "line 2: sever: unknown key",
		"[server]\nlisten = 'everywhere'":                           "line 2: server.listen",
		"[judge]\nslots = 'two'":                                    "line 2",
		"[judge]\n\nslots = -1":                                     "line 3: judge.slots",
		"[admit]\nmode = 'enforce'\nmode = 'observe'":               "line 3",
		"[admit]\nproxies = [\n'10.0.0.1',\n]\nmax_wait = 30":       "line 5: admit.max_wait",
		"[admit]\nmax_wait = 'long'":                                "line 2",
		"[admit.rules.a]\non = ['read']\nrate = -1":                 "line 3: admit.rules.a.rate",
		"[admit]\n\n[admit.rules.a]\nrate = 1":                      "line 3: admit.rules.a",
		"[[judge.languages]]\nid = 'c'\n[[judge.languages]]\nx = 1": "line 4: judge.languages.x",
		strings.Repeat("#\n", maxFileSize):                          "64 KiB",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
}

func TestAFileSavedOnWindowsReadsTheSame(t *testing.T) {
	got, err := load(t, "\ufeff[server]\r\ndata = 'here'\r\n[admit]\r\nmax_wait = '90s'\r\n")
	if err != nil || got.Admit.MaxWait != 90*time.Second || !filepath.IsAbs(got.Server.Data) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestOnlyTheDefaultFileMayBeAbsent(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if got, err := File("").Load(); err != nil || !reflect.DeepEqual(got, Settings{}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := File(File("").Path()).Load(); err == nil {
		t.Error("a named file that does not exist was accepted")
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	page, err := os.ReadFile("../../docs/configuration.md")
	examples := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllSubmatch(page, -1)
	if len(examples) == 0 {
		t.Fatal("found no example:", err)
	}
	for _, example := range examples {
		if _, err := load(t, string(example[1])); err != nil {
			t.Error(err)
		}
	}
}
