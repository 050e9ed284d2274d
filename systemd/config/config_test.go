package config

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"gavel/admit"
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
		"[server]\n#prefix\nprefix = 'judge'":                       "line 3: server.prefix",
		"[server]\nprefix = '/contests/x'":                          "line 2: server.prefix: gavel has addresses of its own",
		"[server]\nkey = 'key.pem'":                                 "line 2: server.key",
		"[admit]\nproxies = [\n'gateway',\n]":                       "line 2: admit.proxies",
		"[server]\ndata = '~/gavel'":                                "line 2: server.data: ~ and $",
		"[backup]\n\ncontest_folder = '$HOME/x'":                    "line 3: backup.contest_folder: ~ and $",
		"[log]\nlevel = 'loud'":                                     "line 2: log.level",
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

func TestAChangeDuringTheStartIsTakenUp(t *testing.T) {
	path := filepath.Join(t.TempDir(), "gavel.toml")
	watcher := File(path).Watcher(nil)
	if err := os.WriteFile(path, []byte("admit.paused = true"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var got admit.Settings
	watcher.Watch(ctx, func(s admit.Settings) error {
		got = s
		stop()
		return nil
	})
	if !got.Paused {
		t.Error("the change was missed")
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

func TestTheEnvironmentOverridesTheFile(t *testing.T) {
	for name, value := range map[string]string{
		"GAVEL_SERVER_PREFIX": "/oj", "GAVEL_JUDGE_SLOTS": "3", "GAVEL_ADMIT_PAUSED": "false", "GAVEL_ADMIT_MODE": "observe",
		"GAVEL_ADMIT_PROXIES": "10.0.0.1, ::1", "GAVEL_ADMIT_OVERLOAD_TURN_WAIT": "90s", "GAVEL_LOG_LEVEL": "",
	} {
		t.Setenv(name, value)
	}
	got, err := load(t, "server.prefix = '/judge'\njudge.slots = 1\nadmit.paused = true\nlog.level = 'warn'")
	var want Settings
	want.Server.Prefix, want.Judge.Slots, want.Log.Level = "/oj", 3, "warn"
	want.Admit.Mode, want.Admit.Proxies, want.Admit.Overload.TurnWait = "observe", []string{"10.0.0.1", "::1"}, 90*time.Second
	if wrong := differences(got, want); err != nil || len(wrong) > 0 {
		t.Errorf("%v differ in %+v: %v", wrong, got, err)
	}
}

func TestAMistakeInTheEnvironmentNamesItsVariable(t *testing.T) {
	for name, value := range map[string]string{
		"GAVEL_JUDGE_SLOTS": "two", "GAVEL_JUDGE_CACHE_MIB": "-1", "GAVEL_ADMIT_MAX_WAIT": "30", "GAVEL_LOG_FORMAT": "xml",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, value)
			if _, err := load(t, ""); err == nil || !strings.HasPrefix(err.Error(), name+": ") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestTheLogHidesWhatIsSecretInAURL(t *testing.T) {
	var out strings.Builder
	slog.New(Log{Format: "json"}.handler(&out)).Error("failed",
		"error", errors.New(`dial "redis://me:SEC@RET@cache:6379/0": refused`), "to", "https://chat/hook?key=SECRET next")
	if want := `"error":"dial \"redis://@cache:6379/0\": refused","to":"https://chat/hook? next"}`; !strings.Contains(out.String(), want) {
		t.Errorf("got %s", &out)
	}
}

var lineNamed = regexp.MustCompile(`: line [1-9]`)

func FuzzConfig(f *testing.F) {
	f.Add(withExamples)
	f.Add("[server]\nprefix = '/a/b/'\nlisten = ':1'\n[admit.rules.'a.b']\nrate = nan\n")
	f.Add("admit = { classes = { batch = { cap = 0x10 } } }\n[[judge.languages]]\nid = 'x'\nlike = 'c'\nrun = []\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := File("gavel.toml").parse(text); err != nil && !lineNamed.MatchString(err.Error()) {
			t.Errorf("no line is named: %v", err)
		}
	})
}
