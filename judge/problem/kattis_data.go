package problem

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gavel/judge/problem/tree"
)

// kattisSettings is testdata.yaml, test_group.yaml or one test's own file.
type kattisSettings struct {
	Args        words             `yaml:"args"`
	OutputArgs  words             `yaml:"output_validator_args"`
	OutputFlags oneOrKeyed[words] `yaml:"output_validator_flags"`
	InputArgs   oneOrKeyed[words] `yaml:"input_validator_args"`
	InputFlags  oneOrKeyed[words] `yaml:"input_validator_flags"`

	// Legacy scoring, inherited key by key.
	OnReject    string  `yaml:"on_reject"`
	Grading     string  `yaml:"grading"`
	GraderFlags words   `yaml:"grader_flags"`
	AcceptScore *number `yaml:"accept_score"`
	RejectScore *number `yaml:"reject_score"`
	Range       words   `yaml:"range"`

	// Current scoring and its draft, which are not inherited.
	MaxScore    string            `yaml:"max_score"`
	Aggregation string            `yaml:"score_aggregation"`
	RequirePass oneOrMany[string] `yaml:"require_pass"`
	Draft       struct {
		Score       string            `yaml:"score"`
		MaxScore    string            `yaml:"max_score"`
		Aggregation string            `yaml:"aggregation"`
		RequirePass oneOrMany[string] `yaml:"require_pass"`
	} `yaml:"scoring"`
}

func (s *kattisSettings) inherit(parent kattisSettings) {
	inheritList(&s.Args, parent.Args)
	inheritList(&s.OutputArgs, parent.OutputArgs)
	inheritList(&s.GraderFlags, parent.GraderFlags)
	inheritList(&s.Range, parent.Range)
	if s.InputArgs == nil {
		s.InputArgs = parent.InputArgs
	}
	s.OnReject, s.Grading = cmp.Or(s.OnReject, parent.OnReject), cmp.Or(s.Grading, parent.Grading)
	s.AcceptScore, s.RejectScore = cmp.Or(s.AcceptScore, parent.AcceptScore), cmp.Or(s.RejectScore, parent.RejectScore)
}

func inheritList[L ~[]string](own *L, parent L) {
	if *own == nil {
		*own = parent
	}
}

// settings reads a file of settings, with the older spellings turned into the current.
func (k *kattis) settings(e *tree.Entry, parent kattisSettings) kattisSettings {
	var s kattisSettings
	if e != nil {
		k.check(e.Path, decodeYAML(k.expand(constantSequence, k.text(e)), &s))
	}
	inheritList(&s.OutputArgs, s.OutputFlags[""])
	inheritList(&s.OutputArgs, s.OutputFlags["flags"])
	if s.InputArgs == nil {
		s.InputArgs = s.InputFlags
	}
	if name := s.InputArgs["name"]; len(name) == 1 && s.InputArgs["flags"] != nil {
		s.InputArgs = oneOrKeyed[words]{name[0]: s.InputArgs["flags"]}
	}
	s.MaxScore = cmp.Or(s.MaxScore, s.Draft.MaxScore, s.Draft.Score)
	s.Aggregation = cmp.Or(s.Aggregation, s.Draft.Aggregation)
	inheritList(&s.RequirePass, s.Draft.RequirePass)
	s.inherit(parent)
	return s
}

// kattisFolder is a folder of tests, before the scoring rules make groups of it.
type kattisFolder struct {
	kattisSettings
	name       string // the path from data
	configured bool
	members    []kattisMember
}

// kattisMember is a test or a folder.
type kattisMember struct {
	name   string
	test   *Test
	folder *kattisFolder
}

// any reports whether the folder or one beneath it is as asked.
func (f *kattisFolder) any(asked func(*kattisFolder) bool) bool {
	return asked(f) || slices.ContainsFunc(f.members, func(m kattisMember) bool { return m.folder != nil && m.folder.any(asked) })
}

func (k *kattis) readData() {
	data := k.root.Find("data")
	if !data.IsDir() {
		k.fail("there are no tests: the folder data is missing")
		return
	}
	g := k.config.Grading
	top := kattisSettings{AcceptScore: g.AcceptScore, RejectScore: g.RejectScore, Range: g.Range}
	if g.OnReject == "grade" {
		top.OnReject = "continue"
	}
	root := k.newFolder(data, "", top)
	for _, name := range []string{"sample", "secret"} {
		if dir := data.Find(name); dir != nil && k.check(dir.Path, dir.Err) {
			k.addFolder(root, dir, name)
		}
	}
	if i := slices.IndexFunc(data.Children(), isPlainInput); i >= 0 {
		k.fail("%s: tests belong in data/sample or data/secret", data.Children()[i].Path)
	}
	if len(root.members) == 1 && root.members[0].name == "sample" {
		k.warn("there are no secret tests, so only the samples are judged")
	}
	k.readSamples(data.Find("sample"))
	k.score(root)
}

