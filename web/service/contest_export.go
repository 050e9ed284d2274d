package service

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gavel/judge/contest"
	"gavel/judge/language"
)

// ContestFeed returns a function that writes the contest so far as an event feed of the
// ICPC Contest API, frozen verdicts included: for the jury and feed accounts.
func (s *Service) ContestFeed(c Caller, id uint64) (func(io.Writer) error, error) {
	v, err := s.enter(c, id, ContestRole.SeesThrough)
	if err != nil {
		return nil, err
	}
	p, attempts, err := v.attempts()
	if err != nil {
		return nil, err
	}
	feed := contest.Feed{
		ID: strconv.FormatUint(id, 10), Name: p.Name, Rules: p.Rules, Clock: p.Clock, Teams: p.roster.Teams,
		Medals: p.Medals, Thawed: p.Thawed, Finalized: p.Finalized,
	}
	for _, a := range attempts {
		if a.Problem == "" {
			continue
		}
		a.Language = strings.ReplaceAll(cmp.Or(a.Language, "none"), "+", "p") // no id of a feed has a plus
		feed.Attempts = append(feed.Attempts, a)
		if !slices.ContainsFunc(feed.Languages, func(l contest.FeedLanguage) bool { return l.ID == a.Language }) {
			l, _ := s.judge.Language(a.Language) // a recorded one may be unknown
			l = cmp.Or(l, &language.Language{Name: a.Language})
			extensions := mapped(l.Extensions, func(dotted string) string { return dotted[1:] })
			feed.Languages = append(feed.Languages, contest.FeedLanguage{ID: a.Language, Name: l.Name, Extensions: extensions})
		}
	}
	for i, column := range p.Problems {
		entry := contest.FeedProblem{ID: column.Label, Label: column.Label, Name: column.Label, Ordinal: i, RGB: column.RGB, Color: column.Color}
		if record, known := s.store.Problem(column.ID); known && (v.role.Judges() || v.phase() != contest.Before) {
			content, err := s.store.Version(record.ID, record.Version)
			if err != nil {
				return nil, err
			}
			entry.Name, entry.TimeLimit, entry.Tests = record.Title, record.Limits.Time.Seconds(), len(slices.Collect(content.Tests.All()))
			if p.Rules.Kind != contest.ICPC {
				entry.MaxScore = content.MaxScore
			}
		}
		feed.Problems = append(feed.Problems, entry)
	}
	return func(w io.Writer) error { return feed.Write(w, v.now) }, nil
}

// ContestSources returns a function that writes the teams' sources as a zip, for the jury.
// A file's path is TEAM/LABEL/SUBMISSION-VERDICT/NAME.
func (s *Service) ContestSources(c Caller, id uint64) (func(io.Writer) error, error) {
	v, err := s.enter(c, id, ContestRole.Judges)
	if err == nil {
		err = v.mustBeUnconfined()
	}
	if err != nil {
		return nil, err
	}
	p, attempts, err := v.attempts()
	return func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, a := range attempts {
			if p.teams[a.Team] == nil || a.ID >= recordedIDs {
				continue
			}
			source, err := s.Source(Local(), a.ID)
			if err != nil {
				return err
			}
			for _, f := range source.Files {
				name := strings.NewReplacer(`\`, "_", "../", "_", ":", "_").Replace(f.Name)
				header := &zip.FileHeader{
					Name:   fmt.Sprintf("%s/%s/%d-%s/%s", a.Team, a.Problem, a.ID, cmp.Or(a.Verdict, unjudged), strings.TrimLeft(name, "/")),
					Method: zip.Deflate, Modified: p.Clock.Instant(a.Time),
				}
				file, err := archive.CreateHeader(header)
				if err == nil {
					_, err = file.Write(f.Data)
				}
				if err != nil {
					return err
				}
			}
		}
		return archive.Close()
	}, err
}
