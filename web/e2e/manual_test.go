package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gavel/web/servertest"
)

const manualFolder = "../../docs"

func TestTheGuideForAPIUsersWorks(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	got, want := s.RunManual(manualFolder+"/guides/api-users.md", "PASSWORD="+servertest.AdminPassword)
	equal(t, "the session", got, want)
}

func TestHelpIsACommandToo(t *testing.T) {
	s := servertest.Start(t, servertest.Options{SkipExamples: true})
	if printed, err := s.Command("help", "backup").Output(); !strings.HasPrefix(string(printed), "Usage: gavel backup") {
		t.Errorf("%s: %v", printed, err)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	var (
		code        = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
		link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
		heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
		punctuation = regexp.MustCompile(`[^\pL\d _-]`)
	)
	read := func(path string) string {
		text, err := os.ReadFile(path)
		check(t, err)
		return string(text)
	}
	reference, _ := filepath.Glob(manualFolder + "/*.md")
	guides, _ := filepath.Glob(manualFolder + "/guides/*.md")
	contents := read(manualFolder + "/README.md")
	for _, page := range slices.Concat(reference, guides, []string{manualFolder + "/../README.md"}) {
		if name := filepath.Base(page); name != "README.md" && !strings.Contains(contents, name+")") {
			t.Errorf("the contents lack %s", page)
		}
		for _, to := range link.FindAllStringSubmatch(code.ReplaceAllString(read(page), ""), -1) {
			target, anchor := page, to[2]
			if to[1] != "" {
				target = filepath.Join(filepath.Dir(page), to[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(target), -1), func(h []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}
