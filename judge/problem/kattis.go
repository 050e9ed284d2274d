package problem

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// kattis reads a Kattis package. Real packages mix the stages of the format, so
// the keys and folders of every version are accepted in each; the stated version
// decides only where two versions give one thing different meanings.
type kattis struct {
	*reading
	config kattisConfig
	ini    map[string]string // domjudge-problem.ini

	legacy      bool
	scoring     bool
	interactive bool
	// customScore means that the validator scores every test it accepts.
	customScore bool
	// pointsPerGroup is DOMjudge's scoring: accept_score is for a whole group, and samples give nothing.
	pointsPerGroup bool
}

// kattisConfig is problem.yaml.
type kattisConfig struct {
	Version        string                        `yaml:"problem_format_version"`
	Type           words                         `yaml:"type"`
	Name           oneOrKeyed[string]            `yaml:"name"`
	Source         oneOrMany[named]              `yaml:"source"`
	Keywords       words                         `yaml:"keywords"`
	Languages      words                         `yaml:"languages"`
	Validation     kattisValidation              `yaml:"validation"`
	ValidatorFlags words                         `yaml:"validator_flags"`
	Constants      map[string]oneOrKeyed[string] `yaml:"constants"`
	Limits         kattisLimits                  `yaml:"limits"`
	Grading        kattisGrading                 `yaml:"grading"`
	Scoring        kattisGrading                 `yaml:"scoring"`
	Other          map[string]yaml.Node          `yaml:",inline"`
}

type kattisLimits struct {
	Time        *number `yaml:"time_limit"`
	Resolution  *number `yaml:"time_resolution"`
	Multiplier  *number `yaml:"time_multiplier"`
	Multipliers struct {
		Accepted *number `yaml:"ac_to_time_limit"`
	} `yaml:"time_multipliers"`
	Memory *number              `yaml:"memory"`
	Output *number              `yaml:"output"`
	Code   *number              `yaml:"code"`
	Passes *number              `yaml:"validation_passes"`
	Other  map[string]yaml.Node `yaml:",inline"`
}

// kattisGrading also holds keys that later moved to testdata.yaml.
type kattisGrading struct {
	Objective   string  `yaml:"objective"`
	OnReject    string  `yaml:"on_reject"`
	AcceptScore *number `yaml:"accept_score"`
	RejectScore *number `yaml:"reject_score"`
	Range       words   `yaml:"range"`
}

// kattisValidation is a list of words or, in early drafts, a map of switches.
type kattisValidation words

func (v *kattisValidation) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind != yaml.MappingNode {
		return n.Decode((*words)(v))
	}
	var switches map[string]bool
	err := n.Decode(&switches)
	for word, on := range switches {
		if on {
			*v = append(*v, word)
		}
	}
	return err
}

// The keys that mean nothing to judging.
var (
	kattisIdleKeys = strings.Fields("uuid version author credits source_url license rights_owner embargo_until " +
		"allow_file_writing libraries")
	kattisIdleLimits = strings.Fields("time_safety_margin compilation_time compilation_memory " +
		"validation_time validation_memory validation_output")
)

func readKattis(r *reading) {
	k := &kattis{reading: r, ini: map[string]string{}}
	k.readConfig()
	if e := r.root.Find(ExtensionFile); e != nil {
		k.readExtension(e)
		return
	}
	k.readKind()
	if r.err != nil {
		return
	}
	k.readStatements()
	k.readIncludes()
	k.readInputValidators()
	k.readData()
	k.readSolutions()
	k.readLimits()
	k.Attachments = k.optionalFiles(k.root.Find("attachments"), nil)
}

func (k *kattis) readConfig() {
	c := &k.config
	k.yaml(k.root.Find("problem.yaml"), c)
	for line := range strings.Lines(k.text(k.root.Find("domjudge-problem.ini"))) {
		if key, value, ok := strings.Cut(line, "="); ok {
			k.ini[strings.ToLower(strings.TrimSpace(key))] = iniValue(value)
		}
	}
	k.warnUnknown("problem.yaml", c.Other, kattisIdleKeys)
	k.warnUnknown("problem.yaml", c.Limits.Other, kattisIdleLimits)

	switch strings.TrimSuffix(c.Version, "-draft") {
	case "", "legacy", "legacy-icpc":
		k.legacy = true
	case "2023-07", "2025-09", "draft":
	default:
		k.fail("problem.yaml: problem_format_version %q is not supported; the newest known is 2025-09", c.Version)
	}
	k.Name = cmp.Or(k.ini["externalid"], k.Name)
	k.Tags = c.Keywords
	var sources []string
	for _, s := range c.Source {
		sources = append(sources, s.Name)
	}
	k.Source = strings.Join(sources, "; ")
	if !slices.Contains(c.Languages, "all") {
		k.allowLanguages(c.Languages)
	}
}

