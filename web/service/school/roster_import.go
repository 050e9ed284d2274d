package school

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gavel/admit"
	"gavel/store"
	"gavel/web/service"
)

const (
	// slipLifetime is how long a finished import's passwords can be printed. They are never on disk.
	slipLifetime = time.Hour
	// One teacher may have maxImports running, and maxKeptImports in all.
	maxImports     = 4
	maxKeptImports = 50
)

// RosterImport is an import and its progress. Its Users are there once it is done.
type RosterImport struct {
	ID      string            `json:"id,omitempty"`
	Course  uint64            `json:"course,omitempty"`
	Status  service.JobStatus `json:"status,omitempty"`
	Started time.Time         `json:"started,omitzero"`
	// Done of Total passwords are hashed.
	Done  int `json:"done"`
	Total int `json:"total"`
	Roster
}

// Slips has one slip for each new account.
func (r RosterImport) Slips() (slips []service.Slip) {
	for _, u := range r.Users {
		if u.Password != "" {
			slips = append(slips, service.Slip{Name: u.Name, DisplayName: u.DisplayName, Password: u.Password, Note: u.Group})
		}
	}
	return slips
}

// rosterTask is an import, which goes on if its caller leaves. One that a restart
// cuts short has stored nothing.
type rosterTask struct {
	RosterImport
	caller service.Caller
	hashed atomic.Int64
	// err and the passwords may be read once finished is closed.
	finished chan struct{}
	err      error
}

func (t *rosterTask) running() bool {
	select {
	case <-t.finished:
		return false
	default:
		return true
	}
}

func (t *rosterTask) view() (RosterImport, error) {
	view := t.RosterImport
	if view.Done = int(t.hashed.Load()); t.running() {
		view.Status, view.Roster = service.JobRunning, Roster{}
		return view, nil
	}
	view.Status = service.JobDone
	return view, t.err
}

// rosterTasks holds the imports of the last hour.
type rosterTasks struct {
	started chan *rosterTask

	mu      sync.Mutex
	byOwner map[uint64][]*rosterTask
}

func (ts *rosterTasks) of(c service.Caller) []*rosterTask {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return slices.Clone(ts.byOwner[c.User.ID])
}

// add returns the earlier task instead, if the same request came twice.
func (ts *rosterTasks) add(task *rosterTask) (*rosterTask, error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	own, running := ts.byOwner[task.caller.User.ID], 0
	for _, other := range own {
		if task.caller.Key != "" && other.caller.Key == task.caller.Key {
			return other, nil
		}
		if other.running() {
			running++
		}
	}
	if running >= maxImports {
		return nil, service.Errorf(service.Conflict, "%d of your imports are running. Let one end first.", maxImports)
	}
	if ts.byOwner == nil {
		ts.byOwner = map[uint64][]*rosterTask{}
	}
	ts.byOwner[task.caller.User.ID] = append(own[max(0, len(own)+1-maxKeptImports):], task)
	return task, nil
}

func (ts *rosterTasks) forget(owner uint64, id string) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.byOwner[owner] = slices.DeleteFunc(ts.byOwner[owner], func(t *rosterTask) bool { return t.ID == id })
}

// ImportRoster starts importing a table, for a teacher. All of it is stored or
// none, and no account's password is changed. A repeat of the caller's idempotency
// key returns the first import.
func (s *Service) ImportRoster(ctx context.Context, c service.Caller, data []byte, options RosterOptions) (RosterImport, error) {
	roster, err := s.PreviewRoster(c, data, options)
	if err != nil {
		return RosterImport{Roster: roster}, err
	}
	for i, u := range roster.Users {
		if u.Change == service.Created {
			roster.Users[i].Password = cmp.Or(u.chosen, service.RandomPassword())
		}
	}
	task := &rosterTask{caller: c, finished: make(chan struct{})}
	task.RosterImport = RosterImport{ID: rand.Text(), Course: options.Course, Started: time.Now(), Total: roster.Count(service.Created), Roster: roster}
	added, err := s.rosters.add(task)
	if err != nil {
		return RosterImport{}, err
	}
	if added == task {
		select {
		case s.rosters.started <- task:
		case <-ctx.Done():
			s.rosters.forget(c.User.ID, task.ID)
			return RosterImport{}, ctx.Err()
		}
	}
	return added.view()
}

// RosterImport returns one of the caller's own imports, after waiting up to wait for its end.
func (s *Service) RosterImport(ctx context.Context, c service.Caller, id string, wait time.Duration) (RosterImport, error) {
	if err := c.MustBeTeacher(); err != nil {
		return RosterImport{}, err
	}
	for _, task := range s.rosters.of(c) {
		if task.ID != id {
			continue
		}
		if wait == 0 {
			return task.view()
		}
		// The permit takes the place of the request's own, which the hashing needs.
		if release, err := s.gate.Hold(ctx, admit.Live, 1); err == nil {
			defer release()
		}
		select {
		case <-task.finished:
		case <-time.After(wait):
		case <-ctx.Done():
		}
		return task.view()
	}
	return RosterImport{}, service.Missing("import", id)
}

// RosterImports lists the caller's own imports of the last hour, newest first, without their users.
func (s *Service) RosterImports(c service.Caller) ([]RosterImport, error) {
	if err := c.MustBeTeacher(); err != nil {
		return nil, err
	}
	imports := []RosterImport{}
	for _, task := range slices.Backward(s.rosters.of(c)) {
		if view, err := task.view(); err == nil {
			view.Roster = Roster{}
			imports = append(imports, view)
		}
	}
	return imports, nil
}

func (s *Service) runRosters(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case task := <-s.rosters.started:
			tasks.Go(func() {
				task.err = s.saveRoster(ctx, task)
				close(task.finished)
				owner, id := task.caller.User.ID, task.ID
				time.AfterFunc(slipLifetime, func() { s.rosters.forget(owner, id) })
			})
		}
	}
}

func (s *Service) saveRoster(ctx context.Context, task *rosterTask) error {
	hashes, err := s.core.HashAll(ctx, service.Mapped(task.Slips(), func(s service.Slip) string { return s.Password }), func() { task.hashed.Add(1) })
	if err != nil {
		return err
	}
	users := make([]*store.User, len(task.Users))
	var changed []string
	for i, u := range task.Users {
		users[i] = &store.User{ID: u.id, Name: u.Name, DisplayName: u.DisplayName, Role: store.Student, Creator: task.caller.Owner(), Created: task.Started}
		if u.Change == service.Created {
			users[i].PasswordHash, hashes = hashes[0], hashes[1:]
		}
		if u.Change != service.Unchanged {
			changed = append(changed, u.Name)
		}
	}
	subject := "accounts"
	if course := s.store.Courses.Get(task.Course); course != nil {
		subject = course.Name
	}
	detail := fmt.Sprintf("%d created, %d renamed: %s", task.Total, task.Count(service.Updated), strings.Join(changed, " "))
	err = s.core.Change(ctx, task.caller, "roster.import", subject, detail, func(st *store.Store) error { return st.SaveUsers(users, task.Course) })
	if errors.Is(err, store.ErrExists) {
		return service.Errorf(service.Conflict, "Nothing was imported, because one of the logins was taken meanwhile. Import the roster again.")
	}
	if s.gate.ForgetViews(); task.Course != 0 {
		s.core.Announce(courseTopic(task.Course))
	}
	return err
}
