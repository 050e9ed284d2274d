package contests

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/service"
)

// icpcObject has the properties that are read of every object in the ICPC files. They are
// texts, as YAML would take 5:00:00 or 007 for a number.
type icpcObject struct {
	ID          string `yaml:"id"`
	Name        string `yaml:"name"`
	FormalName  string `yaml:"formal_name"`
	DisplayName string `yaml:"display_name"`
	Hidden      bool   `yaml:"hidden"`

	Start          string          `yaml:"start_time"`
	Duration       string          `yaml:"duration"`
	Freeze         string          `yaml:"scoreboard_freeze_duration"`
	FreezeLength   string          `yaml:"scoreboard_freeze_length"`
	Penalty        string          `yaml:"penalty_time"`
	ScoreboardType string          `yaml:"scoreboard_type"`
	Problems       []icpcObject    `yaml:"problems"`
	Rules          string          `yaml:"rules"`
	Public         *bool           `yaml:"public"`
	Lockdown       *bool           `yaml:"lockdown"`
	Medals         *contest.Medals `yaml:"medals"`
	Languages      []icpcObject    `yaml:"languages"`
	Flags          string          `yaml:"flags"`
	TimeFactor     float64         `yaml:"time_factor"`

	ShortName string `yaml:"short_name"`
	Label     string `yaml:"label"`
	Letter    string `yaml:"letter"`
	Ordinal   int    `yaml:"ordinal"`
	TimeLimit string `yaml:"time_limit"`
	Color     string `yaml:"color"`
	RGB       string `yaml:"rgb"`

	GroupIDs     []string  `yaml:"group_ids"`
	Organization string    `yaml:"organization_id"`
	Location     yaml.Node `yaml:"location"`
	Room         string    `yaml:"room"`

	Username string `yaml:"username"`
	Password string `yaml:"password"`
	Type     string `yaml:"type"`
	Team     string `yaml:"team_id"`
	IP       string `yaml:"ip"`
}

// parseObjects reads JSON or YAML, in which the older files spell keys with hyphens.
func parseObjects(text string) (objects []icpcObject, single bool, err error) {
	var root yaml.Node
	var value any
	decoder := json.NewDecoder(strings.NewReader(text)) // YAML lacks some of JSON's escapes
	if decoder.UseNumber(); json.Valid([]byte(text)) && decoder.Decode(&value) == nil {
		root = *nodeOf(value)
	} else if err = yaml.Unmarshal([]byte(text), &root); len(root.Content) > 0 {
		root = *root.Content[0]
	}
	if err != nil {
		return nil, false, err
	}
	respell(&root)
	if root.Kind != yaml.MappingNode {
		err = root.Decode(&objects)
		return objects, false, err
	}
	objects = make([]icpcObject, 1)
	return objects, true, root.Decode(&objects[0])
}

// nodeOf converts decoded JSON.
func nodeOf(value any) *yaml.Node {
	switch value := value.(type) {
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for key, item := range value {
			node.Content = append(node.Content, nodeOf(key), nodeOf(item))
		}
		return node
	case []any:
		return &yaml.Node{Kind: yaml.SequenceNode, Content: service.Mapped(value, nodeOf)}
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
}

func respell(node *yaml.Node) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			child.Value = strings.ReplaceAll(child.Value, "-", "_")
		}
		respell(child)
	}
}

var goType = regexp.MustCompile(` into \S+`)

func (read *contestFiles) addObjects(file, kind, text string) error {
	objects, single, err := parseObjects(text)
	if err != nil {
		cause := strings.ReplaceAll(oneLine(err.Error()), "line 0: ", "") // JSON's nodes have no lines
		return service.Errorf(service.Invalid, "It is not the JSON or YAML expected: %.300s.", goType.ReplaceAllString(cause, " here"))
	}
	switch {
	case single && kind == "problem":
		objects = objects[0].Problems
	case single && (kind == "" || kind == "contest"):
		read.contest = &objects[0]
		return nil
	case single || kind == "contest":
		return service.Errorf(service.Invalid, "contest.yaml holds one object, and each of the other files a list.")
	case len(objects) == 0:
		return service.Errorf(service.Invalid, "It is empty.")
	case kind == "" && objects[0].Username != "":
		kind = "account"
	case kind == "" && (objects[0].GroupIDs != nil || objects[0].Organization != ""):
		kind = "team"
	case kind == "":
		return service.Errorf(service.Invalid, "Its name must say what it lists: problems, groups, organizations, teams or accounts, as in teams.json.")
	}
	for i, o := range objects {
		if err := read.addObject(fmt.Sprintf("%s, entry %d", file, i+1), kind, o); err != nil {
			return err
		}
	}
	return nil
}

