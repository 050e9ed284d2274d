package clics

import (
	"bufio"
	"io"
	"strings"
)

// runsOf has none for a judgement that is unknown, or for a reader who may see none.
func (l *Log) runsOf(reader Reader, judgement string) ([]Run, error) {
	if !reader.Has(SeesThrough) || l.Object(reader, Judgements, judgement) == nil {
		return nil, nil
	}
	return l.runs(judgement)
}

// Run returns one run as a reader sees it, or nil.
func (l *Log) Run(reader Reader, id string) ([]byte, error) {
	judgement, _, _ := strings.Cut(id, "-")
	runs, err := l.runsOf(reader, judgement)
	for _, run := range runs {
		if run.ID == id {
			return encode(run), nil
		}
	}
	return nil, err
}

// WriteRuns writes a JSON array of the runs that a reader sees.
func (l *Log) WriteRuns(w io.Writer, reader Reader, filter Filter) error {
	out, separator, matches := bufio.NewWriter(w), "", filter.matcher()
	var data text
	_ = out.WriteByte('[') // out keeps its first error
	for _, r := range l.visible(reader, Judgements) {
		if only, filtered := filter["judgement_id"]; filtered && only != r.of.id {
			continue
		}
		runs, err := l.runsOf(reader, r.of.id)
		if err != nil {
			return err
		}
		for _, run := range runs {
			if data = run.appendTo(data[:0].raw(separator)); matches(data, nil) {
				if _, err := out.Write(data); err != nil {
					return err
				}
				separator = ","
			}
		}
	}
	_ = out.WriteByte(']')
	return out.Flush()
}
