package admit

import (
	"fmt"
	"slices"
	"time"
)

// Class says how valuable work is. The server derives it; a client cannot claim one.
type Class uint8

// The classes. SignIn is the part of the critical class that is set aside for
// signing in, so that password hashing and contest work cannot crowd each other out.
const (
	Interactive Class = iota
	Control
	Critical
	SignIn
	Batch
	classCount
)

var classNames = [classCount]string{"interactive", "control", "critical", "sign-in", "batch"}

func (c Class) String() string { return classNames[c] }

// MarshalText gives the class's name, which is how it is stored.
func (c Class) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads a class's name.
func (c *Class) UnmarshalText(text []byte) error {
	i := slices.Index(classNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("unknown class %q", text)
	}
	*c = Class(i)
	return nil
}

// sheddable classes give way under overload.
func (c Class) sheddable() bool { return c == Interactive || c == Batch }

// Kind says what a request does, and so which rules and bounds apply to it.
type Kind uint8

// The kinds of request.
const (
	Read   Kind = iota
	View        // a read that Gate.View serves, and so degrades instead of being shed
	Write       // a change that starts no judging
	Submit      // adds to the durable judging backlog
	Run         // is judged while its caller waits
	failedSignIn
	kindCount
)

// Resource is something that a pool of permits guards.
type Resource uint8

// The resources. Every request takes a Requests permit; the rest are bulkheads.
const (
	Requests Resource = iota
	Hashing
	Writes
	Uploads // weighed in MiB
	Views
	Live
	Jobs
	resourceCount
)

var resourceNames = [resourceCount]string{"requests", "hashing", "writes", "uploads", "views", "live", "jobs"}

func (r Resource) String() string { return resourceNames[r] }

// Roles that admission knows by name.
const (
	// ServiceRole has no quota and no pending count.
	ServiceRole = "service"
	// AnonymousRole stands for an empty Subject.Role.
	AnonymousRole = "anonymous"
)

// Subject holds everything that a rule can key on. A rule passes over a subject
// that lacks one of its keys, except that the empty Tenant is the shared one.
type Subject struct {
	User    string
	Token   string // identifies a credential; never the secret itself
	Role    string
	Tenant  string
	Route   string // one of a fixed set of names, as it becomes a metric's label
	Problem string
	Address string

	era string // gives the User fresh buckets when it changes
}

// caller names whom to be fair to.
func (s *Subject) caller() string {
	if s.User != "" {
		return s.User
	}
	return s.Address
}

// Request is what the door knows before it reads a body. Its strings must stay
// valid until its Ticket is done; what is kept longer is copied.
type Request struct {
	Subject
	Class Class
	Kind  Kind
	// Needs names a bulkhead to take at the door, so that the request cannot be
	// turned away further in. Cost is the permit's weight, at least 1.
	Needs Resource
	Cost  int
	// Deadline is when the caller stops caring, if it has said so.
	Deadline time.Time
	// Lag is asked only of a request that has passed its quota. Without one, it is never shed for lagging.
	Lag Lag
	// Cheap means that serving it costs little more than refusing it.
	Cheap bool
	// Retry marks a second or later attempt at one logical request.
	Retry bool
	// Patient exempts it from max_wait, for a caller whose backlog has a bound of its own.
	Patient bool
	// Prepaid means that another node has taken its tokens from the shared buckets.
	Prepaid bool
}
