package pages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
)

// contestSettingsRoutes come before the other routes of contests, since "new" would pass for a contest's id.
func (p *Pages) contestSettingsRoutes() []route.Route {
	fresh, settings := shower(p.newContest), p.contestTab("settings", p.contestSettings)
	return []route.Route{
		at(get, "/contests/new", service.OpManage, fresh.page),
		at(post, "/contests/new", service.OpManage, fresh.form(p.createContest)),
		at(post, "/contests/import", service.OpRoster, p.enrolling(fresh, p.importContest)),
		at(get, inContest+"/settings", service.OpManage, settings.page),
		at(post, inContest+"/settings", service.OpManage, settings.form(p.updateContest)),
		at(post, inContest+"/feed", service.OpContestImport, settings.form(p.importFeed)),
		at(post, inContest+"/remove", service.OpManage, settings.form(p.removeContest)),
	}
}

// balloonColors are offered for the rows of problems, in turn.
var balloonColors = []string{
	"#e53935", "#1e88e5", "#fdd835", "#43a047", "#fb8c00", "#8e24aa", "#f48fb1", "#4dd0e1", "#6d4c41", "#c0ca33", "#212121", "#ffffff", "#9e9e9e",
}

type settingsForm struct {
	contests.ContestSettings
	Offers []languageOffer
	// Known are problems to suggest.
	Known []service.ProblemSummary
}

// LocksDown is for the template, to which any pointer is true.
func (f settingsForm) LocksDown() bool { return f.Lockdown == nil || *f.Lockdown }

type languageOffer struct {
	store.ContestLanguage
	Name             string
	Chosen, Compiled bool
}

func (o languageOffer) FlagText() string { return strings.Join(o.Flags, " ") }

// settingsFormOf shows what a refused form held, or else the settings.
func (p *Pages) settingsFormOf(r *route.Request, settings contests.ContestSettings) (settingsForm, error) {
	if r.FormValue("rules") != "" {
		settings, _ = p.readSettings(r) // the template puts back what cannot be read
	}
	form := settingsForm{ContestSettings: settings}
	form.Start = form.Start.Local()
	const spareRows = 4
	for rows := max(len(form.Problems)+spareRows, len(balloonColors)); len(form.Problems) < rows; {
		form.Problems = append(form.Problems, store.ContestProblem{})
	}
	for i := range form.Problems {
		rgb := &form.Problems[i].RGB
		if *rgb = cmp.Or(*rgb, balloonColors[i%len(balloonColors)]); len(*rgb) == len("#abc") { // a colour's field takes six digits only
			*rgb = fmt.Sprintf("#%[1]c%[1]c%[2]c%[2]c%[3]c%[3]c", (*rgb)[1], (*rgb)[2], (*rgb)[3])
		}
	}
	for _, l := range p.service.Languages() {
		offer := languageOffer{store.ContestLanguage{ID: l.ID}, l.Name, len(settings.Languages) == 0, l.Compiler != ""}
		if i := slices.IndexFunc(settings.Languages, func(o store.ContestLanguage) bool { return o.ID == l.ID }); i >= 0 {
			offer.ContestLanguage, offer.Chosen = settings.Languages[i], true
		}
		form.Offers = append(form.Offers, offer)
	}
	const suggested = 200
	list, err := p.service.Problems(r.Scope(), r.Caller, service.ProblemQuery{Limit: 1})
	if err == nil { // the newest
		list, err = p.service.Problems(r.Scope(), r.Caller, service.ProblemQuery{Offset: list.Total - suggested, Limit: suggested})
	}
	form.Known = list.Problems
	return form, err
}

// readSettings returns all that it could read, beside the first mistake.
func (p *Pages) readSettings(r *route.Request) (contests.ContestSettings, error) {
	var mistakes []error
	note := func(err error) { mistakes = append(mistakes, err) }
	whole := func(name string) int {
		n, err := formWhole(r, name)
		note(err)
		return n
	}
	checked := func(name string) bool { return r.FormValue(name) != "" }
	s := contests.ContestSettings{
		Name: r.FormValue("name"), Rules: contest.Kind(r.FormValue("rules")), PenaltyMinutes: new(whole("penalty")),
		ChargeCE: checked("chargece"), BestSubmission: checked("best"), Public: checked("public"), Lockdown: new(checked("lockdown")),
		NoUpsolving: checked("noupsolving"), PracticeFor: formID(r, "practice"),
		Medals: &contest.Medals{Gold: whole("gold"), Silver: whole("silver"), Bronze: whole("bronze")},
	}
	var startErr, lengthErr, freezeErr error
	s.Start, startErr = formStart(r)
	s.Length, lengthErr = formSpan(r, "length")
	s.Freeze, freezeErr = formSpan(r, "freeze")
	ids, labels, colors, shades := formValues(r, "problem"), formValues(r, "label"), formValues(r, "color"), formValues(r, "rgb")
	for i := range min(len(ids), len(labels), len(colors), len(shades)) {
		if problem := (store.ContestProblem{ID: strings.TrimSpace(ids[i]), Label: labels[i], Color: colors[i], RGB: shades[i]}); problem.ID+problem.Label != "" {
			s.Problems = append(s.Problems, problem)
		}
	}
	for _, id := range formValues(r, "language") {
		factor, err := formNumber(r, "factor-"+id)
		note(err)
		s.Languages = append(s.Languages, store.ContestLanguage{ID: id, Flags: strings.Fields(r.FormValue("flags-" + id)), TimeFactor: factor})
	}
	if len(s.Languages) == 0 {
		note(service.Errorf(service.Invalid, "Choose at least one language."))
	}
	return s, cmp.Or(startErr, lengthErr, freezeErr, cmp.Or(mistakes...))
}

