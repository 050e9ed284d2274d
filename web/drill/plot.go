package drill

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// plot is some curves over time, drawn once for each server on the same scale.
type plot struct {
	title  string
	curves []curve
	// bound is drawn as a line, if it is not 0.
	bound float64
	// logarithmic is for values of which one server's would flatten the other's.
	logarithmic bool
}

type curve struct {
	name  string
	value func(record) float64
}

func rateOf(value func(*tick) int) func(record) float64 {
	return func(r record) float64 { return perSecond(r, value) }
}

func meanOf[N number](value func(*tick) N) func(record) float64 {
	return func(r record) float64 { return mean(r, value) }
}

func coresOf(value func(*tick) time.Duration) func(record) float64 {
	return func(r record) float64 { return cores(r, value) }
}

var plots = []plot{
	{title: "Requests a second", curves: []curve{{"attempts", rateOf(attempts)}, {"useful", rateOf((*tick).useful)}, {"refused", rateOf(refused)}, {"failed", rateOf(failed)}}},
	{title: "p99 of admitted requests, ms", bound: 250, logarithmic: true, curves: []curve{{"", func(r record) float64 { return r.p99().Seconds() * 1000 }}}},
	{title: "The queue", logarithmic: true, curves: []curve{{"unjudged", meanOf(unjudged)}, {"verdicts a second", rateOf(judged)}, {"oldest, s", meanOf(oldest)}}},
	{title: "Stage of admission, % (only observed if unprotected)", curves: []curve{{"", meanOf(func(t *tick) float64 { return 100 * t.Open })}}},
	{title: "Open", logarithmic: true, curves: []curve{{"goroutines", meanOf(goroutines)}, {"connections", meanOf(connections)}}},
	{title: "The server's memory, MB", bound: 300, curves: []curve{{"", meanOf(megabytes)}}},
	{title: "Cores busy", curves: []curve{{"machine", coresOf(machineCPU)}, {"server", coresOf(serverCPU)}, {"load generator", coresOf(generatorCPU)}}},
}

var colours = []string{"#2563b8", "#1a8a4a", "#d98200", "#c62f3e"}

// The layout, in pixels.
const (
	axisWidth, headHeight  = 52, 96
	panelHeight, rowHeight = 104, 146
	sheetWidth             = 1100
)

// panel is where one server's plots go.
type panel struct {
	title       string
	record      record
	left, width float64
}

// Plots is an SVG document of the run over time, protected beside unprotected.
func (r *Report) Plots() string {
	panels := []panel{{"Protected", r.protected, axisWidth, 640}, {"Unprotected", r.unprotected, 2*axisWidth + 650, 334}}
	var svg strings.Builder
	height := headHeight + rowHeight*len(plots)
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="system-ui, sans-serif" font-size="11" fill="#333" role="img">`+
		"\n<title>The drill over time</title><rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n", sheetWidth, height)
	for _, p := range panels {
		p.drawPhases(&svg)
	}
	for i, p := range plots {
		p.draw(&svg, panels, float64(headHeight+rowHeight*i+24))
	}
	svg.WriteString("</svg>\n")
	return svg.String()
}

func (p panel) x(at time.Duration) float64 {
	return p.left + p.width*float64(at)/float64(p.record.length())
}

// drawPhases names the phases at the top, and shades every other one in each row.
func (p panel) drawPhases(svg *strings.Builder) {
	fmt.Fprintf(svg, `<text x="%.0f" y="18" font-size="16" font-weight="600">%s</text>`, p.left, p.title)
	var at time.Duration
	for i, name := range p.record.phases() {
		from := p.x(at)
		at += p.record.in(name).length()
		fmt.Fprintf(svg, `<text transform="translate(%.0f %d) rotate(-90)">%s</text>`, (from+p.x(at))/2+4, headHeight, name)
		for row := range len(plots) * (i % 2) {
			fmt.Fprintf(svg, `<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="#eef1f5"/>`, from, headHeight+rowHeight*row+24, p.x(at)-from, panelHeight)
		}
	}
	step := time.Duration(roundUp(at.Seconds()/7) * float64(second))
	for mark := time.Duration(0); mark <= at; mark += step {
		fmt.Fprintf(svg, `<text x="%.0f" y="%d" text-anchor="middle">%g s</text>`, p.x(mark), headHeight+rowHeight*len(plots)-4, mark.Seconds())
	}
	svg.WriteString("\n")
}

// roundUp gives the next 1, 2 or 5 times a power of ten.
func roundUp(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= x {
			return factor * power
		}
	}
	return 10 * power
}

// points are whole seconds where the run is long, so that bursts of one a second make no comb.
func (p panel) points() []record {
	const longRun = 30 * second
	if p.record.length() < longRun {
		return slices.Collect(slices.Chunk(p.record, 2))
	}
	return slices.Collect(slices.Chunk(p.record, int(second/tickEvery)))
}

// scale returns the marks of the axis, and how high a value lies on it, from 0 to 1.
func (p plot) scale(panels []panel) (marks []float64, height func(float64) float64) {
	highest := max(p.bound, 1.001)
	for _, panel := range panels {
		for _, point := range panel.points() {
			for _, c := range p.curves {
				highest = max(highest, c.value(point))
			}
		}
	}
	if p.logarithmic {
		decades := math.Ceil(math.Log10(highest))
		for d := range int(decades) + 1 {
			marks = append(marks, math.Pow10(d))
		}
		return marks, func(v float64) float64 { return math.Log10(max(v, 1)) / decades }
	}
	step := roundUp(highest / 5)
	for mark := 0.0; mark < highest+step; mark += step {
		marks = append(marks, mark)
	}
	return marks, func(v float64) float64 { return v / marks[len(marks)-1] }
}

func (p plot) draw(svg *strings.Builder, panels []panel, top float64) {
	marks, height := p.scale(panels)
	y := func(v float64) float64 { return top + panelHeight*(1-height(v)) }
	fmt.Fprintf(svg, `<text x="%d" y="%.0f" font-size="12"><tspan font-weight="600">%s</tspan>`, axisWidth, top-8, p.title)
	for i, c := range p.curves {
		if c.name != "" {
			fmt.Fprintf(svg, `<tspan dx="14" fill="%s">● %s</tspan>`, colours[i], c.name)
		}
	}
	svg.WriteString("</text>\n")
	for _, panel := range panels {
		for _, mark := range marks {
			fmt.Fprintf(svg, `<path d="M%.0f %.1fh%.0f" stroke="#d5d9df"/><text x="%.0f" y="%.0f" text-anchor="end">%s</text>`,
				panel.left, y(mark), panel.width, panel.left-5, y(mark)+4, humanize.Commaf(mark))
		}
		if p.bound > 0 {
			fmt.Fprintf(svg, `<path d="M%.0f %.1fh%.0f" stroke="#c62f3e" stroke-dasharray="4 3"/>`, panel.left, y(p.bound), panel.width)
		}
		for i, c := range p.curves {
			fmt.Fprintf(svg, "\n"+`<polyline fill="none" stroke="%s" stroke-width="1.5" stroke-linejoin="round" points="`, colours[i])
			var at time.Duration
			for _, point := range panel.points() {
				fmt.Fprintf(svg, "%.0f,%.0f ", panel.x(at+point.length()/2), y(c.value(point)))
				at += point.length()
			}
			svg.WriteString(`"/>`)
		}
		svg.WriteString("\n")
	}
}
