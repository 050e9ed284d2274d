package export_test

import "maps"

// Each package asks for the double of a number. The solutions differ in the tests they get right.
const (
	right     = "print(2 * int(input()))"
	smallOnly = "n = int(input())\nprint(2 * n if n < 10 else 0)"
	nearly    = "print(2 * int(input()) + 1)"
	padded    = "print('', 2 * int(input()))"
	twoSteps  = "n = int(input())\nprint(-n if n > 0 else -2 * n)"
	crashes   = "raise SystemExit(1)"
	byFiles   = "print(2 * int(open('sum.in').read()), file=open('sum.out', 'w'))"
)

func with(base files, more ...files) files {
	all := maps.Clone(base)
	for _, f := range more {
		maps.Copy(all, f)
	}
	return all
}

var (
	plain = files{
		"sample.in": "1\n", "sample.out": "2\n", "2.in": "2\n", "2.out": "4\n", "3.in": "3\n", "3.out": "6\n",
		"10.in": "10\n", "10.out": "20\n", "problem.md": "Double it. ![](图 1.png)", "图 1.png": "image",
	}
	kattisData = files{
		"problem_statement/problem.en.tex": `\problemname{Double} Double it.`, ".timelimit": "5",
		"data/sample/1.in": "1\n", "data/sample/1.ans": "2\n",
		"data/secret/1.in": "2\n", "data/secret/1.ans": "4\n", "data/secret/2.in": "10\n", "data/secret/2.ans": "20\n",
		"submissions/accepted/right.py": right, "submissions/wrong_answer/small.py": smallOnly,
	}
	kattisGroups = files{
		"data/sample/1.in": "1\n", "data/sample/1.ans": "2\n",
		"data/secret/a/1.in": "2\n", "data/secret/a/1.ans": "4\n",
		"data/secret/b/1.in": "10\n", "data/secret/b/1.ans": "20\n", "data/secret/b/2.in": "3\n", "data/secret/b/2.ans": "6\n",
	}
	hydroData = files{
		"problem.yaml": "title: Double\npid: P1", "problem.md": "Double it.",
		"testdata/1.in": "2\n", "testdata/1.out": "4\n", "testdata/2.in": "10\n", "testdata/2.out": "20\n",
	}
)

const (
	kattisChecker = `import sys
off = abs(int(input()) - int(open(sys.argv[2]).read()))
if off == 1 and sys.argv[4:] == ["lenient"]:
    open(sys.argv[3] + "score_multiplier.txt", "w").write("0.5")
elif off:
    sys.exit(43)
sys.exit(42)
`
	// It asks for the double of the double, in a second pass.
	kattisInteractor = `import os, sys
n = int(open(sys.argv[1]).read())
print(n, flush=True)
if sys.stdin.readline().strip() != str(2 * n):
    sys.exit(43)
if not os.path.exists(sys.argv[3] + "seen"):
    open(sys.argv[3] + "seen", "w")
    open(sys.argv[3] + "nextpass.in", "w").write(str(2 * n))
sys.exit(42)
`
	testlibChecker = `#include "testlib.h"
int main(int argc, char** argv) {
	registerTestlibCmd(argc, argv);
	int off = ouf.readInt() - ans.readInt();
	if (off == 1) quitp(0.5, "close");
	quitf(off ? _wa : _ok, "done");
}
`
	testlibInteractor = `import sys
print(open(sys.argv[1]).read().strip(), flush=True)
open(sys.argv[2], "w").write(sys.stdin.readline())
`
	hydroInteractor = `import sys
print(open(sys.argv[1]).read().strip(), flush=True)
right = sys.stdin.readline() == open(sys.argv[3]).read()
print("ok" if right else "wrong answer", file=sys.stderr)
`
	polygonXML = `<problem short-name="double"><names><name language="english" value="Double"/></names>
<judging input-file="" output-file=""><testset name="tests">
<time-limit>5500</time-limit><memory-limit>268435456</memory-limit>
<input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests><test method="manual" sample="true" group="0" points="0"/><test method="manual" group="1" points="30"/>
<test method="generated" cmd="gen 10" group="2" points="70"/></tests>
<groups><group name="0" points-policy="each-test"/><group name="1" points-policy="complete-group"/>
<group name="2" points-policy="complete-group"><dependencies><dependency group="1"/></dependencies></group></groups>
</testset></judging>
<files><executables><executable><source path="files/gen.py" type="python.3"/></executable></executables></files>
<assets><checker name="std::ncmp.cpp" type="testlib"/>INTERACTOR
<solutions><solution tag="main"><source path="solutions/right.py" type="python.3"/></solution></solutions></assets></problem>`
	fpsXML = `<fps><item><title>Double</title><time_limit unit="s">5</time_limit><memory_limit unit="kb">100000</memory_limit>
<description><![CDATA[<p>Double it.</p>

    <pre>a

b</pre>]]></description>
<test_input>2</test_input><test_output>4</test_output><test_input>10</test_input><test_output>20</test_output>
EXTRA</item></fps>`
	hustojChecker = `<spj language="C"><![CDATA[#include <stdio.h>
int main(int argc, char** argv) {
	int expected, found = 0;
	fscanf(fopen(argv[2], "r"), "%d", &expected);
	fscanf(fopen(argv[3], "r"), "%d", &found);
	return found != expected && found != expected + 1;
}]]></spj>`
)
