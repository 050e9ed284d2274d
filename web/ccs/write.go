package ccs

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/gofiber/fiber/v2"

	"gavel/judge"
	"gavel/judge/contest/clics"
	"gavel/judge/problem/tree"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
)

// serversOwn are the properties that a team must leave to the server.
type serversOwn struct {
	ID          *string `json:"id"`
	Time        *string `json:"time"`
	ContestTime *string `json:"contest_time"`
}

var errServersOwn = service.Errorf(service.Malformed, "Leave out id, time and contest_time, which the server sets.")

// draft is a submission as it is sent.
type draft struct {
	team, problem string
	source        judge.Source
}

func decode(body []byte, into any) error {
	if body = bytes.TrimPrefix(body, []byte("\ufeff")); !utf8.Valid(body) {
		return service.Errorf(service.Malformed, "JSON must be in UTF-8.")
	}
	err := json.Unmarshal(body, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return service.Errorf(service.Malformed, "The property %q cannot take this %s.", mismatch.Field, mismatch.Value)
	} else if err != nil {
		return service.Errorf(service.Malformed, "The body is not the JSON object expected: %.200s.", err.Error())
	}
	return nil
}

// readJSON reads the specification's form, whose files are one zip.
func readJSON(body []byte) (d draft, err error) {
	var sent struct {
		serversOwn
		Team     string `json:"team_id"`
		Problem  string `json:"problem_id"`
		Language string `json:"language_id"`
		Entry    string `json:"entry_point"`
		// An array, as a slice would grow with whatever is sent.
		Files [2]*struct {
			Data []byte `json:"data"`
			Mime string `json:"mime"`
		} `json:"files"`
	}
	if err := decode(body, &sent); err != nil {
		return d, err
	}
	switch archive := sent.Files[0]; {
	case sent.serversOwn != serversOwn{}:
		return d, errServersOwn
	case archive == nil || sent.Files[1] != nil || archive.Mime != "" && archive.Mime != "application/zip":
		return d, service.Errorf(service.Malformed, `Send "files" as [{"data": ZIP}], with one zip in base64.`)
	}
	files, err := tree.Unpack(sent.Files[0].Data, route.MaxFiles, judge.MaxSourceSize)
	if err != nil {
		return d, service.Errorf(service.Invalid, "The files cannot be read: %.300s.", err.Error())
	}
	d = draft{sent.Team, sent.Problem, judge.Source{Language: sent.Language, Entry: sent.Entry}}
	for _, f := range files {
		if !strings.Contains("/"+f.Name, "/.") && !strings.HasPrefix(f.Name, "__MACOSX/") { // what archivers and editors add
			d.source.Files = append(d.source.Files, judge.SourceFile{Name: f.Name, Data: f.Data})
		}
	}
	return d, nil
}

// readForm reads DOMjudge's form, whose fields also go by the specification's names.
func readForm(body, boundary []byte) (d draft, err error) {
	fields := map[string]*string{"problem": &d.problem, "language": &d.source.Language, "team": &d.team, "entry_point": &d.source.Entry}
	tooMany := service.Errorf(service.TooLarge, "Send fewer than %d files.", route.MaxFiles)
	err = route.ReadForm(body, boundary, tooMany, func(field, fileName string, data []byte) bool {
		switch name := strings.TrimSuffix(field, "_id"); {
		case fields[name] != nil:
			*fields[name] = string(data)
		case name == "code" || strings.HasPrefix(name, "code["):
			d.source.Files = append(d.source.Files, judge.SourceFile{Name: fileName, Data: data})
		default:
			return false
		}
		return true
	})
	return d, err
}

func readDraft(body, boundary []byte) (d draft, err error) {
	if len(boundary) > 0 {
		d, err = readForm(body, boundary)
	} else {
		d, err = readJSON(body)
	}
	if err == nil && d.problem == "" {
		err = service.Errorf(service.Malformed, "Name the problem in problem_id.")
	}
	return d, err
}

func created(r *route.Request, contest uint64, kind clics.Kind, id string, object any) error {
	r.Location(fmt.Sprintf("%s/contests/%d/%s/%s", base, contest, kind, id))
	return r.Status(http.StatusCreated).JSON(object)
}

func (d door) submit(r *route.Request, id uint64) error {
	sent, err := readDraft(r.Request().Body(), r.Request().Header.MultipartFormBoundary())
	if err != nil {
		return err
	}
	stored, err := d.SubmitAsTeam(r.Scope(), r.Caller, id, sent.team, sent.problem, sent.source)
	if err != nil {
		return err
	}
	return created(r, id, clics.Submissions, stored.ID, stored)
}

func (d door) clarify(r *route.Request, id uint64) error {
	var sent struct {
		serversOwn
		From    string `json:"from_team_id"`
		To      string `json:"to_team_id"`
		ReplyTo string `json:"reply_to_id"`
		Problem string `json:"problem_id"`
		Text    string `json:"text"`
	}
	if err := decode(r.Request().Body(), &sent); err != nil {
		return err
	}
	// The specification has the jury state a time. The server's own serves instead.
	if view, _ := d.Contest(r.Caller, id); sent.ID != nil || !view.Role.Judges() && (sent.serversOwn != serversOwn{}) {
		return errServersOwn
	}
	message := contests.Message{From: sent.From, To: sent.To, ReplyTo: sent.ReplyTo, Problem: sent.Problem, Text: sent.Text}
	stored, err := d.SendMessage(r.Scope(), r.Caller, id, message)
	if err != nil {
		return err
	}
	return created(r, id, clics.Clarifications, stored.ID, stored)
}

func (d door) print(r *route.Request) error {
	text, err := base64.StdEncoding.DecodeString(r.FormValue("file_contents"))
	if err != nil {
		return service.Errorf(service.Malformed, "file_contents must be in base64.")
	}
	name := strings.ReplaceAll(r.FormValue("original_name"), `\`, "/")
	queued, err := d.PrintAsTeam(r.Scope(), r.Caller, name, text)
	if err != nil {
		return err
	}
	return r.JSON(fiber.Map{"success": true, "output": fmt.Sprintf("%s waits to be printed.", queued.Name)})
}