func (read *contestFiles) addObject(where, kind string, o icpcObject) error {
	if o.ID == "" && kind != "account" && kind != "problem" {
		return service.Errorf(service.Invalid, "%s has no id.", where)
	}
	o.Name, o.FormalName, o.DisplayName = oneLine(o.Name), oneLine(o.FormalName), oneLine(o.DisplayName)
	switch kind {
	case "problem":
		read.problems = append(read.problems, o)
	case "group":
		read.groups = service.With(read.groups, o.ID, store.Group{Name: cmp.Or(o.Name, o.ID), Hidden: o.Hidden})
	case "organization":
		read.organizations = service.With(read.organizations, o.ID, cmp.Or(o.FormalName, o.Name, o.ID))
	case "team":
		row := teamRow{where: where, id: o.ID, groupIDs: o.GroupIDs, organizationID: o.Organization}
		row.Name, row.Hidden = new(cmp.Or(o.DisplayName, o.Name)), &o.Hidden
		var location struct{ Description string }
		_ = o.Location.Decode(&location) // it may as well be a text, or coordinates
		if seat := cmp.Or(location.Description, o.Location.Value, o.Room); seat != "" && o.Location.Tag != "!!null" {
			row.Seat = &seat
		}
		read.teams = append(read.teams, row)
	case "account":
		row := accountRow{where: where, login: cmp.Or(o.Username, o.ID), password: o.Password, displayName: o.Name, role: roleNamed(o.Type), team: o.Team}
		if o.IP != "" {
			row.address = &o.IP
		}
		if o.Type == "staff" {
			read.notes = append(read.notes, where+": the type staff has no role here, so "+row.login+" was passed over.")
		} else {
			read.accounts = append(read.accounts, row)
		}
	}
	return nil
}

var teamNumber = regexp.MustCompile(`0*(\d+)\D*$`)

// addTSV reads groups.tsv, teams.tsv or accounts.tsv, which know no quoting.
func (read *contestFiles) addTSV(file, kind, text string) error {
	lines := strings.Split(text, "\n")
	if head, _, _ := strings.Cut(strings.ToLower(lines[0]), "\t"); head != "file_version" {
		kind = strings.TrimSuffix(head, "s")
	}
	for i, line := range lines[1:] {
		cells := service.Mapped(strings.Split(strings.TrimRight(line, " \t"), "\t"), strings.TrimSpace)
		if strings.TrimSpace(line) == "" {
			continue
		}
		if kind == "" {
			kind = map[bool]string{true: "group", false: "team"}[len(cells) == 2]
		}
		where, least := fmt.Sprintf("%s, line %d", file, i+2), map[string]int{"group": 2, "team": 4, "account": 3}[kind]
		if len(cells) < least || least == 0 {
			return service.Errorf(service.Invalid, "Line %d has too few columns for a group, a team or an account.", i+2)
		}
		cells = append(cells, "", "")
		var o icpcObject
		switch kind {
		case "group":
			o = icpcObject{ID: cells[0], Name: cells[1]}
		case "team":
			o = icpcObject{ID: cells[0], Name: cells[3], Organization: cells[4]}
			if cells[2] != "" {
				o.GroupIDs = cells[2:3]
			}
			read.organizations = service.With(read.organizations, cells[4], cells[4])
		case "account":
			o = icpcObject{Type: cells[0], Name: cells[1], Username: cells[2], Password: cells[3]}
			if m := teamNumber.FindStringSubmatch(o.Username); m != nil && roleNamed(o.Type) == AsTeam {
				o.Team = m[1]
			}
		}
		if err := read.addObject(where, kind, o); err != nil {
			return err
		}
	}
	return nil
}

func (o *icpcObject) applyTo(settings *ContestSettings) (err error) {
	settings.Name = cmp.Or(o.FormalName, o.Name, settings.Name, o.ShortName, o.ID)
	settings.Rules = cmp.Or(contest.Kind(o.Rules), map[string]contest.Kind{"pass-fail": contest.ICPC, "score": contest.IOI}[o.ScoreboardType], settings.Rules)
	settings.Medals = cmp.Or(o.Medals, settings.Medals)
	service.Set(&settings.Public, o.Public)
	settings.Lockdown = cmp.Or(o.Lockdown, settings.Lockdown)
	if o.Languages != nil {
		settings.Languages = service.Mapped(o.Languages, func(l icpcObject) store.ContestLanguage {
			return store.ContestLanguage{ID: cmp.Or(l.ID, l.Name), Flags: strings.Fields(l.Flags), TimeFactor: l.TimeFactor}
		})
	}
	if o.Start != "" {
		if settings.Start, err = contest.ReadInstant(o.Start); err != nil {
			return err
		}
	}
	if o.Penalty != "" {
		penalty, err := contest.ReadPenalty(o.Penalty)
		if err != nil {
			return err
		}
		settings.PenaltyMinutes = new(int(penalty / time.Minute))
	}
	return cmp.Or(
		settings.Length.UnmarshalText([]byte(cmp.Or(o.Duration, settings.Length.String()))),
		settings.Freeze.UnmarshalText([]byte(cmp.Or(o.Freeze, o.FreezeLength, settings.Freeze.String()))),
	)
}
