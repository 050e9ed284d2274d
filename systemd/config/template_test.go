package config

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"gavel/judge"
	"gavel/judge/queue/remote"
	"gavel/store/backup"
	"gavel/web"
	"gavel/web/judge0/runs"
)

// The Template's settings, as a user would switch them on.
var (
	withExamples = regexp.MustCompile(`(?m)^#(\S)`).ReplaceAllString(Template, "$1")
	onlyDefaults = regexp.MustCompile(`(?m)^.*# example$`).ReplaceAllString(withExamples, "")
)

func TestTheTemplateChangesNothing(t *testing.T) {
	got, err := load(t, Template)
	got.Admit.Rules, got.Admit.Classes = nil, nil // its empty tables
	if changed := differences(Settings{}, got); err != nil || len(changed) > 0 {
		t.Errorf("it sets %v: %v", changed, err)
	}
}

func TestTheTemplateHasEveryKey(t *testing.T) {
	if _, err := load(t, withExamples); err != nil {
		t.Fatal(err)
	}
	meta, _ := toml.Decode(withExamples, new(Settings))
	for key := range new(Settings).keys() {
		if !meta.IsDefined(strings.Split(key, ".")...) {
			t.Errorf("gavel.toml lacks %s", key)
		}
	}
}

// The package admit holds its own table to its defaults.
func TestTheTemplateStatesTheDefaults(t *testing.T) {
	defaults := map[string]any{
		"server.listen":         web.DefaultListen,
		"backup.every":          backup.Defaults.Every,
		"backup.keep":           backup.Defaults.Keep,
		"backup.keep_weeks":     backup.Defaults.KeepWeeks,
		"backup.contest_every":  backup.Defaults.ContestEvery,
		"judge0.keep":           runs.DefaultKeep,
		"judge0.keep_mib":       int64(runs.DefaultKeepMiB),
		"cluster.test_data_mib": int64(remote.DefaultTestDataMiB),
		"log.level":             defaultLevel,
		"log.format":            defaultFormat,
		"judge.cache_mib":       int64(judge.DefaultCacheMiB),
	}
	stated, err := load(t, onlyDefaults)
	if err != nil {
		t.Fatal(err)
	}
	for key, field := range stated.keys() {
		want, known := defaults[key]
		if !known {
			want = reflect.Zero(field.Type()).Interface()
		}
		if !strings.HasPrefix(key, "admit.") && !reflect.DeepEqual(field.Interface(), want) {
			t.Errorf("gavel.toml says that %s is %v by default, and this test knows it as %v", key, field, want)
		}
	}
}
