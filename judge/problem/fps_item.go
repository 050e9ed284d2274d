package problem

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var fpsNumber = regexp.MustCompile(`[?&]id=(\d+)`)

// build makes the problem of what has been read.
func (it *fpsItem) build(fallbackName string) {
	text := func(name string) string { return strings.Join(strings.Fields(it.fields[name].text), " ") }
	it.Title, it.Source = html.UnescapeString(text("title")), text("source")
	it.Name = cmp.Or(it.Title, fallbackName)
	if m := fpsNumber.FindStringSubmatch(text("url")); m != nil {
		it.Name = m[1]
	}
	it.Tags = strings.Fields(it.Source) // HUSTOJ's categories
	it.Limits.Time = it.timeLimit(it.limit("time_limit", 1, map[string]float64{"": 1, "s": 1, "ms": 1e-3}))
	it.Limits.Memory = it.sizeLimit("memory", it.limit("memory_limit", 256*mib, map[string]float64{"": mib, "mb": mib, "kb": kib}))
	for lang := range it.Includes {
		if strings.HasPrefix(lang, "sql") && len(it.Includes) == 1 {
			it.fail("SQL problems are not supported")
		}
	}
	it.buildPrograms()
	it.buildTests()
	it.buildStatement()
}

func (it *fpsItem) limit(name string, unstated float64, units map[string]float64) float64 {
	f, stated := it.fields[name]
	if !stated {
		return unstated
	}
	value, err := parseNumber(f.text)
	it.check(name, err)
	if units[f.unit] == 0 {
		it.fail("%s: the unit %q is unknown", name, f.unit)
	}
	return value * units[f.unit]
}

// swappedTestlib finds a copy of testlib that was changed to HUSTOJ's order of arguments.
var swappedTestlib = regexp.MustCompile(`ouf\.init\(\s*argv\[3\]`)

func (it *fpsItem) buildPrograms() {
	if f, ok := it.fields["spj"]; ok {
		it.Checker = it.program("spj", f, HUSTOJ)
		// Called in HUSTOJ's order, testlib would check the answer in place of the output.
		if strings.Contains(f.text, "registerTestlibCmd") && !swappedTestlib.MatchString(f.text) {
			it.Checker.Protocol = Polygon
			it.warn("the spj is a testlib checker, and gets its arguments in testlib's order")
		}
	}
	if f, ok := it.fields["tpj"]; ok {
		it.Checker = it.program("tpj", f, Polygon)
	}
	if f, ok := it.fields["interactor"]; ok {
		it.Checker, it.Interactor = nil, it.program("interactor", f, Hydro)
	}
}

func (it *fpsItem) program(name string, f fpsField, protocol Protocol) *Checker {
	lang := cmp.Or(family(f.language), "cpp")
	if lang == "text" {
		it.fail("problems that are answered in text (%s language=Text) are not supported", name)
	} else if fpsExtensions[lang] == "" {
		it.fail("%s: the language %s is not supported", name, f.language)
	}
	if lang == "c" && cppOnly.MatchString(f.text) {
		lang = "cpp"
	}
	source := it.write(name+"."+fpsExtensions[lang], f.text)
	return &Checker{Program: Program{Name: name, Language: lang, Files: []File{source}}, Protocol: protocol}
}

var (
	cppOnly   = regexp.MustCompile(`(?m)^\s*(using\s+namespace\s|#\s*include\s*(<\w+>|.testlib\.h|<bits/))`)
	fpsWeight = regexp.MustCompile(`\[(\d{1,9})\]`)
)

