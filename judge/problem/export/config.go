package export

import (
	"strings"
	"time"

	"github.com/google/uuid"

	"gavel/judge/problem"
)

// config is problem.yaml.
type config struct {
	Version   string            `yaml:"problem_format_version"`
	Type      []string          `yaml:"type,flow"`
	Name      map[string]string `yaml:"name"`
	UUID      string            `yaml:"uuid"`
	Source    string            `yaml:"source,omitempty"`
	Keywords  []string          `yaml:"keywords,omitempty"`
	Languages []string          `yaml:"languages,omitempty,flow"`
	Limits    limits            `yaml:"limits"`
	// gavel lets every submission write to its work folder.
	FileWriting bool `yaml:"allow_file_writing"`
}

type limits struct {
	Time        float64            `yaml:"time_limit,omitempty"`
	Resolution  float64            `yaml:"time_resolution,omitempty"`
	Multipliers map[string]float64 `yaml:"time_multipliers,omitempty"`
	Memory      int64              `yaml:"memory,omitempty"`
	Output      int64              `yaml:"output,omitempty"`
	Code        int64              `yaml:"code,omitempty"`
	// ValidationOutput has room for the copy of the output that a checker is given.
	ValidationOutput int64 `yaml:"validation_output,omitempty"`
	Passes           int   `yaml:"validation_passes,omitempty"`
}

func (b *builder) addConfig() error {
	p := b.source
	b.missIf(p.InputFile+p.OutputFile != "", "named input and output files")
	b.missIf(len(p.TimeFactors)+len(p.MemoryFactors) > 0, "limits by language")
	c := config{
		Version: "2025-09", Type: b.kinds(), Name: b.titles, Source: p.Source, Keywords: p.Tags,
		UUID:   uuid.NewSHA1(uuid.Nil, []byte(p.Name+"\n"+p.Title+"\n"+p.Source)).String(),
		Limits: b.limits(), FileWriting: true,
	}
	for _, family := range p.Languages {
		c.Languages = append(c.Languages, languageCode(family))
	}
	text := b.yaml(c)
	if len(b.missed) > 0 {
		text = "# Only " + problem.ExtensionFile + " can say the following, so other judges will miss:\n# - " +
			strings.Join(b.missed, "\n# - ") + "\n" + text
	}
	if b.err == nil && b.extended {
		b.err = b.addExtension(text)
	}
	b.write("problem.yaml", text)
	return b.err
}

func (b *builder) kinds() []string {
	p, kinds := b.source, []string{"scoring"}
	if p.Scoring == problem.PassFail {
		kinds[0] = "pass-fail"
	}
	if p.Interactor != nil {
		kinds = append(kinds, "interactive")
	}
	if p.Passes > 1 {
		kinds = append(kinds, "multi-pass")
	}
	if p.OutputOnly {
		kinds = append(kinds, "submit-answer")
	}
	b.extendIf(p.Passes == 1)
	return kinds
}

// limits gives every test the widest limits that any has.
func (b *builder) limits() limits {
	p, widest := b.source, b.source.Limits
	for t := range p.Tests.All() {
		b.missIf(t.Limits != problem.Limits{}, "limits by test")
		widest.Memory, widest.Output = max(widest.Memory, t.Limits.Memory), max(widest.Output, t.Limits.Output)
		if widest.Time > 0 {
			widest.Time = max(widest.Time, t.Limits.Time)
		}
	}
	const kib, mib = 1 << 10, 1 << 20
	inUnits := func(size, unit int64) int64 {
		b.extendIf(size%unit != 0)
		return (size + unit - 1) / unit
	}
	l := limits{Memory: inUnits(widest.Memory, mib), Output: inUnits(widest.Output, mib), Code: inUnits(widest.Source, kib)}
	if b.adapted {
		l.ValidationOutput = l.Output + 8
	}
	if p.Passes > 1 {
		l.Passes = p.Passes
	}
	switch {
	case widest.Time > 0:
		// The limit is settled, so no margin to the solutions' times is demanded.
		l.Time, l.Multipliers = widest.Time.Seconds(), map[string]float64{"ac_to_time_limit": 1, "time_limit_to_tle": 1}
		if widest.Time%time.Second != 0 {
			l.Resolution = l.Time
		}
	case p.TimeRule != nil:
		b.extended = true // which knows the solutions that count
		l.Resolution, l.Multipliers = p.TimeRule.Resolution.Seconds(), map[string]float64{"ac_to_time_limit": p.TimeRule.Multiplier}
	}
	return l
}
