package contests

import (
	"context"
	"io"
	"sync"
	"time"

	"gavel/admit"
	"gavel/judge/contest/clics"
	"gavel/store"
	"gavel/web/service"
)

const (
	// keepAlive is the longest silence of a feed. It is also how soon a reader that has left, or lost its credential, is dropped.
	keepAlive = 10 * time.Second
	// feedPace gathers a burst of changes into one round for each reader.
	feedPace = 50 * time.Millisecond
	// maxFeeds is how many feeds of a contest one account, or one address without any, may have open.
	maxFeeds = 64
)

// ContestFeed returns a function that writes the contest so far as an event feed, for the jury and feed accounts.
// It has frozen verdicts, but no account, source or private message, so it can be published after the thaw.
func (s *Service) ContestFeed(c service.Caller, id uint64) (func(io.Writer) error, error) {
	v, err := s.enter(c, id, ContestRole.SeesThrough)
	if err != nil {
		return nil, err
	}
	objects, err := v.contestObjects()
	return func(w io.Writer) error {
		_, err := objects.Feed(clics.Reader{Rights: objects.Reader.Rights &^ clics.Judges}, "").WriteTo(w)
		return err
	}, err
}

// FollowContest returns a function that writes the caller's event feed, from its start or after the
// event with a token. That returns when the contest is complete, ctx ends or the caller loses a right.
func (s *Service) FollowContest(ctx context.Context, c service.Caller, id uint64, token string) (func(io.Writer) error, error) {
	v, err := s.enter(c, id, anyRole)
	if err != nil {
		return nil, err
	}
	objects, err := v.contestObjects()
	if err != nil {
		return nil, err
	}
	f := follower{Service: s, caller: c, contest: id, objects: objects, feed: objects.Feed(objects.Reader, token)}
	if f.feed == nil {
		return nil, service.Errorf(service.Malformed, "This since_token is unknown or has expired. Read the feed from its start.")
	}
	if !v.room.feeds.open(ctx, c) {
		return nil, service.Errorf(service.Unavailable, "You have %d feeds of this contest open, which is the limit.", maxFeeds)
	}
	if _, err := s.gate.Hold(ctx, admit.Live, 1); err != nil { // until the request is done
		return nil, err
	}
	return func(w io.Writer) error { return f.follow(ctx, w) }, nil
}

// openFeeds counts them by reader. A feed costs one request and then lasts, so no quota bounds them.
type openFeeds struct {
	mu    sync.Mutex
	count map[string]int
}

// open counts a feed until ctx ends, unless its reader has too many.
func (o *openFeeds) open(ctx context.Context, c service.Caller) bool {
	reader := "address " + c.Address
	if c.User != nil {
		reader = "user " + c.User.Name
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.count[reader] >= maxFeeds {
		return false
	}
	if o.count == nil {
		o.count = map[string]int{}
	}
	o.count[reader]++
	context.AfterFunc(ctx, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.count[reader]--; o.count[reader] == 0 {
			delete(o.count, reader)
		}
	})
	return true
}

type follower struct {
	*Service
	caller  service.Caller
	contest uint64
	objects ContestObjects
	feed    *clics.Feed
}

func (f *follower) follow(ctx context.Context, w io.Writer) error {
	// The beat takes no notice of changes, whose moments the reader may have no right to.
	beat := time.NewTicker(keepAlive)
	defer beat.Stop()
	for due := true; ctx.Err() == nil; {
		v, err := f.enter(f.caller, f.contest, anyRole)
		if err != nil || due && !f.stillSignedIn(v.caller) {
			return nil //nolint:nilerr // the feed ends, and the reader's next request is told why
		}
		changed := f.core.Topic(v.topic(feedTopic)).Changed
		if f.plan(f.contest) != v.plan { // it changed before anyone listened
			continue
		}
		if goOn, err := f.catchUp(v, w, due); !goOn || err != nil {
			return err
		}
		phase, cancel := v.untilNextPhase(ctx)
		select {
		case <-beat.C:
			due = true
		case <-changed:
			due = false
			time.Sleep(feedPace)
		case <-phase.Done():
			due = false
		}
		cancel()
	}
	return nil
}

// catchUp writes what is new or, if a sign of life is due, a bare line end.
func (f *follower) catchUp(v visit, w io.Writer, due bool) (goOn bool, _ error) {
	now, err := v.contestObjects()
	if err != nil || !now.Reader.Covers(f.objects.Reader) {
		return false, err
	}
	if now.Reader != f.objects.Reader {
		f.objects.Reader = now.Reader
		f.feed.Widen(now.Reader)
	}
	last := f.objects.Ended() || now.Log != f.objects.Log
	written, err := f.feed.WriteTo(w)
	if err == nil && written == 0 && due {
		_, err = w.Write([]byte("\n"))
	}
	return !last, err
}

// stillSignedIn reports whether what named the caller would do so again.
func (s *Service) stillSignedIn(c service.Caller) bool {
	if c.User == nil || c.User.ID == 0 {
		return true
	}
	user := s.store.User(c.User.ID)
	if user.Role != c.User.Role || (steward{s}).CheckSeat(user, c.Address) != nil {
		return false
	}
	if c.Credential == "" {
		return user.PasswordHash == c.User.PasswordHash
	}
	return len(s.store.Credentials(func(other store.Credential) bool { return other.ID == c.Credential })) > 0
}
