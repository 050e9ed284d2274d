package export

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// promise is an entry of submissions.yaml.
type promise struct {
	Language   string      `yaml:"language,omitempty"`
	Entrypoint string      `yaml:"entrypoint,omitempty"`
	Permitted  []string    `yaml:"permitted,omitempty,flow"`
	Required   []string    `yaml:"required,omitempty,flow"`
	Score      *[2]float64 `yaml:"score,omitempty,flow"`
	Message    string      `yaml:"message,omitempty"`
	// Parts holds the promises for the tests that a glob matches.
	Parts map[string]*promise `yaml:",inline"`
}

var (
	anyVerdict   = []string{"AC", "RTE", "TLE", "WA"}
	verdictCodes = map[verdict.Verdict]string{
		verdict.AC: "AC", verdict.Partial: "AC", verdict.WA: "WA", verdict.TLE: "TLE", verdict.RE: "RTE", verdict.MLE: "RTE",
	}
	// folderPermits is what the format's own folders permit by default.
	folderPermits = map[string][]string{
		"wrong_answer": {"AC", "WA"}, "time_limit_exceeded": {"AC", "TLE"}, "run_time_error": {"AC", "RTE"},
		"brute_force": {"AC", "RTE", "TLE"},
	}
	polygonFolders = map[string]string{"main": "accepted", "presentation_error": "wrong_answer", "memory_limit_exceeded": "run_time_error"}
)

func (b *builder) addSolutions() {
	promises := map[string]*promise{}
	b.kept.Solutions = nil
	for _, s := range b.source.Solutions {
		own := b.promise(s)
		folder := safeName(strings.ReplaceAll(s.Label, "-", "_"))
		folder = cmp.Or(polygonFolders[folder], folder)
		if slices.Equal(own.Permitted, []string{"AC"}) && own.Score == nil {
			folder = "accepted"
		}
		if permits := folderPermits[folder]; permits != nil && !slices.Equal(own.Permitted, permits) {
			promises[folder] = &promise{Permitted: anyVerdict}
		}

		at := "submissions/" + folder + "/" + safeName(path.Base(s.Name))
		if len(s.Files) == 1 && path.Base(s.Name) == s.Files[0].Name {
			s.Files = []problem.File{b.place(at, s.Files[0])}
			at = pathOf(s.Files[0])
		} else {
			at = b.claim(at)
			s.Program = b.placeProgram(at+"/", s.Program)
		}
		b.extendIf(at != s.Name)
		promises[strings.TrimPrefix(at, "submissions/")] = own
		b.kept.Solutions = append(b.kept.Solutions, s)
	}
	if len(promises) > 0 {
		b.write("submissions/submissions.yaml", b.yaml(promises))
	}
}

func (b *builder) promise(s problem.Solution) *promise {
	whole := &promise{Language: languageCode(s.Language), Entrypoint: s.Entry, Parts: map[string]*promise{}}
	for _, e := range s.Expectations {
		b.extendIf(e.Group != "" || slices.Contains(e.Overall, verdict.CE))
		part := whole
		if glob := b.testGlob(e.Tests); glob != "" {
			part = cmp.Or(whole.Parts[glob], &promise{})
			whole.Parts[glob] = part
		}
		part.narrow(codes(e.Permitted), codes(e.Required))
		part.Message = cmp.Or(e.Message, part.Message)
		if e.Group == "" && b.source.Scoring != problem.PassFail {
			whole.Score = cmp.Or(e.Score, whole.Score)
		}
		// The format promises nothing of the overall verdict, only of the tests.
		switch overall := codes(e.Overall); {
		case !slices.Contains(overall, "AC"):
			whole.narrow(nil, overall)
		case len(overall) == 1 && slices.Contains(e.Overall, verdict.AC) && (s.Label == "accepted" || b.source.Scoring == problem.PassFail):
			whole.narrow(overall, nil)
		}
	}
	return whole
}

func (p *promise) narrow(permitted, required []string) {
	if p.Permitted == nil {
		p.Permitted = permitted
	} else if permitted != nil {
		p.Permitted = slices.DeleteFunc(p.Permitted, func(code string) bool { return !slices.Contains(permitted, code) })
	}
	if p.Required == nil || required != nil && len(required) < len(p.Required) {
		p.Required = required
	}
}

func codes(verdicts []verdict.Verdict) (list []string) {
	for _, code := range anyVerdict {
		if slices.ContainsFunc(verdicts, func(v verdict.Verdict) bool { return verdictCodes[v] == code }) {
			list = append(list, code)
		}
	}
	return list
}

func (b *builder) testGlob(tests []string) string {
	var names []string
	for _, name := range tests {
		names = append(names, b.testNames[name])
	}
	if len(names) > 1 {
		return "{" + strings.Join(names, ",") + "}"
	}
	return strings.Join(names, "")
}
