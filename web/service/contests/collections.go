package contests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"gavel/admit"
	"gavel/judge/collect"
	"gavel/judge/problem"
	"gavel/judge/queue"
	"gavel/store"
	"gavel/web/service"
)

const (
	collectionsTopic     = "collections"
	maxCollectedProblems = 26
)

// NewCollection describes a zip of collected folders.
type NewCollection struct {
	Name string `json:"name"`
	// Problems are ids, separated by commas or spaces.
	Problems string `json:"problems"`
	collect.Options
}

// Collection is a round of collected folders, with the contestants judged so far.
type Collection struct {
	*store.Collection
	Contestants []collect.Contestant `json:"contestants"`
}

// Round is the collection as the exports take it.
func (c Collection) Round() *collect.Round {
	return &collect.Round{Problems: service.Mapped(c.Problems, func(p store.CollectedProblem) string { return p.Name }), Contestants: c.Contestants}
}

// Collect stores the sources of a zip, which are then judged as a batch job, for a teacher.
func (s *Service) Collect(ctx context.Context, c service.Caller, in NewCollection, archive io.Reader) (*store.Collection, error) {
	if err := c.MustBeTeacher(); err != nil {
		return nil, err
	}
	collection := &store.Collection{Name: fmt.Sprintf("%.100s", cmp.Or(in.Name, in.Problems)), Owner: c.User.ID, Created: time.Now(), Options: in.Options}
	ids := strings.Fields(strings.NewReplacer(",", " ", "，", " ", "、", " ").Replace(in.Problems))
	if len(ids) == 0 || len(ids) > maxCollectedProblems {
		return nil, service.Errorf(service.Invalid, "Name 1 to %d problems by their ids.", maxCollectedProblems)
	}
	for _, id := range ids {
		p, ok := s.store.Problem(id)
		if !ok || !s.core.Access(c).Practises(&p) {
			return nil, service.Errorf(service.Invalid, "There is no problem %.100q.", id)
		}
		collection.Problems = append(collection.Problems, store.CollectedProblem{ID: p.ID, Version: p.Version})
	}
	tasks, err := s.collectedTasks(collection)
	if err != nil {
		return nil, service.AsInvalid(err)
	}
	for i, task := range tasks {
		collection.Problems[i].Name = task.Name
	}
	round, err := s.readRound(archive, tasks, in.Layout)
	if err != nil {
		return nil, err
	}
	collection.Strays = round.Strays
	defer s.core.Announce(collectionsTopic)
	return collection, s.core.Change(ctx, c, "collection.add", collection.Name, in.Problems, func(st *store.Store) error {
		return st.AddCollection(collection, round.Contestants)
	})
}

func (s *Service) readRound(archive io.Reader, tasks []collect.Task, layout collect.Layout) (*collect.Round, error) {
	scratch, err := s.store.NewScratch()
	if err != nil {
		return nil, err
	}
	defer scratch.Remove()
	path := filepath.Join(scratch.Dir, "folders.zip")
	if err := service.SaveUpload(path, archive); err != nil {
		return nil, err
	}
	round, err := collect.Read(path, tasks, layout, s.judge.Languages())
	if err != nil {
		return nil, service.AsInvalid(err)
	}
	return round, nil
}

func (s *Service) collectedTasks(c *store.Collection) ([]collect.Task, error) {
	var problems []*problem.Problem
	for _, p := range c.Problems {
		content, err := s.store.Version(p.ID, p.Version)
		if err != nil {
			return nil, err
		}
		named := *content
		named.Name = p.ID
		problems = append(problems, &named)
	}
	return c.Options.Tasks(problems)
}

func keeps(c service.Caller, collection *store.Collection) bool {
	return collection != nil && (c.IsAdmin() || collection.Owner == c.User.ID)
}

// Collections lists the caller's collections, or for an admin all, newest first.
func (s *Service) Collections(c service.Caller) ([]*store.Collection, error) {
	if err := c.MustBeTeacher(); err != nil {
		return nil, err
	}
	kept := []*store.Collection{}
	for _, collection := range slices.Backward(s.store.Collections.All()) {
		if keeps(c, collection) {
			kept = append(kept, collection)
		}
	}
	return kept, nil
}