func formStart(r *route.Request) (time.Time, error) {
	zone, err := time.LoadLocation(cmp.Or(formLine(r, "zone"), "Local"))
	if err != nil {
		return time.Time{}, service.Errorf(service.Invalid, "%.60q is not a time zone, such as Asia/Shanghai.", r.FormValue("zone"))
	}
	return formTime(r, "start", zone)
}

// checkStart refuses a start that was typed into the past, as with the wrong year or zone.
func checkStart(typed, old time.Time) error {
	const fillingIn = 5 * time.Minute
	if typed.IsZero() || typed.Sub(old).Abs() < time.Minute || time.Since(typed) < fillingIn {
		return nil
	}
	return service.Errorf(service.Invalid, "That start has passed, so the problems would open at once. Check the date and the time zone, or leave it empty to start by hand.")
}

func (p *Pages) newContest(r *route.Request, refusal error) error {
	settings := contests.ContestSettings{
		Rules: contest.ICPC, Length: contest.RelTime(5 * time.Hour), Freeze: contest.RelTime(time.Hour),
		PenaltyMinutes: new(int(contest.DefaultPenalty / time.Minute)), Medals: &contest.Medals{Gold: 4, Silver: 4, Bronze: 4},
	}
	if main := formID(r, "practice"); main != 0 {
		like, err := p.service.ContestSettings(r.Caller, main)
		if err != nil {
			return err
		}
		settings.PracticeFor, settings.Rules, settings.Languages, settings.Length, settings.Freeze = main, like.Rules, like.Languages, contest.RelTime(time.Hour), 0
		settings.Name = like.Name + " · " + localeOf(r).term("contest", "practice")
	}
	form, err := p.settingsFormOf(r, settings)
	if err != nil {
		return err
	}
	return p.show(r, "contest-new", form, refusal)
}

func (p *Pages) createContest(r *route.Request) (string, error) {
	settings, err := p.readSettings(r)
	if err = cmp.Or(err, checkStart(settings.Start, time.Time{})); err != nil {
		return "", err
	}
	created, err := p.service.CreateContest(r.Scope(), r.Caller, settings)
	return contestPath(created.ID) + "/control", err
}

func (p *Pages) contestSettings(r *route.Request, c contests.Contest) (any, error) {
	settings, err := p.service.ContestSettings(r.Caller, c.ID)
	if err != nil {
		return nil, err
	}
	return p.settingsFormOf(r, settings)
}

func (p *Pages) updateContest(r *route.Request) (string, error) {
	old, err := p.service.ContestSettings(r.Caller, contestID(r))
	settings, mistake := p.readSettings(r)
	if err = cmp.Or(err, mistake, checkStart(settings.Start, old.Start)); err != nil {
		return "", err
	}
	// A length that was left as shown must not undo an extension made since.
	if r.FormValue("length") == r.FormValue("shown-length") {
		settings.Length = old.Length
	}
	// The form shows whole seconds, and a contest that was ended by hand has a finer length.
	if span(settings.Length) == span(old.Length) && span(settings.Freeze) == span(old.Freeze) {
		settings.Length, settings.Freeze = old.Length, old.Freeze
	}
	_, err = p.service.UpdateContest(r.Scope(), r.Caller, contestID(r), settings)
	return tabPath(r, "control"), err
}

func (p *Pages) importFeed(r *route.Request) (string, error) {
	_, feed, err := r.Upload()
	if err == nil {
		_, err = p.service.ImportContestFeed(r.Scope(), r.Caller, contestID(r), feed)
	}
	return tabPath(r, "standings"), err
}

func (p *Pages) removeContest(r *route.Request) (string, error) {
	return "/contests", p.service.DeleteContest(r.Scope(), r.Caller, contestID(r))
}