func iniValue(text string) string {
	text = strings.TrimSpace(text)
	if text != "" && (text[0] == '"' || text[0] == '\'') {
		if end := strings.LastIndexByte(text, text[0]); end > 0 {
			return text[1:end]
		}
	}
	text, _, _ = strings.Cut(text, ";")
	text, _, _ = strings.Cut(text, " # ")
	return strings.TrimSpace(text)
}

// readKind finds how outputs are judged, and by which program.
func (k *kattis) readKind() {
	c := &k.config
	custom := !k.legacy && !slices.Contains(c.Validation, "default") || k.root.Find("output_validator") != nil
	required := false
	for _, word := range slices.Concat([]string(c.Type), c.Validation) {
		switch word {
		case "pass-fail", "default":
		case "scoring":
			k.scoring = true
		case "submit-answer":
			k.OutputOnly = true
		case "custom":
			required = true
		case "score":
			required, k.customScore = true, true
		case "interactive":
			required, k.interactive = true, true
		case "multi-pass", "multipass":
			required, k.Passes = true, int(min(c.Limits.Passes.or(2), 1000))
		default:
			k.fail("problem.yaml: the problem type or validation %q is not supported", word)
		}
	}
	if custom || required {
		k.readOutputValidator(required)
	}
	for _, key := range []string{"special_run", "special_compare"} {
		if k.ini[key] != "" && k.Checker == nil && k.Interactor == nil {
			k.fail("domjudge-problem.ini: %s names %q, a program that is not in the package", key, k.ini[key])
		}
	}
	if len(k.root.Find("static_validator", "static_validators").Files()) > 0 {
		k.fail("static validators are not supported")
	}
	if k.scoring && cmp.Or(c.Grading.Objective, c.Scoring.Objective) == "min" {
		k.fail("problem.yaml: scores that are better when lower (objective: min) are not supported")
	}
}

func (k *kattis) readLimits() {
	l := k.config.Limits
	k.defaultOutput = 8 * mib
	k.Limits.Memory = k.sizeLimit("memory", l.Memory.or(2048)*mib)
	if l.Output != nil {
		k.Limits.Output = k.sizeLimit("output", l.Output.or(0)*mib)
	}
	if l.Code != nil {
		k.Limits.Source = k.sizeLimit("source", l.Code.or(0)*kib)
	}

	stated := cmp.Or(k.ini["timelimit"], strings.TrimSpace(k.text(k.root.Find(".timelimit"))))
	switch {
	case l.Time != nil:
		k.Limits.Time = k.timeLimit(l.Time.or(0))
	case stated != "":
		seconds, err := parseNumber(stated)
		k.check("the time limit", err)
		k.Limits.Time = k.timeLimit(seconds)
	case slices.ContainsFunc(k.Solutions, func(s Solution) bool { return s.SetsLimit }):
		multiplier := 2.0
		if k.legacy {
			multiplier = 5
		}
		k.TimeRule = &TimeRule{l.Multipliers.Accepted.or(l.Multiplier.or(multiplier)), k.timeLimit(l.Resolution.or(1))}
		if k.TimeRule.Multiplier <= 0 || k.TimeRule.Multiplier > 1000 {
			k.fail("problem.yaml: the time multiplier must be above 0 and at most 1000")
		}
	default:
		k.Limits.Time = time.Second
		if len(k.ini) > 0 {
			k.Limits.Time = 10 * time.Second // DOMjudge's default
		}
		if !k.OutputOnly {
			k.warn("there is no time limit, and no accepted solution to derive one from; it is %v", k.Limits.Time)
		}
	}
}

var (
	constantSequence = regexp.MustCompile(`\{\{(\w+)(?:\.(\w+))?\}\}`)
	constantCommand  = regexp.MustCompile(`\\constant\{(\w+)(?:\.(\w+))?\}`)
)

// expand replaces the problem's constants where pattern finds them.
func (k *kattis) expand(pattern *regexp.Regexp, text string) string {
	if len(k.config.Constants) == 0 {
		return text
	}
	room := maxTextSize
	return pattern.ReplaceAllStringFunc(text, func(use string) string {
		m := pattern.FindStringSubmatch(use)
		variants, variant := k.config.Constants[m[1]], cmp.Or(m[2], "value")
		value, ok := variants[variant]
		if !ok && variant == "value" {
			value, ok = variants[""]
		}
		if room -= len(value); room < 0 {
			k.fail("the constants expand to more than %d MiB", maxTextSize/mib)
		}
		if !ok || room < 0 {
			return use
		}
		return value
	})
}