func (s *Service) keptCollection(c service.Caller, id uint64) (*store.Collection, error) {
	if err := c.MustBeTeacher(); err != nil {
		return nil, err
	}
	if collection := s.store.Collections.Get(id); keeps(c, collection) {
		return collection, nil
	}
	return nil, service.Missing("collection", id)
}

// Collection returns the ranked results so far, for who uploaded them or an admin.
func (s *Service) Collection(c service.Caller, id uint64) (found Collection, err error) {
	if found.Collection, err = s.keptCollection(c, id); err != nil {
		return found, err
	}
	found.Contestants, err = s.store.Collected(found.Collection)
	found.Round().Rank()
	return found, service.OrMissing(err, "collection", id)
}

// CollectionSheet returns the final results as a table.
func (s *Service) CollectionSheet(c service.Caller, id uint64) (name string, rows [][]any, err error) {
	found, err := s.Collection(c, id)
	if err != nil {
		return "", nil, err
	}
	if found.Done < found.Total {
		return "", nil, service.Errorf(service.Conflict, "Only %d of %d contestants have been judged so far.", found.Done, found.Total)
	}
	return found.Name, found.Round().Sheet(), nil
}

// RemoveCollection deletes a collection, and stops its judging.
func (s *Service) RemoveCollection(ctx context.Context, c service.Caller, id uint64) error {
	collection, err := s.keptCollection(c, id)
	if err != nil {
		return err
	}
	return s.core.Change(ctx, c, "collection.remove", collection.Name, "", func(st *store.Store) error { return st.RemoveCollection(id) })
}

// runCollections judges the oldest unfinished collection that can be judged, a contestant at a time.
func (s *Service) runCollections(ctx context.Context) {
	for ctx.Err() == nil {
		added := s.core.Topic(collectionsTopic).Changed
		var retry <-chan time.Time
		advance := func(c *store.Collection) bool {
			if c.Done >= c.Total {
				return false
			}
			err := s.judgeCollected(ctx, c)
			if err == nil || ctx.Err() != nil || s.store.Collections.Get(c.ID) == nil {
				return true
			}
			slog.Warn("collected folders cannot be judged for now", "collection", c.ID, "error", err)
			retry = time.After(service.JobRetry)
			return false
		}
		if !slices.ContainsFunc(s.store.Collections.All(), advance) {
			service.Idle(ctx, added, retry)
		}
	}
}

func (s *Service) judgeCollected(ctx context.Context, c *store.Collection) error {
	tasks, tasksErr := s.collectedTasks(c)
	contestant, err := s.store.NextCollected(c)
	if err = errors.Join(tasksErr, err); err != nil {
		return err
	}
	var group errgroup.Group
	for i, task := range tasks {
		if entry := &contestant.Entries[i]; entry.Unjudged != nil {
			name := fmt.Sprintf("%s by contestant %d (%.100s) of collection %d", task.Name, c.Done+1, contestant.Name, c.ID)
			group.Go(func() error { return s.judgeEntry(ctx, c, name, entry, task) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return s.store.FinishCollected(c, contestant)
}

func (s *Service) judgeEntry(ctx context.Context, c *store.Collection, name string, entry *collect.Entry, task collect.Task) error {
	var turns *admit.Job
	if deaths, _ := s.store.Deaths(name); deaths > 0 { // Guarded meets the same error
		turns = s.queue.Turns(ctx) // other suspects wait for it, so it must not pause as batch work does
	} else {
		turns = s.gate.Scheduler().BeginBatch(admit.Subject{User: cmp.Or(s.store.User(c.Owner), service.Local().User).Name})
	}
	defer turns.Close()
	err := s.core.Guarded(ctx, name, turns, func() error {
		return s.core.WithSoundFiles(task.Problem, func() error { return entry.Judge(ctx, s.judge, task, turns) })
	})
	if errors.Is(err, queue.ErrDeadly) {
		entry.GiveUp(err)
		return nil
	}
	return err
}
