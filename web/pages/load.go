package pages

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gavel/admit"
	"gavel/admit/monitor"
	"gavel/judge/queue/remote"
	"gavel/web/route"
	"gavel/web/service"
)

type loadPage struct {
	monitor.Snapshot
	Plots    []plot
	Nodes    []remote.Node
	Envelope service.SavedEnvelope
}

func (p *Pages) load(r *route.Request) error {
	snapshot, err := p.service.Admission(r.Caller)
	if err != nil {
		return err
	}
	cluster, err := p.service.Nodes(r.Caller)
	if err != nil {
		return err
	}
	envelope, err := p.service.Envelope(r.Caller)
	if err != nil {
		return err
	}
	return p.render(r, "load", loadPage{snapshot, plots(snapshot.History), cluster.Nodes, envelope})
}

func (p *Pages) switchAdmission(r *route.Request) error {
	change := service.AdmissionChange{
		Mode:     new(admit.Mode(r.FormValue("mode"))),
		Adaptive: new(r.FormValue("adaptive") != ""),
		Paused:   new(r.FormValue("paused") != ""),
	}
	if *change.Mode == admit.Partial {
		percent, err := strconv.Atoi(r.FormValue("percent"))
		if err != nil {
			return mistake(r, "percent")
		}
		change.Percent = &percent
	}
	if err := p.service.SwitchAdmission(r.Caller, change); err != nil {
		return err
	}
	return seeOther(r, "/admin/load")
}

// A plot is drawn with one unit a second across, and plotHeight units up.
const (
	plotSeconds = 300
	plotHeight  = 100
)

// mostPressure bounds the plot of pressure, in percent, or a spike would flatten the curve of admission.
const mostPressure = 200

type plot struct {
	Name   string
	Top    float64
	Curves []curve
}

type curve struct {
	Name   string
	Latest float64
	// Points is in SVG's notation.
	Points string
}

type series struct {
	name  string
	value func(monitor.Point) float64
}

func plots(history []monitor.Point) []plot {
	type point = monitor.Point
	return []plot{
		draw("requests", history,
			series{"completed", func(p point) float64 { return p.Completed }},
			series{"refused", func(p point) float64 { return p.Refused }},
			series{"degraded", func(p point) float64 { return p.Degraded }}),
		draw("latency", history, series{"p99", func(p point) float64 { return p.LatencyMS }}),
		drawUpTo(mostPressure, "pressure", history,
			series{"open", func(p point) float64 { return 100 * p.Open }},
			series{"worst", func(p point) float64 { return 100 * p.Pressure }}),
		draw("judging", history,
			series{"judged", func(p point) float64 { return p.Judged }},
			series{"slots", func(p point) float64 { return float64(p.SlotsBusy) }}),
		draw("backlog", history,
			series{"submissions", func(p point) float64 { return float64(p.Backlog) }},
			series{"inflight", func(p point) float64 { return float64(p.InFlight) }}),
		draw("waiting", history, series{"oldest", func(p point) float64 { return p.OldestSeconds }}),
	}
}

func draw(name string, history []monitor.Point, all ...series) plot {
	return drawUpTo(math.Inf(1), name, history, all...)
}

func drawUpTo(most float64, name string, history []monitor.Point, all ...series) plot {
	highest := 1.0
	for _, s := range all {
		for _, point := range history {
			highest = max(highest, min(most, s.value(point)))
		}
	}
	step := math.Pow(10, math.Floor(math.Log10(highest)))
	p := plot{Name: name, Top: math.Ceil(highest/step) * step}
	for _, s := range all {
		c := curve{Name: s.name}
		var points strings.Builder
		for i, point := range history {
			c.Latest = s.value(point)
			fmt.Fprintf(&points, "%d,%.1f ", plotSeconds-len(history)+1+i, plotHeight*(1-min(most, c.Latest)/p.Top))
		}
		c.Points = points.String()
		p.Curves = append(p.Curves, c)
	}
	return p
}
