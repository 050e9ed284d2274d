package export

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gavel/judge/problem"
)

// testSettings is one test's YAML file.
type testSettings struct {
	Args       []string `yaml:"args,omitempty,flow"`
	InputArgs  any      `yaml:"input_validator_args,omitempty,flow"`
	OutputArgs []string `yaml:"output_validator_args,omitempty,flow"`
}

// groupSettings is test_group.yaml.
type groupSettings struct {
	MaxScore    any          `yaml:"max_score,omitempty"`
	Aggregation string       `yaml:"score_aggregation,omitempty"`
	RequirePass []string     `yaml:"require_pass,omitempty,flow"`
	Tests       testSettings `yaml:",inline"`
}

// placedTests maps the source's tests to those of the extension.
type placedTests map[*problem.Test]*problem.Test

func (b *builder) addTests() {
	p, placed := b.source, placedTests{}
	all := slices.Collect(p.Tests.All())
	samples := slices.DeleteFunc(slices.Clone(all), func(t *problem.Test) bool { return !t.Sample })
	secret := slices.DeleteFunc(slices.Clone(all), func(t *problem.Test) bool { return t.Sample })
	b.extendIf(len(secret) == 0 || !slices.Equal(all, slices.Concat(samples, secret)))

	b.addSamples(samples, b.addFolder("sample", samples, groupSettings{}, placed), placed)
	if len(secret) == 0 {
		secret = samples // the format needs some
	}
	if p.Scoring == problem.PassFail {
		b.checkPassFail(&p.Tests)
		b.addFolder("secret", secret, groupSettings{}, placed)
	} else {
		b.addSubtasks(secret, placed)
	}
	b.kept.Tests = *placed.group(&p.Tests)
}

func (placed placedTests) group(g *problem.Group) *problem.Group {
	kept := *g
	kept.Members = slices.Clone(g.Members)
	for i, m := range g.Members {
		if m.Test != nil {
			kept.Members[i].Test = placed[m.Test]
		} else {
			kept.Members[i].Group = placed.group(m.Group)
		}
	}
	return &kept
}

// checkPassFail looks for what departs from stopping at the first failed test.
func (b *builder) checkPassFail(g *problem.Group) {
	b.missIf(g.AcceptIfAny || g.Ignored || g.VerdictRule == problem.AlwaysAccept, "tests that may fail")
	b.extendIf(!g.StopAtFailure || g.Requires != nil || b.source.MaxScore != 100)
	for _, m := range g.Members {
		if m.Group != nil {
			b.checkPassFail(m.Group)
		} else {
			b.extendIf(m.Test.Points != 0 || m.Test.FailPoints != 0 || m.Test.CheckerScore != problem.ScoreIgnored)
		}
	}
}

// addFolder adds a folder under data, and returns its tests' names in the package.
func (b *builder) addFolder(folder string, tests []*problem.Test, group groupSettings, placed placedTests) []string {
	var names []string
	var settings []testSettings
	for _, t := range tests {
		names = append(names, t.Name)
		scored := group.Aggregation == "sum" || group.Aggregation == "min"
		settings = append(settings, testSettings{t.Args, b.inputValidatorArgs(t), b.outputValidatorArgs(t, scored)})
	}
	alike := !slices.ContainsFunc(settings, func(s testSettings) bool { return !reflect.DeepEqual(s, settings[0]) })
	if alike && len(tests) > 0 {
		group.Tests = settings[0]
	}
	b.addSettings("data/"+folder+"/test_group.yaml", group)

	names = orderedNames(folder, names)
	for i, t := range tests {
		at := "data/" + names[i]
		if !alike {
			b.addSettings(at+".yaml", settings[i])
		}
		b.extendIf(names[i] != t.Name)
		b.testNames[t.Name] = names[i]
		if placed[t] == nil {
			placed[t] = b.placeTest(at, *t)
		} else {
			b.copyTest(at, t)
		}
	}
	return names
}

func (b *builder) addSettings(at string, settings any) {
	if !reflect.ValueOf(settings).IsZero() {
		b.write(at, b.yaml(settings))
	}
}

func (b *builder) placeTest(at string, t problem.Test) *problem.Test {
	t.Input, t.Answer = b.place(at+".in", t.Input), b.place(at+".ans", t.Answer)
	t.Files = b.placeAll(at+".files/", t.Files)
	t.Generate, t.GeneratedFile = nil, ""
	return &t
}

// copyTest repeats a sample among the secret tests, where it can score.
func (b *builder) copyTest(at string, t *problem.Test) {
	b.copy(at+".in", t.Input)
	b.copy(at+".ans", t.Answer)
	for _, f := range t.Files {
		b.copy(at+".files/"+safePath(f.Name), f)
	}
}

// orderedNames names things in a folder so that they sort as they are listed.
// It numbers them only if their own names would not.
func orderedNames(folder string, wanted []string) []string {
	names, ordered := make([]string, len(wanted)), true
	for i, name := range wanted {
		if rest, ok := strings.CutPrefix(name, folder+"/"); ok {
			name = strings.ReplaceAll(rest, "/", "-")
		}
		names[i] = safeName(path.Base(name))
		ordered = ordered && names[i] != "test_group" && names[i] != "testdata" && (i == 0 || precedes(names[i-1], names[i]))
	}
	for i, name := range names {
		if !ordered {
			names[i] = fmt.Sprintf("%0*d", len(strconv.Itoa(len(names))), i+1)
			if strings.TrimLeft(name, "0") != strconv.Itoa(i+1) {
				names[i] += "-" + name
			}
		}
		names[i] = folder + "/" + names[i]
	}
	return names
}

// precedes holds whether or not a judge sorts with extensions, or minds letter case.
func precedes(a, b string) bool {
	return a < b && a+".in" < b+".in" && strings.ToLower(a) < strings.ToLower(b)
}

// addSamples adds what is shown of the samples, where it is not what is judged.
func (b *builder) addSamples(tests []*problem.Test, names []string, placed placedTests) {
	p := b.source
	b.kept.Samples = nil
	b.extendIf(len(p.Samples) != len(tests))
	for i, s := range p.Samples {
		at, judged, kept := fmt.Sprintf("data/sample/shown-%03d", i+1), &problem.Test{}, &problem.Test{}
		if i < len(tests) {
			at, judged, kept = "data/"+names[i], tests[i], placed[tests[i]]
		}
		show := func(extension string, f, judged, kept problem.File) problem.File {
			switch {
			case f.IsZero():
				if !kept.IsZero() && !s.Interaction.IsZero() {
					b.write(at+extension+".download", "") // the judged file may be a secret
				}
				return f
			case f.Path == judged.Path && p.Interactor == nil:
				return located(pathOf(kept), f)
			}
			b.copy(at+extension+".download", f)
			return b.place(at+extension+".statement", f)
		}
		shown := problem.Sample{
			Input:  show(".in", s.Input, judged.Input, kept.Input),
			Output: show(".ans", s.Output, judged.Answer, kept.Answer),
		}
		if !s.Interaction.IsZero() {
			shown.Interaction = b.place(at+".interaction", s.Interaction)
		}
		b.kept.Samples = append(b.kept.Samples, shown)
	}
}
