package problem

import "testing"

var hydroPackage = pairs(".out", "testdata/a1", "testdata/a2", "testdata/a10").with(pack{
	"problem.yaml":          "title: 求和\npid: P7\ntag: [模拟, 2020]",
	"problem_zh_TW.md":      "![](file://a.png)\n```input1\n1 2\n```\n\n```output1\n3\n```\n",
	"additional_file/a.png": "",
	"testdata/config.yaml":  "time: 1500\nmemory: 64MB\nfilename: sum\nlangs: [cc.cc14o2, py.py3]\ntime_limit_rate: {py.py3: 3}",
})

func hydroWith(config string) pack { return hydroPackage.with(pack{"testdata/config.yaml": config}) }

func TestHydroExport(t *testing.T) {
	hydroPackage.gives(t, func(t *testing.T, p *Problem) {
		same(t, list(p.Name, p.Title, p.Tags, p.Limits.Time, p.Limits.Memory, p.InputFile, p.OutputFile, p.Languages, p.TimeFactors),
			"[P7 求和 [模拟 2020] 1.5s 67108864 sum.in sum.out [cpp python] map[python:3]]")
		same(t, list(p.Scoring, p.MaxScore, outline(&p.Tests)), "[per-test 100 (a1=33 a2=33 a10=34)]")
		same(t, list(p.Statements[0].Language, fileNames(p.Attachments), contentOf(t, p.Samples[0].Output)), "[zh-TW [a.png] 3\n]")
	})
}

func TestHydroSubtasks(t *testing.T) {
	p := readOne(t, hydroWith(`subtasks:
- {id: 1, score: 25, if: [2], time: 2s, cases: [{input: a1.in, output: a1.out, memory: 1g}, {input: a2.in}]}
- {id: 2, type: sum, cases: [{input: a1.in, output: a1.out, score: 7}, {input: a2.in, output: a2.out}]}
- {id: 3, type: max, cases: [{input: a10.in, output: a10.out}]}`).folder(t))
	same(t, list(p.Scoring, p.MaxScore, outline(&p.Tests)),
		"[subtasks 100 (2(2/a1=7 2/a2=30) 1<after:2 min stop>(1/a1=25 1/a2=25) 3<any max>(3/a10=38))]")
	same(t, testsOf(p)[2].Limits, "{2s 1073741824 0 0}")
}

func TestHydroFindsCasesByName(t *testing.T) {
	for want, files := range map[string]pack{
		"(1<min stop>(1/s1-1=50 1/s1-2=50) 2<min stop>(2/s2_1=50))": pairs(".ans", "s1-1", "s1-2", "s2_1"),
		"(input1=100)":             {"input1.txt": "", "output1.txt": "", "notes2.txt": ""},
		"(a.in1=100)":              {"a.in1": "", "a.ou1": ""},
		"(1-small=100)":            pairs(".out", "1-small", "unnumbered"),
		"(1<min stop>(first=100))": {"config.ini": "1\r\nfirst.in|first.out|1|100|65536\r\n", "Input/first.in": "", "Output/first.out": ""},
	} {
		p := readOne(t, files.under("testdata").folder(t))
		same(t, list(p.Format, outline(&p.Tests)), "[hydro "+want+"]")
	}
}

func TestHydroCheckers(t *testing.T) {
	files := pack{"testdata/c.cc": "", "testdata/x.h": ""}
	read := func(config string) *Problem { return readOne(t, hydroWith(config).with(files).folder(t)) }
	same(t, testsOf(read("checker_type: strict"))[0].Comparison.Rule, "exact")
	same(t, testsOf(read("checker_type: testlib\nchecker: ncmp"))[0].Comparison.Rule, "ncmp")
	same(t, read("checker: c.cc").Checker, "<nil>")
	c := read("checker_type: lemon\nchecker: {file: c.cc, lang: auto}\njudge_extra_files: [x.h]").Checker
	same(t, list(c.Protocol, c.Language, fileNames(c.Files)), "[lemon cpp [c.cc x.h]]")
	p := read("type: interactive\ninteractor: c.cc\nmulti_pass: 2\nuser_extra_files: [x.h]")
	same(t, list(p.Interactor.Protocol, p.Passes, fileNames(p.Includes[""].Files)), "[hydro 2 [x.h]]")
}

func TestHydroRefusals(t *testing.T) {
	allRefused(t, map[string]pack{
		"type objective are not supported": hydroWith("type: objective"),
		"checker type other":               hydroWith("checker_type: other"),
		"names no checker":                 hydroWith("checker_type: testlib"),
		"names c.cc, which is missing":     hydroWith("checker_type: testlib\nchecker: c.cc"),
		"compile.sh is not supported":      hydroWith("user_extra_files: [compile.sh]"),
		`"soon" is no limit`:               hydroWith("time: soon"),
		"depends on group 9":               hydroWith("subtasks: [{if: [9], cases: [{input: a1.in}]}]"),
		"testdata/a2.in has no answer":     hydroPackage.without("testdata/a2.out"),
	})
}
