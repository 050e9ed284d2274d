package judge

import (
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gavel/judge/problem"
	"gavel/judge/verdict"
)

func TestVerdictsAndTheirReasons(t *testing.T) {
	p := oneTest(t, "", "1 2\n3\n")
	p.Limits = problem.Limits{Time: 200 * time.Millisecond, Memory: 64 << 20, Output: 1 << 20}
	for name, test := range map[string]struct {
		source Source
		want   verdict.Verdict
		says   string
	}{
		"blanks at a line's end": {c(`printf("1 2  \n3");`), verdict.AC, ""},
		"wrong":                  {c(`puts("1 2\n4");`), verdict.WA, "line 2"},
		"abort":                  {c(`assert(0);`), verdict.RE, "SIGABRT"},
		"null pointer":           {c(`*(volatile int *)0 = 1;`), verdict.RE, "SIGSEGV"},
		"right, then a failure":  {c(`puts("1 2\n3"); return 3;`), verdict.RE, "exit status 3"},
		"wrong, then endless":    {c(`puts("9"); fflush(stdout); for (;;);`), verdict.TLE, "CPU time"},
		"asleep":                 {c(`sleep(1000);`), verdict.TLE, "wall time"},
		"flood":                  {c(`for (;;) puts("");`), verdict.OLE, "1 MiB"},
		"fork bomb":              {c(`for (;;) fork();`), verdict.TLE, ""},
		"large array":            {c(`static volatile char a[800000000]; for (long i = 0; i < sizeof a; i += 4096) a[i] = 1;`), verdict.MLE, "64 MiB"},
		"refused allocation":     {source("cpp", "int main() { char *volatile p = new char[1L << 46]; return !p; }"), verdict.MLE, ""},
		"missing semicolon":      {c(`puts("")`), verdict.CE, "expected"},
		"Python's syntax":        {source("python", "print(1"), verdict.CE, "SyntaxError"},
	} {
		t.Run(name, func(t *testing.T) {
			p := *p
			if test.want != verdict.TLE {
				p.Limits.Time = 5 * time.Second
			}
			r := expect(t, &p, test.source, test.want, test.says)
			if name == "large array" && r.MemoryKB>>10 < 48 {
				t.Errorf("it shows %d KiB", r.MemoryKB)
			}
		})
	}
}

const spin = `struct timespec t; do clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t); while (t.tv_sec * 1000 + t.tv_nsec / 1000000 < `

// allAccepted judges a source that needs 100 ms of 150, count times at once, and counts the tests that ran twice.
func allAccepted(t *testing.T, slots, count int) int32 {
	j, p := open(t, Settings{Slots: slots}), oneTest(t, "", "")
	p.Limits.Time = 150 * time.Millisecond
	var all sync.WaitGroup
	var reruns atomic.Int32
	for range count {
		all.Go(func() {
			if r, err := j.Judge(t.Context(), Job{Problem: p, Source: c(spin + "100);")}); err != nil || r.Verdict != verdict.AC {
				t.Errorf("%v, %v", r, err)
			} else if r.Tests[0].Rerun != "" {
				reruns.Add(1)
			}
		})
	}
	all.Wait()
	return reruns.Load()
}

func TestLoadChangesNoVerdict(t *testing.T) {
	allAccepted(t, 1, 10)
	// With far more slots than cores, the runs starve each other past the wall limit.
	for crowd := 20 * runtime.NumCPU(); allAccepted(t, crowd, crowd) == 0; crowd *= 2 {
		if crowd > 40*runtime.NumCPU() {
			t.Fatal("no run was starved")
		}
	}
}

func TestNearMissRunsAgain(t *testing.T) {
	p := oneTest(t, "", "")
	p.Limits.Time = 2 * time.Second
	expect(t, p, c(spin+"2010);"), verdict.TLE, "within 10%")
}

func TestCompilerLimits(t *testing.T) {
	p := oneTest(t, "", "")
	expect(t, p, source("c", "#include </dev/zero>"), verdict.CE, "memory limit of 1024 MiB")
	r := expect(t, p, source("c", strings.Repeat("int a = undeclared + ;\n", 3000)), verdict.CE, "main.c:1:", "was cut")
	if len(r.Message) > 20<<10 {
		t.Errorf("kept %d bytes", len(r.Message))
	}
}

func TestProgramWithHolesIsBounded(t *testing.T) {
	p := read(t, kattis("", files{"output_validator/build": "truncate -s 1T big", "output_validator/run": "exit 42"}))
	wantError(t, shared.Prepare(t.Context(), p, t.TempDir(), nil), "past its limit of 256 MiB")
}

func TestAnswersAndOtherProgramsAreOutOfReach(t *testing.T) {
	p := oneTest(t, "", "42\n")
	answer := p.Tests.Members[0].Test.Answer.Path
	expect(t, p, c(`printf("%d", `+"\n#include \""+answer+"\"\n);"), verdict.CE, "No such file")
	expect(t, p, source("bash", "cat "+answer), verdict.RE, "No such file")
	expect(t, p, source("bash", "echo 42 # "+t.TempDir()), verdict.AC)
	expect(t, p, source("c", "#include \"/box/program/main.sh\"\n//"+t.TempDir()), verdict.CE, "No such file")
}

func TestMissingTestFileIsOurFailure(t *testing.T) {
	p := oneTest(t, "1", "1")
	p.Tests.Members[0].Test.Answer.Path += ".gone"
	_, err := shared.Judge(t.Context(), Job{Problem: p, Source: c("")})
	wantError(t, err, "no such file")
}

func TestCheckNamesTheCause(t *testing.T) {
	p := oneTest(t, "", "")
	p.Languages, p.Limits.Source = []string{"c"}, 10
	two := func(a, b string) Source {
		return Source{Language: "c", Files: []SourceFile{{a, []byte("x")}, {b, []byte("x")}}}
	}
	for says, s := range map[string]Source{
		`unknown language "cobol"`: source("cobol", "x"),
		"does not take Python":     source("python", "x"),
		"empty":                    source("c", " \n"),
		"the limit is 10":          source("c", "12345678901"),
		"cannot be the name":       two("a.c", "../b.c"),
		"two files or folders":     two("a", "a/b.c"),
		"extension":                {Files: []SourceFile{{"a.txt", []byte("x")}}},
	} {
		wantError(t, shared.Check(p, s), says)
	}
}