func (k *kattis) newFolder(dir *tree.Entry, name string, parent kattisSettings) *kattisFolder {
	file := dir.Find("test_group.yaml", "testdata.yaml")
	return &kattisFolder{kattisSettings: k.settings(file, parent), name: name, configured: file != nil}
}

// addFolder adds dir to its parent, unless it holds no test.
func (k *kattis) addFolder(parent *kattisFolder, dir *tree.Entry, name string) {
	f := k.newFolder(dir, name, parent.kattisSettings)
	for _, e := range dir.Children() {
		switch {
		case k.err != nil:
			return
		case e.IsDir() && e.Ext() != ".files":
			k.addFolder(f, e, name+"/"+e.Name)
		case isPlainInput(e):
			t := k.test(dir, e, f)
			f.members = append(f.members, kattisMember{name: t.Name, test: t})
		case e.Ext() == ".ans" && dir.Find(e.Stem()+".in", e.Stem()+".interaction", e.Stem()+".in.statement") == nil:
			k.fail("%s has no input: expected %s.in", e.Path, e.Stem())
		case e.Ext() == "" || e.Path == dir.Path: // it may stand for a folder of tests
			k.check(e.Path, e.Err)
		}
	}
	slices.SortStableFunc(f.members, func(a, b kattisMember) int { return strings.Compare(a.name, b.name) })
	if len(f.members) > 0 {
		parent.members = append(parent.members, kattisMember{name: name, folder: f})
	}
}

func (k *kattis) test(dir, input *tree.Entry, f *kattisFolder) *Test {
	stem := input.Stem()
	t := &Test{Name: f.name + "/" + stem, Input: k.data(input)}
	t.Sample = strings.HasPrefix(t.Name, "sample/")
	switch answer := dir.Find(stem + ".ans"); {
	case answer != nil:
		t.Answer = k.data(answer)
	case k.interactive || k.Passes > 0: // such validators seldom read one
		t.Answer = k.write(t.Name+".ans", "")
	default:
		k.fail("%s has no answer: expected %s.ans", input.Path, stem)
	}
	files := dir.Find(stem + ".files")
	for _, e := range files.Files() {
		t.Files = append(t.Files, k.file(e, relative(files, e)))
	}

	s := k.settings(dir.Find(stem+".yaml"), f.kattisSettings)
	t.Args = s.Args
	t.ValidatorArgs = k.validatorArgs(s)
	flags := slices.Concat(k.config.ValidatorFlags, s.OutputArgs)
	if k.Checker != nil || k.Interactor != nil {
		t.Comparison, t.CheckerArgs = Comparison{Rule: Tokens, IgnoreCase: true}, flags
	} else {
		t.Comparison = k.comparison(flags)
	}
	return t
}

// validatorArgs gives each input validator its own arguments and then the test's.
func (k *kattis) validatorArgs(s kattisSettings) map[string][]string {
	if len(s.InputArgs)+len(s.Args) == 0 {
		return nil
	}
	if all, shared := s.InputArgs[""]; shared || len(s.InputArgs) == 0 {
		return map[string][]string{"": slices.Concat(all, s.Args)}
	}
	args := map[string][]string{}
	for _, v := range k.InputValidators {
		own := s.InputArgs[v.Name]
		inheritList(&own, s.InputArgs[strings.TrimSuffix(v.Name, path.Ext(v.Name))])
		args[v.Name] = slices.Concat(own, s.Args)
	}
	return args
}

// comparison reads the default validator's flags.
func (k *kattis) comparison(flags []string) Comparison {
	c := Comparison{Rule: Tokens, IgnoreCase: true}
	for i := 0; i < len(flags); i++ {
		switch flag := flags[i]; flag {
		case "case_sensitive":
			c.IgnoreCase = false
		case "space_change_sensitive":
			c.StrictSpace = true
		case "float_tolerance", "float_absolute_tolerance", "float_relative_tolerance":
			i++
			tolerance, err := parseNumber(strings.Join(flags[i:min(i+1, len(flags))], ""))
			if err != nil || tolerance < 0 {
				k.fail("the validator flag %s needs a number of at least 0 after it", flag)
			}
			if flag != "float_relative_tolerance" {
				c.AbsoluteTolerance = &tolerance
			}
			if flag != "float_absolute_tolerance" {
				c.RelativeTolerance = &tolerance
			}
		default:
			k.fail("the default validator has no flag %q", flag)
		}
	}
	return c
}
