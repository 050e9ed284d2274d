package statement

import (
	"html/template"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"gavel/judge/problem"
)

// maxSample is how much of a sample file is shown; the rest is a download.
const maxSample = 16 << 10

// The marks by which a text places samples, each in a paragraph of its own.
const (
	nextSample       = "{{nextsample}}"
	remainingSamples = "{{remainingsamples}}"
)

var sampleFence = regexp.MustCompile(`^language-(input|output)\d*$`)

// Sample is an example as it is shown. What it lacks is nil.
type Sample struct {
	Number                     int
	Input, Output, Interaction *Listing
}

// Listing is one side of a sample.
type Listing struct {
	Text string
	// Cut means that Text is only the start of File.
	Cut  bool
	File problem.File
}

// Turn is a line of an interaction: what the submission reads or what it writes.
type Turn struct {
	Read, Written string
	NewPass       bool
}

// Turns reads the listing as the log of an interaction.
func (l *Listing) Turns() (turns []Turn) {
	for line := range strings.Lines(l.Text) {
		line = strings.TrimSuffix(line, "\n")
		if written, ok := strings.CutPrefix(line, ">"); ok {
			turns = append(turns, Turn{Written: written})
		} else {
			turns = append(turns, Turn{Read: strings.TrimPrefix(line, "<"), NewPass: line == "---"})
		}
	}
	return turns
}

// layout cuts a statement into parts at the places of its samples.
type layout struct {
	parts   []Part
	text    strings.Builder // the HTML since the last sample
	waiting []problem.Sample
	shown   int
}

func layOut(root *html.Node, samples []problem.Sample, appendRest bool) ([]Part, error) {
	l := layout{waiting: samples}
	for _, n := range slices.Collect(root.ChildNodes()) {
		if side, content := fencedSample(n); side != "" {
			l.addFenced(side, content)
			appendRest = false
			continue
		}
		count := takeMarks(n, len(l.waiting))
		if n.DataAtom != atom.P || !isBlank(n) {
			if err := html.Render(&l.text, n); err != nil {
				return nil, err
			}
		}
		if err := l.place(count); err != nil {
			return nil, err
		}
	}
	if appendRest {
		if err := l.place(len(l.waiting)); err != nil {
			return nil, err
		}
	}
	l.endText()
	return l.parts, nil
}

// takeMarks removes the marks under n, and counts the samples that they ask for.
func takeMarks(n *html.Node, left int) (count int) {
	for _, d := range append(slices.Collect(n.Descendants()), n) {
		if d.Type == html.TextNode && d.Parent.DataAtom != atom.Code && strings.Contains(d.Data, "{{") {
			count += strings.Count(d.Data, nextSample) + left*strings.Count(d.Data, remainingSamples)
			d.Data = strings.ReplaceAll(strings.ReplaceAll(d.Data, nextSample, ""), remainingSamples, "")
		}
	}
	return min(count, left)
}

// fencedSample recognises a code block tagged input1 or output1.
func fencedSample(n *html.Node) (side, content string) {
	if n.DataAtom != atom.Pre || n.FirstChild == nil {
		return "", ""
	}
	tag := sampleFence.FindStringSubmatch(attribute(n.FirstChild, "class"))
	if tag == nil {
		return "", ""
	}
	if inner := n.FirstChild.FirstChild; inner != nil && inner.Type == html.TextNode {
		content = inner.Data
	}
	return tag[1], content
}

func (l *layout) addFenced(side, content string) {
	l.endText()
	listing := &Listing{Text: content}
	if side == "input" {
		l.add(Sample{Input: listing})
		return
	}
	if len(l.parts) > 0 {
		if last := l.parts[len(l.parts)-1].Samples; len(last) > 0 && last[len(last)-1].Output == nil {
			last[len(last)-1].Output = listing
			return
		}
	}
	l.add(Sample{Output: listing})
}

func (l *layout) place(count int) error {
	for _, files := range l.waiting[:count] {
		var sides [3]*Listing
		for i, f := range []problem.File{files.Input, files.Output, files.Interaction} {
			if f.IsZero() {
				continue
			}
			content, cut, err := readText(f, maxSample)
			if err != nil {
				return err
			}
			sides[i] = &Listing{Text: content, Cut: cut, File: f}
		}
		l.endText()
		l.add(Sample{Input: sides[0], Output: sides[1], Interaction: sides[2]})
	}
	l.waiting = l.waiting[count:]
	return nil
}

func (l *layout) add(s Sample) {
	if len(l.parts) == 0 {
		l.parts = append(l.parts, Part{})
	}
	l.shown++
	s.Number = l.shown
	last := &l.parts[len(l.parts)-1]
	last.Samples = append(last.Samples, s)
}

func (l *layout) endText() {
	if safe := strings.TrimSpace(policy().Sanitize(l.text.String())); safe != "" {
		l.parts = append(l.parts, Part{HTML: template.HTML(safe)}) //nolint:gosec // It has just been sanitised.
	}
	l.text.Reset()
}
