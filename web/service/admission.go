package service

import (
	"context"
	"time"

	"gavel/admit"
)

const (
	// largeBody is the size from which a body counts as an upload.
	largeBody = 1 << 20
	// streamCost is the memory, in MiB, that a streamed upload of any size may take.
	streamCost   = 32
	maxKeyLength = 255
)

// Arrival is what a request's headers tell admission.
type Arrival struct {
	Operation *Operation
	// Event is the assignment or contest that the path names, if it does.
	Event string
	// BodySize is the body's stated length, or the operation's limit if it states none.
	BodySize int64
	// Deadline is the caller's own, or zero.
	Deadline time.Time
	// Retry means that the caller says this is not its first attempt.
	Retry bool
	// Lag and Cheap say whom to shed when the server is short of CPU; see admit.Request.
	Lag   admit.Lag
	Cheap bool

	// Standing, on a joined node, is what home has said of the caller.
	Standing *Standing
	// Prepaid, on a home node, means that another has charged the request and admitted it in Class.
	Prepaid bool
	Class   admit.Class
}

// Standing is the terms on which a caller's request is admitted.
type Standing struct {
	Subject admit.Subject
	Class   admit.Class
	// Undecided has a joined node leave the quota to home.
	Undecided bool `json:"-"`
}

// Standing decides from memory whether the caller may ask admission at all, and as whom.
func (s *Service) Standing(c Caller, a Arrival) (Standing, error) {
	if a.Standing != nil {
		return *a.Standing, nil
	}
	op := a.Operation
	if op.class != admit.SignIn {
		if err := s.contests.CheckSeat(c.User, c.Address); err != nil {
			return Standing{}, err
		}
	}
	if op.staff {
		if err := c.MustBeTeacher(); err != nil {
			return Standing{}, err
		}
	}
	class, tenant := s.terms(c, op, a.Event, time.Now())
	if a.Prepaid && a.Class == admit.Critical {
		class = a.Class // though its deadline may have passed on the way
	}
	return Standing{Subject: c.subject(op, tenant), Class: class}, nil
}

// Pass is a request's right to run.
type Pass struct {
	*admit.Ticket
	caller *Caller
}

// Done gives back all that the request held. ok means that it was served.
func (p Pass) Done(ok bool) {
	p.caller.claim.Release()
	p.Ticket.Done(ok)
}

// Admit decides on a request from memory, before its body is read: a repeat is
// let through, and anything else asks its quota and then capacity. Use cases
// take the context that it returns.
func (s *Service) Admit(ctx context.Context, c *Caller, a Arrival) (context.Context, Pass, error) {
	op := a.Operation
	standing, err := s.Standing(*c, a)
	if err != nil {
		return nil, Pass{}, err
	}
	request := admit.Request{
		Subject: standing.Subject, Class: standing.Class, Kind: op.kind, Needs: op.needs, Cost: 1,
		Deadline: a.Deadline, Retry: a.Retry, Lag: a.Lag, Cheap: a.Cheap, Prepaid: a.Prepaid,
	}
	// Judge0's clients post all their work before they read any, and never try again.
	request.Patient = op == OpQueueRuns && request.Role == admit.ServiceRole
	if op.Streams {
		request.Cost = streamCost
	} else if a.BodySize >= largeBody {
		request.Needs, request.Cost = admit.Uploads, int(a.BodySize/largeBody)
	}
	repeat := standing.Undecided
	if op.kind == admit.Submit && op != OpQueueRuns && c.Key != "" && a.Standing == nil {
		if err := s.claimKey(ctx, c); err != nil {
			return nil, Pass{}, err
		}
		repeat = c.Repeats()
	}
	if repeat {
		// A repeat starts no judging, is never shed, and like a service has no quota.
		request.Kind, request.Role, request.Lag = admit.View, admit.ServiceRole, nil
	}
	ticket, refusal := s.gate.Enter(ctx, request)
	if refusal != nil {
		c.claim.Release()
		return nil, Pass{}, refusal
	}
	return admit.WithTicket(ctx, ticket), Pass{ticket, c}, nil
}

func (s *Service) claimKey(ctx context.Context, c *Caller) (err error) {
	if err := c.MustBeSignedIn(); err != nil {
		return err
	}
	if len(c.Key) > maxKeyLength {
		return Errorf(Malformed, "An idempotency key may have up to %d bytes.", maxKeyLength)
	}
	c.claim, err = s.store.ClaimKey(ctx, c.User.ID, c.Key, quick)
	return err
}

func (c Caller) subject(op *Operation, tenant string) admit.Subject {
	subject := admit.Subject{Token: c.Credential, Tenant: tenant, Route: op.Name, Address: c.Address}
	if c.User != nil {
		subject.User, subject.Role = c.User.Name, string(c.User.Role)
	}
	return subject
}