func (it *fpsItem) buildTests() {
	add := func(name string, input, answer File) *Test {
		input.Name, answer.Name = "input", "answer" // an item's names may be anything
		t := &Test{Name: name, Input: input, Answer: answer, Points: 10, Comparison: Comparison{Rule: Lines}}
		if m := fpsWeight.FindStringSubmatch(name); m != nil {
			t.Points, _ = strconv.ParseFloat(m[1], 64)
		}
		it.Tests.addTest(t)
		return t
	}
	inputs, order := fpsTestFiles(it.inputs)
	answers, _ := fpsTestFiles(it.answers)
	for i := range min(len(it.samples[0]), len(it.samples[1])) {
		input, answer := it.samples[0][i], it.samples[1][i]
		if input.Size == 0 && answer.Size == 0 {
			continue
		}
		it.Samples = append(it.Samples, Sample{Input: input, Output: answer})
		name := strings.TrimSuffix("sample "+strconv.Itoa(i+1), " 1")
		// A sample without input is a test only where there is no other.
		if _, replaced := inputs[name]; !replaced && it.Interactor == nil && answer.Size > 0 && (input.Size > 0 || len(inputs) == 0) {
			add(name, input, answer).Sample = true
		}
	}
	if len(inputs)+len(it.Tests.Members) == 0 {
		it.fail("the item has neither tests nor a sample to judge")
	} else if len(inputs) == 0 {
		it.warn("there are no tests beside the sample")
	}
	for i, name := range order {
		answer, ok := answers[name]
		if !ok && len(it.answers) == len(order) && it.answers[i].Name == "" {
			answer, ok = it.answers[i], true
		}
		if !ok && it.Checker == nil && it.Interactor == nil {
			it.fail("the test %s has no test_output", name)
		} else if !ok {
			answer = it.write("", "")
		}
		add(name, inputs[name], answer)
	}
	slices.SortStableFunc(it.Tests.Members, func(a, b Member) int {
		if a.Test.Sample || b.Test.Sample {
			return 0 // they are in front already
		}
		return compareNatural(a.Test.Name, b.Test.Name)
	})
	it.scoreByWeight()
	it.groupByPrefix()
}

// groupByPrefix makes one all-or-nothing subtask of the tests whose names agree up to a dot.
func (it *fpsItem) groupByPrefix() {
	prefix := func(t *Test) string { before, _, _ := strings.Cut(t.Name, "."); return before }
	counts := map[string]int{}
	for t := range it.Tests.All() {
		counts[prefix(t)]++
	}
	tests, groups := it.Tests, map[string]*Group{}
	it.Tests = Group{}
	for t := range tests.All() {
		name := prefix(t)
		if counts[name] == 1 || name == "" {
			it.Tests.addTest(t)
			continue
		}
		if groups[name] == nil {
			groups[name] = &Group{Name: name, Aggregation: AllOrNothing}
			it.Tests.addGroup(groups[name])
		}
		groups[name].addTest(t)
		groups[name].Points += t.Points
	}
}

// fpsTestFiles names the files that have no name, or that repeat one, by their position.
func fpsTestFiles(files []File) (byName map[string]File, order []string) {
	byName = map[string]File{}
	for i, f := range files {
		name := cmp.Or(f.Name, strconv.Itoa(i+1))
		if _, taken := byName[name]; taken {
			name = fmt.Sprintf("%s (%d)", name, i+1)
		}
		byName[name], order = f, append(order, name)
	}
	return byName, order
}

func (it *fpsItem) buildStatement() {
	lang, headings := "", []string{"Input", "Output", "Hint"}
	if strings.ContainsFunc(it.fields["description"].text, func(c rune) bool { return unicode.Is(unicode.Han, c) }) {
		lang, headings = "zh", []string{"输入", "输出", "提示"}
	}
	text := it.fields["description"].text
	for i, name := range []string{"input", "output", "hint"} {
		if name == "hint" {
			text += "\n<p>{{remainingsamples}}</p>"
		}
		if f, ok := it.fields[name]; ok {
			text += "\n<h2>" + headings[i] + "</h2>\n" + f.text
		}
	}
	// Quotes keep one address from matching inside another.
	var replacements []string
	for pair := range slices.Chunk(it.replaced, 2) {
		for _, address := range []string{pair[0], html.EscapeString(pair[0])} {
			for _, form := range []string{`"%s"`, `'%s'`, `=%s`, `(%s)`} {
				replacements = append(replacements, fmt.Sprintf(form, address), fmt.Sprintf(form, pair[1]))
			}
		}
	}
	text = strings.NewReplacer(replacements...).Replace(text)
	it.Statements = []Statement{{Language: lang, Markup: HTML, Text: it.write("problem.html", text+"\n"), Images: it.images}}
}
