package ccs

import (
	"encoding/json"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"gavel/judge/contest/clics"
	"gavel/web/api"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
)

// view answers from a contest's objects.
type view func(*route.Request, contests.ContestObjects) error

func (d door) reading(answer view) func(*route.Request) error {
	return inContest(func(r *route.Request, id uint64) error {
		objects, err := d.ContestObjects(r.Caller, id)
		if err != nil {
			return err
		}
		return answer(r, objects)
	})
}

// send sends JSON from pieces that others share, with no copy for each slow reader.
func send(r *route.Request, pieces ...[]byte) error {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	r.Set(fiber.HeaderContentType, fiber.MIMEApplicationJSON)
	return r.SendStream(struct{ io.Reader }{new(net.Buffers(pieces))}, size) // its WriteTo would send them one by one
}

func sendFound(r *route.Request, kind clics.Kind, object []byte) error {
	if object == nil {
		return route.NotFound(strings.TrimSuffix(string(kind), "s"), r.Params("id"))
	}
	return send(r, object)
}

// contests spares DOMjudge's client, which will not choose among several, those that a team cannot submit to.
func (d door) contests(r *route.Request) error {
	return r.JSON(d.ContestInfos(r.Caller, strings.HasPrefix(r.Get(fiber.HeaderUserAgent), "domjudge-submit-client")))
}

func single(kind clics.Kind) view {
	return func(r *route.Request, o contests.ContestObjects) error {
		return sendFound(r, kind, o.Object(o.Reader, kind, r.Params("id")))
	}
}

func collection(kind clics.Kind) view {
	properties := kind.Properties()
	return func(r *route.Request, o contests.ContestObjects) error {
		return send(r, o.List(o.Reader, kind, filter(r, properties))...)
	}
}

func filter(r *route.Request, properties []string) clics.Filter {
	f := clics.Filter{}
	for _, name := range properties {
		if strings.HasSuffix(name, "_id") && r.Context().QueryArgs().Has(name) {
			f[name] = r.Query(name)
		}
	}
	return f
}

func runs(r *route.Request, o contests.ContestObjects) error {
	if !o.Reader.Has(clics.SeesThrough) {
		return errNoRuns
	}
	f := filter(r, clics.Runs.Properties())
	r.Set(fiber.HeaderContentType, fiber.MIMEApplicationJSON)
	r.Writer = func(w io.Writer) error { return o.WriteRuns(w, o.Reader, f) }
	return nil
}

var errNoRuns = service.Errorf(service.NotFound, "Only the jury and feed accounts have the endpoint of runs.")

func run(r *route.Request, o contests.ContestObjects) error {
	object, err := o.Run(o.Reader, r.Params("id"))
	if err != nil {
		return err
	}
	return sendFound(r, clics.Runs, object)
}

func account(r *route.Request, o contests.ContestObjects) error {
	if o.Account == nil {
		return service.Errorf(service.NotFound, "Nobody is signed in.")
	}
	return r.JSON(o.Account)
}

type endpoint struct {
	Type       clics.Kind `json:"type"`
	Properties []string   `json:"properties"`
}

func access(r *route.Request, o contests.ContestObjects) error {
	capabilities := []string{}
	if o.Role == contests.AsTeam {
		capabilities = []string{"team_submit", "team_clar"}
	} else if o.Role.Judges() {
		capabilities = []string{"admin_clar"}
	}
	kinds := slices.Concat([]clics.Kind{clics.TheContest, clics.TheState}, clics.Collections)
	if o.Reader.Has(clics.SeesThrough) {
		kinds = append(kinds, clics.Runs)
	}
	endpoints := []endpoint{{"scoreboard", clics.ScoreboardProperties}, {"event-feed", []string{"type", "id", "data", "token"}}}
	for _, kind := range kinds {
		properties := kind.Properties()
		if !o.Reader.Has(clics.SeesThrough) {
			properties = slices.DeleteFunc(properties, func(name string) bool { return name == "max_run_time" })
		}
		endpoints = append(endpoints, endpoint{kind, properties})
	}
	return r.JSON(fiber.Map{"capabilities": capabilities, "endpoints": endpoints})
}

func (d door) scoreboard(r *route.Request, id uint64) error {
	var group struct{ Name string }
	if wanted := r.Query("group_id"); wanted != "" {
		o, err := d.ContestObjects(r.Caller, id)
		if err != nil {
			return err
		}
		if json.Unmarshal(o.Object(o.Reader, clics.Groups, wanted), &group) != nil {
			return route.NotFound("group", wanted)
		}
	}
	pieces, err := d.ContestScoreboard(r.Caller, id, group.Name)
	if err != nil {
		return err
	}
	return send(r, pieces...)
}

func (d door) eventFeed(r *route.Request, id uint64) (err error) {
	r.Writer, err = d.FollowContest(r.Scope(), r.Caller, id, r.Query("since_token"))
	r.Set(fiber.HeaderContentType, "application/x-ndjson")
	return err
}

func (d door) files(r *route.Request, id uint64) error {
	submission, err := route.Number("submission", r.Params("id"))
	if err != nil {
		return err
	}
	source, err := d.ContestSource(r.Caller, id, submission)
	if err != nil {
		return err
	}
	r.Download("files.zip")
	r.Type("zip")
	return api.WriteZip(r, source.Files)
}
