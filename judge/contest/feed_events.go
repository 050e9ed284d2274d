package contest

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on a feed, after unpacking.
const (
	maxFeedSize    = 4 << 30
	maxEventSize   = 256 << 20 // one event may hold a whole collection
	maxFeedObjects = 2_000_000
)

// lenient takes all that encoding/json does, in half the time.
var lenient = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

// object has the properties that standings need, of every type of object.
type object struct {
	ID          word `json:"id"`
	Name        word `json:"name"`
	FormalName  word `json:"formal_name"`
	DisplayName word `json:"display_name"`
	Label       word `json:"label"`
	Ordinal     word `json:"ordinal"`
	RGB         word `json:"rgb"`
	Color       word `json:"color"`

	StartTime      word `json:"start_time"`
	Duration       word `json:"duration"`
	Freeze         word `json:"scoreboard_freeze_duration"`
	ScoreboardType word `json:"scoreboard_type"`
	PenaltyTime    word `json:"penalty_time"`
	Started        word `json:"started"`

	Hidden       word   `json:"hidden"`
	Visible      word   `json:"visible"`
	GroupIDs     []word `json:"group_ids"`
	GroupID      word   `json:"group_id"`
	Organization word   `json:"organization_id"`

	Team        word `json:"team_id"`
	Problem     word `json:"problem_id"`
	Language    word `json:"language_id"`
	Time        word `json:"time"`
	ContestTime word `json:"contest_time"`

	Submission word `json:"submission_id"`
	Type       word `json:"judgement_type_id"`
	Valid      word `json:"valid"`
	Current    word `json:"current"`
	Score      word `json:"score"`
	Solved     word `json:"solved"`
	Penalty    word `json:"penalty"`

	// born orders objects by their first event.
	born int
}

// objects are the latest state of a feed's objects, by type and id.
type objects struct {
	byType map[string]map[word]*object
	count  int
}

func readObjects(r io.Reader) (*objects, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		var err error
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, fmt.Errorf("the gzip data is damaged: %w", err)
		}
	}
	limited := &io.LimitedReader{R: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), N: maxFeedSize}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxEventSize)
	o := &objects{byType: map[string]map[word]*object{}}
	for _, kind := range []string{"contest", "state", "judgement-types", "problems", "groups", "organizations", "teams", "submissions", "judgements"} {
		o.byType[kind] = map[word]*object{}
	}
	for number := 1; lines.Scan(); number++ {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			if err := o.apply(line); err != nil && lines.Err() == nil && limited.N > 0 {
				return nil, fmt.Errorf("line %d is not an event of the Contest API: %w", number, err)
			}
		}
		if o.count > maxFeedObjects {
			return nil, fmt.Errorf("the feed has more than %d objects", maxFeedObjects)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("an event is larger than %d MiB", maxEventSize>>20)
	case err != nil:
		return nil, fmt.Errorf("the feed breaks off: %w", err)
	case limited.N == 0:
		return nil, fmt.Errorf("the feed is larger than %d GiB", maxFeedSize>>30)
	}
	return o, nil
}

// apply takes an event of any version. Up to 2020 an event has an "op" and an id
// of its own. Later ones carry the object's id, and null for a deletion.
func (o *objects) apply(line []byte) error {
	var event struct {
		Type string          `json:"type"`
		ID   word            `json:"id"`
		Op   string          `json:"op"`
		Data json.RawMessage `json:"data"`
	}
	if err := jsonv2.Unmarshal(line, &event, lenient); err != nil {
		return err
	}
	if event.Type == "" {
		return errors.New(`it has no "type"`)
	}
	if event.Type == "contests" {
		event.Type = "contest"
	}
	known := o.byType[event.Type]
	if known == nil {
		return nil
	}
	data := []*object{nil}
	into, collection := any(&data[0]), bytes.HasPrefix(event.Data, []byte("["))
	if collection {
		into = &data
	}
	if len(event.Data) > 0 {
		if err := jsonv2.Unmarshal(event.Data, into, lenient); err != nil {
			return err
		}
	}
	if collection && event.Op == "" {
		o.byType[event.Type] = map[word]*object{}
	}
	for _, item := range data {
		id := event.ID
		if item != nil {
			id = cmp.Or(item.ID, id)
			item.ID = id
		}
		if event.Type == "contest" || event.Type == "state" {
			id = ""
		}
		if item == nil || event.Op == "delete" {
			delete(o.byType[event.Type], id)
			continue
		}
		if before := known[id]; before != nil {
			item.born = before.born
		} else {
			o.count++
			item.born = o.count
		}
		o.byType[event.Type][id] = item
	}
	return nil
}

// all lists a type's objects in the order of their making: by id where all ids
// are numbers, since events may come in any order, and otherwise by first event.
func (o *objects) all(kind string) []*object {
	list := slices.Collect(maps.Values(o.byType[kind]))
	numbered := !slices.ContainsFunc(list, func(x *object) bool { return len(bytes.Trim([]byte(x.ID), "0123456789")) > 0 })
	slices.SortFunc(list, func(x, y *object) int {
		if numbered {
			return cmp.Or(len(x.ID)-len(y.ID), cmp.Compare(x.ID, y.ID))
		}
		return x.born - y.born
	})
	return list
}
