package language

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Set is the languages of one machine: the table, with each row's tools looked up.
type Set struct {
	all      []*Language
	scripted *Language
}

var validID = regexp.MustCompile(`^[a-z][a-z0-9_+-]*$`)

// NewSet adds the configured rows to the built-in table. A row with a known id changes that row.
func NewSet(configured []Language) (*Set, error) {
	s := &Set{all: builtIn(), scripted: scripted()}
	for _, row := range configured {
		if err := s.add(row); err != nil {
			return nil, fmt.Errorf("language %q: %w", row.ID, err)
		}
	}
	for _, l := range s.all {
		l.findTools()
	}
	s.scripted.findTools()
	for _, row := range configured {
		if _, err := s.Get(row.ID); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Set) add(row Language) error {
	base := s.find(cmp.Or(row.Like, row.ID))
	if base == nil && row.Like != "" {
		return fmt.Errorf("it is like %q, which is not in the table", row.Like)
	}
	l := row.inherit(cmp.Or(base, &Language{Name: row.ID, Family: row.ID}))
	switch {
	case !validID.MatchString(l.ID):
		return fmt.Errorf("an id must match %s", validID)
	case len(l.Run) == 0 || len(l.Extensions) == 0:
		return fmt.Errorf("it needs run and extensions, or like")
	}
	if i := slices.Index(s.all, s.find(l.ID)); i >= 0 {
		s.all[i] = l
	} else {
		s.all = append(s.all, l)
	}
	return nil
}

func (s *Set) find(id string) *Language {
	for _, l := range s.all {
		if l.ID == id || slices.Contains(l.aliases, id) {
			return l
		}
	}
	return nil
}

// Installed lists the languages whose tools are on this machine.
func (s *Set) Installed() []*Language {
	return slices.DeleteFunc(slices.Clone(s.all), func(l *Language) bool { return l.tools.missing != "" })
}

// Unavailable is the error for a language that is unknown or not installed.
type Unavailable struct{ reason string }

func (u *Unavailable) Error() string { return u.reason }

func (s *Set) unavailable(format string, args ...any) error {
	var ids []string
	for _, l := range s.Installed() {
		ids = append(ids, l.ID)
	}
	return &Unavailable{fmt.Sprintf(format, args...) + "; this judge has " + cmp.Or(strings.Join(ids, ", "), "no language installed")}
}

// Get returns an installed language by its id or an alias.
func (s *Set) Get(id string) (*Language, error) {
	l := s.find(strings.ToLower(id))
	if l == nil {
		return nil, s.unavailable("unknown language %.40q", id)
	}
	if l.tools.missing != "" {
		return nil, s.unavailable("%s needs %s, which is not installed", l.Name, l.tools.missing)
	}
	return l, nil
}

// Family returns the installed languages of a family, or else the one with that id.
func (s *Set) Family(name string) ([]*Language, error) {
	if members := slices.DeleteFunc(s.Installed(), func(l *Language) bool { return l.Family != name }); len(members) > 0 {
		return members, nil
	}
	l, err := s.Get(name)
	if err != nil {
		return nil, err
	}
	return []*Language{l}, nil
}

// Guess returns the installed languages that the files' extensions point to.
func (s *Set) Guess(names ...string) ([]*Language, error) {
	for _, l := range s.all {
		if slices.ContainsFunc(names, l.Reads) {
			return s.Family(l.Family)
		}
	}
	return nil, s.unavailable("no language is known by the extension of %.80q", strings.Join(names, ", "))
}

// Scripted is the language of a jury program with its own build and run scripts.
func (s *Set) Scripted() *Language { return s.scripted }

// HostPaths are patterns of what the sandbox must show for the installed languages.
func (s *Set) HostPaths() (patterns []string) {
	for _, l := range s.Installed() {
		patterns = append(patterns, l.hostPaths()...)
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}
