package admit

import (
	"os"
	"reflect"
	"regexp"
	"testing"

	"github.com/BurntSushi/toml"
)

func TestTheConfigTemplateStatesTheDefaults(t *testing.T) {
	text, err := os.ReadFile("../systemd/config/gavel.toml")
	if err != nil {
		t.Fatal(err)
	}
	text = regexp.MustCompile(`(?m)^.*# example$|^#(\S)`).ReplaceAll(text, []byte("$1"))
	var stated struct{ Admit Settings }
	if err := toml.Unmarshal(text, &stated); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(stated.Admit.Rules, defaultRules) {
		t.Errorf("the rules are given as %+v, want %+v", stated.Admit.Rules, defaultRules)
	}
	for class, name := range classNames {
		if got := stated.Admit.Classes[name]; got != defaultShares[class] {
			t.Errorf("the class %s is given as %+v, want %+v", name, got, defaultShares[class])
		}
	}
	stated.Admit.Rules, stated.Admit.Classes = nil, nil
	small := Machine{Cores: 1, Memory: 1 << 30}
	got, err := stated.Admit.compile(small)
	if want, _ := (Settings{}).compile(small); err != nil || !reflect.DeepEqual(got.Settings, want.Settings) {
		t.Errorf("got %+v, %v; want %+v", got.Settings, err, want.Settings)
	}
}
