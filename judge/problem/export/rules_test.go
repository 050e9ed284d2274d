package export

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"gavel/judge/check"
	"gavel/judge/problem"
)

func TestAdapterRulesDecideAsTheJudgeDoes(t *testing.T) {
	rules := []problem.Comparison{
		{Rule: problem.Tokens, IgnoreCase: true, AbsoluteTolerance: new(1e-6)},
		{Rule: problem.Tokens, StrictSpace: true, RelativeTolerance: new(0.0)},
	}
	for name := range strings.FieldsSeq("lines exact wcmp fcmp lcmp ncmp uncmp icmp hcmp yesno nyesno rcmp4 rcmp6 rcmp9 dcmp acmp rcmp rncmp") {
		rules = append(rules, problem.Comparison{Rule: problem.Rule(name)})
	}
	parts := [2][]string{
		{"\n", " ", "", "\r\n", " \n", "\n\n", "\t", "\v", "\ufeff"},
		{"1", "2", "yes", "YES", "1.0", "1.000001", "1.00001", "01", "1e999", "1_0", "nan"},
	}
	random := rand.New(rand.NewPCG(1, 1))
	part := func(i int) string { return parts[i%2][random.IntN(1+random.IntN(len(parts[i%2])))] }
	var cases [][]any
	for range 2000 {
		answer := make([]string, random.IntN(6))
		for i := range answer {
			answer[i] = part(i)
		}
		output := append(slices.Clone(answer), "")
		at := random.IntN(len(output))
		output[at] = part(at)
		found, expected := strings.Join(output, ""), strings.Join(answer, "")
		for _, c := range rules {
			if difference, err := check.Compare(c, strings.NewReader(found), strings.NewReader(expected)); err == nil {
				cases = append(cases, []any{c.Rule, tokenFlags(c), found, expected, difference == ""})
			}
		}
	}
	input, err := json.Marshal(cases)
	if err != nil {
		t.Fatal(err)
	}
	python := exec.CommandContext(t.Context(), "python3", "-B", "-c", `import json, sys, rules
for case in json.load(sys.stdin.buffer):
    rule, flags, output, answer, accepted = case
    assert bool(rules.accepts(rule, flags, output.encode(), answer.encode())) == accepted, case`)
	python.Stdin = bytes.NewReader(input)
	if messages, err := python.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, messages)
	}
}
