package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestEachPromiseOfSecurityNamesTestsThatExist(t *testing.T) {
	page, err := os.ReadFile("../../docs/security.md")
	check(t, err)
	declared, err := exec.Command("grep", "-rhoE", "--include=*_test.go", "--exclude-dir=node_modules", `^func Test\w+\(`, "../..").Output()
	check(t, err)
	tables := regexp.MustCompile(`(?m)^\| Promise \| Tests \|\n.*\n((?:\|.*\n)+)`).FindAllStringSubmatch(string(page), -1)
	equal(t, "tables of promises", len(tables), 2)
	for _, table := range tables {
		for promise := range strings.Lines(table[1]) {
			names := regexp.MustCompile(`\bTest\w+`).FindAllString(promise, -1)
			if len(names) == 0 {
				t.Errorf("no test shows %s", promise)
			}
			for _, name := range names {
				if !strings.Contains(string(declared), "func "+name+"(") {
					t.Errorf("there is no %s", name)
				}
			}
		}
	}
}
