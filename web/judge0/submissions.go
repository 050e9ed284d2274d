package judge0

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/gofiber/fiber/v2"

	"gavel/web/judge0/runs"
	"gavel/web/judge0/wire"
	"gavel/web/route"
)

const (
	notText    = "some attributes for %s cannot be converted to UTF-8, use base64_encoded=true query parameter"
	maxPerPage = 1000
)

func isOn(r *route.Request, parameter string) bool { return r.Query(parameter) == "true" }

func formatOf(r *route.Request) (wire.Format, error) {
	fields, err := wire.ParseFields(r.Query("fields"))
	if err != nil {
		return wire.Format{}, badRequest("%s", err)
	}
	return wire.Format{Fields: fields, Base64: isOn(r, "base64_encoded")}, nil
}

// attributesOf takes a body that looks like JSON as that, whatever its Content-Type.
func attributesOf(r *route.Request) (wire.Attributes, error) {
	form := strings.HasPrefix(r.Get(fiber.HeaderContentType), fiber.MIMEApplicationForm)
	if form && !bytes.HasPrefix(bytes.TrimLeft(r.Body(), "\ufeff \t\r\n"), []byte("{")) {
		return wire.FromForm(r.Body())
	}
	return wire.FromJSON(r.Body())
}

func (d door) create(r *route.Request) error {
	format, err := formatOf(r)
	if err != nil {
		return err
	}
	given, err := attributesOf(r)
	if err != nil {
		return badRequest("%s", err)
	}
	request, faults := d.RunTerms().Read(given, format.Base64)
	if faults != nil {
		return r.Status(http.StatusUnprocessableEntity).JSON(faults)
	}
	tokens, err := d.QueueRuns(r.Scope(), r.Caller, []*wire.Request{request}, isOn(r, "wait"))
	if err != nil {
		return err
	}
	reply := fiber.Map{"token": tokens[0]}
	if r.Status(http.StatusCreated); isOn(r, "wait") {
		// The run is accepted, so whatever fails now, its token must reach the caller.
		if err = d.sendOne(r, format, tokens[0]); err == nil {
			return nil
		}
		reply["error"] = route.Explain(err).Detail
	}
	return r.JSON(reply)
}

func checkBatchSize(size int) error {
	if size > wire.MaxBatch {
		return badRequest("number of submissions in a batch should be less than or equal to %d", wire.MaxBatch)
	}
	if size == 0 {
		return badRequest("there should be at least one submission in a batch")
	}
	return nil
}

func (d door) createBatch(r *route.Request) error {
	items, err := wire.BatchFromJSON(r.Body())
	if err != nil {
		return badRequest("%s", err)
	}
	if err := checkBatchSize(len(items)); err != nil {
		return err
	}
	var requests []*wire.Request
	var places []int
	replies := make([]any, len(items))
	for i, given := range items {
		request, faults := d.RunTerms().Read(given, isOn(r, "base64_encoded"))
		if replies[i] = faults; faults == nil {
			requests, places = append(requests, request), append(places, i)
		}
	}
	if requests == nil {
		return r.Status(http.StatusUnprocessableEntity).JSON(replies)
	}
	tokens, err := d.QueueRuns(r.Scope(), r.Caller, requests, false)
	if err != nil {
		return err
	}
	for i, token := range tokens {
		replies[places[i]] = fiber.Map{"token": token}
	}
	return r.Status(http.StatusCreated).JSON(replies)
}

func (d door) show(r *route.Request) error {
	format, err := formatOf(r)
	if err != nil {
		return err
	}
	return d.sendOne(r, format, r.Params("token"))
}

func (d door) sendOne(r *route.Request, format wire.Format, token string) error {
	found, err := d.PollRuns(r.Scope(), r.Caller, []string{token}, format.EchoesRequest())
	if err != nil {
		return err
	}
	if found[0] == nil {
		return fiber.ErrNotFound
	}
	body, err := format.Append(nil, found[0])
	return sendJSON(r, body, err, "this submission")
}

// sendJSON sends what a wire.Format wrote of the named things.
func sendJSON(r *route.Request, body []byte, err error, things string) error {
	if errors.Is(err, wire.ErrNotText) {
		return badRequest(notText, things)
	} else if err != nil {
		return err
	}
	r.Set(fiber.HeaderContentType, fiber.MIMEApplicationJSONCharsetUTF8)
	return r.Send(body)
}

func (d door) showBatch(r *route.Request) error {
	tokens := strings.Split(strings.TrimRight(cmp.Or(r.Get("tokens"), r.Query("tokens")), ", "), ",")
	if tokens[0] == "" && len(tokens) == 1 {
		tokens = nil
	}
	if err := checkBatchSize(len(tokens)); err != nil {
		return err
	}
	for i := range tokens {
		tokens[i] = strings.TrimSpace(tokens[i])
	}
	return d.sendMany(r, tokens, nil)
}

type pagination struct {
	Current    int  `json:"current_page"`
	Next       *int `json:"next_page"`
	Previous   *int `json:"prev_page"`
	TotalPages int  `json:"total_pages"`
	TotalCount int  `json:"total_count"`
}

// sendMany gives null for a run that is not there, except on a page.
func (d door) sendMany(r *route.Request, tokens []string, page *pagination) error {
	format, err := formatOf(r)
	if err != nil {
		return err
	}
	read := d.PollRuns
	if page != nil {
		read = d.KeptRuns
	}
	found, err := read(r.Scope(), r.Caller, tokens, format.EchoesRequest())
	if err != nil {
		return err
	}
	end := []byte("]}")
	if page != nil {
		meta, _ := json.Marshal(page) // It holds only numbers.
		end = fmt.Appendf(nil, `],"meta":%s}`, meta)
		found = slices.DeleteFunc(found, func(s *wire.Submission) bool { return s == nil })
	}
	body := []byte(`{"submissions":[`)
	for i := 0; i < len(found) && err == nil; i++ {
		if i > 0 {
			body = append(body, ',')
		}
		body, err = format.Append(body, found[i])
	}
	return sendJSON(r, append(body, end...), err, "one or more submissions")
}

func (d door) list(r *route.Request) error {
	number := func(name, usual string) int {
		n, _ := strconv.ParseInt(r.Query(name, usual), 10, 32) // What is no number counts as 0.
		return int(n)
	}
	page, size := pagination{Current: number("page", "1")}, number("per_page", "20")
	if page.Current < 1 {
		return badRequest("invalid page: %d", page.Current)
	}
	if size < 0 || size > maxPerPage {
		return badRequest("invalid per_page: %d", size)
	}
	var tokens []string
	var err error
	skip := (page.Current - 1) * size
	page.TotalCount, err = d.EachRun(r.Caller, func(e *runs.Entry) bool {
		if skip--; skip < 0 && len(tokens) < size {
			tokens = append(tokens, e.Token)
		}
		return len(tokens) < size
	})
	if err != nil {
		return err
	}
	if page.TotalPages = 1; size > 0 {
		page.TotalPages = max(1, (page.TotalCount+size-1)/size)
	}
	if page.Current < page.TotalPages {
		page.Next = new(page.Current + 1)
	}
	if page.Current > 1 {
		page.Previous = new(page.Current - 1)
	}
	return d.sendMany(r, tokens, &page)
}

func (d door) delete(r *route.Request) error {
	format, err := formatOf(r)
	if err != nil {
		return err
	}
	run, err := d.DeleteRun(r.Scope(), r.Caller, r.Params("token"))
	if err != nil {
		return err
	}
	format.Base64 = true // There is no second chance to read it.
	body, err := format.Append(nil, run)
	return sendJSON(r, body, err, "this submission")
}
