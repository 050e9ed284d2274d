package judge0_test

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"gavel/judge"
	"gavel/judge/sandbox"
	"gavel/web/judge0"
)

const (
	cppAdder    = "#include <bits/stdc++.h>\nusing namespace std;\nint main() { long long a, b; cin >> a >> b; cout << a + b << endl; }\n// "
	pythonAdder = "print(sum(map(int, input().split()))) # "
)

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func startWarm(b *testing.B) caller {
	robot := start(b, "")
	robot.server.WaitReady()
	return robot
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func median(times []time.Duration) (milliseconds float64) {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}

func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range figures {
		b.ReportMetric(value, unit)
	}
}

func add(b *testing.B, args ...string) {
	command := exec.Command(args[0], args[1:]...)
	command.Stdin, command.Env = strings.NewReader("1 2"), []string{"LANG=C.UTF-8"}
	if output, err := command.Output(); string(output) != "3\n" {
		b.Fatalf("%q: %s, %v", args, output, err)
	}
}

// BenchmarkTwentyInputs sets a batch with a new C++ source against compiling it for each
// input as Judge0 does, without optimising.
func BenchmarkTwentyInputs(b *testing.B) {
	robot := startWarm(b)
	var batches []time.Duration
	for range 5 {
		var requests []object
		source := cppAdder + rand.Text()
		for i := range 20 {
			requests = append(requests, program(cpp, source, object{"stdin": fmt.Sprint(i, 1), "expected_output": i + 1}))
		}
		batches = append(batches, timed(func() {
			for _, result := range robot.await(robot.queue(requests...)...) {
				holds(b, "a sum", result, object{"status_id": 3})
			}
		}))
	}
	binary := filepath.Join(b.TempDir(), "main")
	must(b, os.WriteFile(binary+".cpp", []byte(cppAdder), 0o600))
	plain := timed(func() {
		for range 20 {
			must(b, exec.Command("g++", "-o", binary, binary+".cpp").Run())
			add(b, binary)
		}
	}).Seconds() * 1000
	report(b, map[string]float64{"gavel-ms": median(batches), "plain-ms": plain, "times-sooner": plain / median(batches)})
}

// BenchmarkPythonWait sets a new source with wait=true, over HTTP, against the same interpreter started bare.
func BenchmarkPythonWait(b *testing.B) {
	robot := startWarm(b)
	interpreter := fmt.Sprint(robot.run(program(python, "import sys; print(sys.executable, end='')"))["stdout"])
	script := filepath.Join(b.TempDir(), "script.py")
	must(b, os.WriteFile(script, []byte(pythonAdder), 0o600))
	var own, bare []time.Duration
	for range 100 {
		own = append(own, timed(func() {
			robot.post(submissions+"?wait=true", program(python, pythonAdder+rand.Text(), object{"stdin": "1 2"})).Want(http.StatusCreated, `"stdout":"3\n"`)
		}))
		bare = append(bare, timed(func() { add(b, interpreter, script) }))
	}
	report(b, map[string]float64{"gavel-ms": median(own), "bare-ms": median(bare), "more-ms": median(own) - median(bare)})
}

// BenchmarkBulk replays the requests of Judge0's Python SDK: it posts everything in batches, and then asks
// for all fields of whatever is unfinished, every 0.1 s. The baseline is the same slots, fed with no server.
func BenchmarkBulk(b *testing.B) {
	const count = 2000
	robot := startWarm(b)
	encode := base64.StdEncoding.EncodeToString
	var tokens []string
	took := timed(func() {
		for range count / 20 {
			var requests []object
			for range 20 {
				requests = append(requests, program(python, encode([]byte(pythonAdder+rand.Text())), object{"stdin": encode([]byte("1 2")), "expected_output": encode([]byte("3"))}))
			}
			var replies []struct{ Token string }
			robot.post(batch+"?base64_encoded=true", object{"submissions": requests}).Want(http.StatusCreated).Decode(&replies)
			for _, reply := range replies {
				tokens = append(tokens, reply.Token)
			}
		}
		for tokens = unfinished(b, robot, tokens); len(tokens) > 0; tokens = unfinished(b, robot, tokens) {
			time.Sleep(100 * time.Millisecond)
		}
	})
	var workers []struct{ Available float64 }
	robot.get(judge0.Prefix + "/workers").Decode(&workers)
	held := regexp.MustCompile(`slot_seconds_total{class="interactive"} (\S+)`).FindSubmatch(robot.server.Admin.Get("/metrics").Body)
	busy, err := strconv.ParseFloat(string(held[1]), 64)
	must(b, err)
	rate, capacity := count/took.Seconds(), slotCapacity(b, count/2)
	report(b, map[string]float64{"runs/s": rate, "capacity/s": capacity, "%-of-capacity": 100 * rate / capacity, "%-slots-busy": 100 * busy / workers[0].Available / took.Seconds()})
}

func unfinished(b *testing.B, robot caller, tokens []string) (left []string) {
	for some := range slices.Chunk(tokens, 20) {
		var reply struct {
			Submissions []struct{ Status struct{ ID int } }
		}
		robot.get(batch + "?base64_encoded=true&fields=*&tokens=" + strings.Join(some, ",")).Want(http.StatusOK).Decode(&reply)
		for i, s := range reply.Submissions {
			if s.Status.ID < 3 {
				left = append(left, some[i])
			} else if s.Status.ID != 3 {
				b.Fatalf("a run has status %d", s.Status.ID)
			}
		}
	}
	return left
}

// slotCapacity is how many Python runs the judge's slots finish in a second.
func slotCapacity(b *testing.B, count int) float64 {
	j, err := judge.Open(judge.Settings{})
	must(b, err)
	defer func() { must(b, j.Close()) }()
	run := &judge.BatchRun{
		Input: []byte("1 2"), Limits: sandbox.Limits{CPU: time.Minute, Wall: time.Minute, Memory: 128 << 20, Output: 1 << 20},
		Ended: func(out judge.Outcome) bool {
			if string(out.Stdout) != "3\n" {
				b.Errorf("got %+v", out)
			}
			return false
		},
	}
	each := judge.Batch{Language: "python", Source: judge.SourceFile{Name: "script.py", Data: []byte(pythonAdder)}, Runs: slices.Repeat([]*judge.BatchRun{run}, count/j.Slots())}
	var slots sync.WaitGroup
	return float64(len(each.Runs)*j.Slots()) / timed(func() {
		for range j.Slots() {
			slots.Go(func() {
				if err := j.RunBatch(b.Context(), each); err != nil {
					b.Error(err)
				}
			})
		}
		slots.Wait()
	}).Seconds()
}
