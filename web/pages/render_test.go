package pages

import (
	"html"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gavel/admit/monitor"
	"gavel/assets"
	"gavel/web/service"
)

func messageIDs(t *testing.T, l *locale) (ids []string) {
	t.Helper()
	for _, file := range must(fs.Glob(assets.Translations, "*"+l.Tag+".toml")) {
		for _, message := range readMessages(file) {
			if slices.Contains(ids, message.ID) {
				t.Errorf("%s defines %s again", file, message.ID)
			}
			ids = append(ids, message.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

func TestEveryStringIsTranslated(t *testing.T) {
	ids := messageIDs(t, locales[0])
	for _, l := range locales[1:] {
		others := messageIDs(t, l)
		for _, id := range slices.Concat(ids, others) {
			if !slices.Contains(ids, id) || !slices.Contains(others, id) {
				t.Errorf("only one of %s and %s has the message %s", l.Tag, locales[0].Tag, id)
			}
		}
	}
	names, err := fs.Glob(assets.Templates, "*.html")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		text, err := fs.ReadFile(assets.Templates, name)
		if err != nil {
			t.Fatal(err)
		}
		for _, use := range regexp.MustCompile(`[{(]t "([^"]+)"`).FindAllStringSubmatch(string(text), -1) {
			if !slices.Contains(ids, use[1]) {
				t.Errorf("%s uses the unknown message %s", name, use[1])
			}
		}
	}
}

func TestCachedListStatesItsAgeUnderTheAlerts(t *testing.T) {
	asOf := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	for name, page := range map[string]any{
		"problems":    problemsPage{ProblemList: service.ProblemList{AsOf: asOf}},
		"submissions": submissionsPage{SubmissionList: service.SubmissionList{AsOf: asOf}},
	} {
		tmpl, err := locales[0].template(name)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		err = tmpl.ExecuteTemplate(&out, "layout", view{Locale: locales[0], Page: page, Alerts: []monitor.Alert{{Name: "DiskLow"}}})
		for _, want := range []string{`as of <time datetime="2030-01-02T03:04:05Z">`, "The disk is nearly full."} {
			if err != nil || !strings.Contains(out.String(), want) {
				t.Errorf("%s lacks %s (%v)", name, want, err)
			}
		}
	}
}

func TestHighlightingKeepsTheText(t *testing.T) {
	spans := regexp.MustCompile(`<span class="\w+">|</span>`)
	pieces := strings.Split("/*|*/|//|#|\"|'|'''|\\|`|{|(*|\n|<b>|&|if|1|字| ", "|")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		for _, name := range strings.Fields("a.c a.java a.js a.py a.sh a.pas a.txt") {
			bare := spans.ReplaceAllString(string(highlight(name, text+"\n")), "")
			if strings.Contains(bare, "<") || html.UnescapeString(bare) != text {
				t.Fatalf("%s gave %q", name, bare)
			}
		}
	})
}

func TestHighlighting(t *testing.T) {
	want := `<span class="line"><span class="keyword">int</span> int2 = <span class="literal">1&#39;000</span>; ` +
		`f(<span class="string">&#34;//&#34;</span>) <span class="comment">// if</span></span>`
	if got := highlight("a.CPP", `int int2 = 1'000; f("//") // if`); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestASpikeOfPressureLeavesAdmissionVisible(t *testing.T) {
	all := plots([]monitor.Point{{Open: 1, Pressure: 100}})
	p := all[slices.IndexFunc(all, func(p plot) bool { return p.Name == "pressure" })]
	if want := []curve{{"open", 100, "300,50.0 "}, {"worst", 10000, "300,0.0 "}}; !slices.Equal(p.Curves, want) {
		t.Errorf("got %v, want %v", p.Curves, want)
	}
}
