package drill

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"gavel/web/drill/scratch"
)

// tenant is a contest with its teams or, without a path, everyone who practises.
type tenant struct {
	name string
	// path starts the contest's routes, for pages and the API alike.
	path string
	// problems are labels in a contest, and otherwise ids.
	problems []string
	people   []*person
	// authors are those of the people who submit.
	authors []*person
}

type person struct {
	tenant *tenant
	token  string
	// latest is the submission that this person's polls ask about.
	latest atomic.Uint64
}

// openContest makes a public contest that is under way.
func openContest(ctx context.Context, server *scratch.Server, name string, problems []string) (*tenant, error) {
	type column struct {
		ID    string `json:"id"`
		Label string `json:"label"`
	}
	t := &tenant{name: name}
	var columns []column
	for i, id := range problems {
		t.problems = append(t.problems, fmt.Sprint("P", i+1))
		columns = append(columns, column{id, t.problems[i]})
	}
	var created struct{ ID uint64 }
	err := server.Call(ctx, http.MethodPost, "/contests", map[string]any{
		"name": name, "start": time.Now().Add(-time.Hour), "length": "5:00:00", "public": true, "lockdown": false, "problems": columns,
	}, &created)
	t.path = fmt.Sprint("/contests/", created.ID)
	return t, err
}

// enrol gives the tenant that many people, of whom so many are authors.
func (t *tenant) enrol(ctx context.Context, server *scratch.Server, people, authors int) error {
	t.people = make([]*person, people)
	t.authors = t.people[:authors]
	var roster sync.Mutex // which takes one change at a time
	return inParallel(ctx, people, func(ctx context.Context, i int) (err error) {
		name := fmt.Sprint(t.name, "-", i)
		t.people[i] = &person{tenant: t}
		if err := server.Call(ctx, http.MethodPost, "/users", map[string]string{"name": name}, nil); err != nil {
			return err
		}
		if t.people[i].token, err = server.Token(ctx, name); err != nil || t.path == "" {
			return err
		}
		roster.Lock()
		defer roster.Unlock()
		return server.Call(ctx, http.MethodPut, t.path+"/members/"+name, map[string]string{"role": "team"}, nil)
	})
}

func inParallel(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	const atOnce = 12 // within one admin's part of the control class
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := range n {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

// cast is who loads the server in a drill.
type cast struct {
	// The regulars send the mix. Of the others, one floods and one submits now and then.
	large, small, practice *tenant
	flooder, quiet         *tenant
}

// assemble makes the accounts. Their numbers are for two slots, and grow with the machine.
func assemble(ctx context.Context, server *scratch.Server, readers, slots int) (*cast, error) {
	c, scale := &cast{practice: &tenant{name: "practice", problems: problemIDs("practice")}}, (slots+1)/2
	for _, part := range []struct {
		tenant          **tenant
		name            string
		people, authors int
	}{
		{&c.large, "large", readers / 2, 6}, {&c.small, "small", readers / 4, 4}, {&c.practice, "", readers / 4, 6},
		{&c.flooder, "flooder", 24, 24}, {&c.quiet, "quiet", 1, 1},
	} {
		var err error
		if part.name != "" {
			if *part.tenant, err = openContest(ctx, server, part.name, problemIDs("contest")); err != nil {
				return nil, err
			}
		}
		if err := (*part.tenant).enrol(ctx, server, part.people*scale, part.authors*scale); err != nil {
			return nil, err
		}
	}
	return c, nil
}
