package problem

import (
	"strings"
	"testing"
)

var polygonPackage = pack{
	"problem.xml": `<?xml version="1.0" encoding="utf-8"?>
<problem short-name="sum">
 <names><name language="russian" value="Сумма"/></names>
 <judging input-file="sum.in" output-file="stdout">
  <testset name="pretests"/>
  <testset name="tests">
   <time-limit>1500</time-limit><memory-limit>67108864</memory-limit>
   <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
   <tests>
    <test method="manual" sample="true" group="late" points="5"/>
    <test method="generated" cmd="gen 7 &quot;a b&quot;" group="early" points="10"/>
    <test method="generated" cmd="gen" from-file="3" group="early" points="20"/>
   </tests>
   <groups>
    <group name="early" points-policy="complete-group"/>
    <group name="late" points-policy="each-test"><dependencies><dependency group="early"/></dependencies></group>
   </groups>
  </testset>
 </judging>
 <files>
  <resources>
   <file path="files/olymp.sty"/><file path="files/testlib.h" type="h.g++"/>
   <file path="files/grader.cpp" for-types="cpp.*"><assets><asset name="solution"/></assets></file>
  </resources>
  <executables><executable><source path="files/gen.cpp" type="cpp.g++17"/></executable></executables>
 </files>
 <assets>
  <checker name="std::rcmp6.cpp"><source path="files/check.py" type="python.3"/></checker>
  <solutions>
   <solution tag="main"><source path="solutions/a.cpp" type="cpp.gcc14-64-msys2-g++23"/></solution>
   <solution tag="time-limit-exceeded"><source path="solutions/b.py" type="python.pypy2"/></solution>
   <solution tag="do-not-run"><source path="solutions/a.cpp" type="cpp.g++"/></solution>
  </solutions>
 </assets>
 <tags><tag value="math"/></tags>
</problem>`,
	"tests/01": "1 2\r\n", "files/gen.cpp": "", "files/testlib.h": "", "files/olymp.sty": "", "files/grader.cpp": "",
	"files/check.py": "", "solutions/a.cpp": "", "solutions/b.py": "",
	"statement-sections/russian/legend.tex": `\includegraphics{a.png}`, "statement-sections/russian/a.png": "",
	"statement-sections/russian/input.tex": "Два числа", "statement-sections/russian/tutorial.tex": "secret",
	"statement-sections/russian/example.01": "1 2\r\n", "statement-sections/russian/example.01.a": "3\r\n",
}

func polygonWith(oldAndNew ...string) pack {
	return polygonPackage.with(pack{"problem.xml": strings.NewReplacer(oldAndNew...).Replace(polygonPackage["problem.xml"])})
}

func TestPolygonStandardPackage(t *testing.T) {
	polygonPackage.gives(t, func(t *testing.T, p *Problem) {
		same(t, list(p.Name, p.Title, p.Tags, p.Limits.Time, p.Limits.Memory, p.InputFile, p.OutputFile, p.Checker),
			"[sum Сумма [math] 1.5s 67108864 sum.in  <nil>]")
		same(t, list(p.Scoring, p.MaxScore, outline(&p.Tests)), "[subtasks 35 (early<min stop>(2=30 3=30) late<after:early>(1=5))]")
		tests := testsOf(p)
		same(t, list(strings.Join(tests[0].Generate, "|"), tests[1].GeneratedFile, tests[0].Comparison.Rule, tests[0].ValidatorArgs),
			"[gen|7|a b 3 rcmp6 map[:[--testset tests --group early]]]")
		same(t, list(contentOf(t, tests[2].Input), tests[2].Answer.IsZero(), contentOf(t, p.Samples[0].Output)), "[1 2\n true 3\n]")
		same(t, list(fileNames(p.Generators["gen"].Files), fileNames(p.Includes["cpp"].Files)), "[[gen.cpp testlib.h] [grader.cpp]]")
		s := p.Statements[0]
		same(t, list(s.Language, strings.Fields(contentOf(t, s.Text)), fileNames(s.Images)),
			`[ru [\includegraphics{a.png} \InputFile Два числа \Examples] [a.png]]`)
		same(t, promises(p), "a.cpp cpp only[AC PARTIAL]\nb.py python2 only[AC PARTIAL TLE] some[TLE]")
	})
}

func TestPolygonWithoutPoints(t *testing.T) {
	p := readOne(t, polygonWith(` points="`, ` x="`, `std::rcmp6.cpp`, "").folder(t))
	same(t, list(p.Scoring, outline(&p.Tests), p.Checker.Language, fileNames(p.Checker.Files)), "[pass-fail <stop>(1 2 3) python [check.py]]")
	same(t, promises(p), "a.cpp cpp overall[AC PARTIAL]\nb.py python2 overall[TLE]")
}

func TestLanguageNamesWithVersions(t *testing.T) {
	for name, want := range map[string]string{
		"kotlin17": "kotlin", "java21": "java", "pypy3-64": "python", "C++17": "cpp", "python2": "python2", "f90": "fortran", "new2": "new2",
	} {
		same(t, family(name), want)
	}
}

func TestPolygonRefusals(t *testing.T) {
	allRefused(t, map[string]pack{
		"tests/01 is missing, and no generator": polygonPackage.without("tests/01"),
		"files/gen.cpp is listed":               polygonPackage.without("files/gen.cpp"),
		"there is no main solution":             polygonPackage.without("solutions/a.cpp"),
		"run-count":                             polygonWith("<judging ", `<judging run-count="2" `),
		"one %d":                                polygonWith("%02d", "%999999999d"),
		"depends on itself":                     polygonWith(`<dependency group="early"`, `<dependency group="late"`),
		"cannot be the name of an input":        polygonWith("sum.in", "../sum.in"),
		"../../etc/passwd is listed":            polygonWith("files/grader.cpp", "../../etc/passwd"),
		"problem.xml: XML syntax error":         polygonWith("</problem>", ""),
	})
}
