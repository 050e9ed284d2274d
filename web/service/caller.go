package service

import (
	"net/netip"
	"time"

	"gavel/store"
)

// Caller is who makes a request, and on what terms.
type Caller struct {
	// User is nil when nobody is signed in.
	User *store.User
	// Credential is the id of the token or session that was shown, if one was.
	Credential string
	Address    string
	// Device is the cookie by which sign-in recognises a browser.
	Device string
	// Fresh means that the caller will not take a cached view.
	Fresh bool
	// Key is the request's idempotency key, if it has one.
	Key string
	// Arrived is when the request's last byte came, which may be before its wait for admission. Zero means now.
	Arrived time.Time

	claim *store.Claim // of Key, set by Admit
}

// Local is the caller behind a command run on this machine by the data folder's owner.
func Local() Caller { return Caller{User: &store.User{Name: "(local)", Role: store.Admin}} }

// IsAdmin reports whether the caller is an admin.
func (c Caller) IsAdmin() bool { return c.User != nil && c.User.Role == store.Admin }

// IsTeacher reports whether the caller is a teacher or an admin.
func (c Caller) IsTeacher() bool { return c.IsAdmin() || c.User != nil && c.User.Role == store.Teacher }

// MustBeSignedIn returns an error for an anonymous caller.
func (c Caller) MustBeSignedIn() error {
	if c.User == nil {
		return &Error{Unauthenticated, "Sign in, or send a token or HTTP Basic credentials."}
	}
	return nil
}

func (c Caller) mustBeAdmin() error {
	if err := c.MustBeSignedIn(); err != nil || c.IsAdmin() {
		return err
	}
	return &Error{Forbidden, "Only an admin may do this."}
}

// MustBeTeacher returns an error for all but teachers and admins.
func (c Caller) MustBeTeacher() error {
	if err := c.MustBeSignedIn(); err != nil || c.IsTeacher() {
		return err
	}
	return &Error{Forbidden, "Only a teacher or an admin may do this."}
}

// ActsFor reports whether the caller is that user or an admin.
func (c Caller) ActsFor(user uint64) bool { return c.IsAdmin() || c.User != nil && c.User.ID == user }

// tenant is the share that the caller's practice work counts under. Empty is the common one.
func (c Caller) tenant() string {
	if c.User != nil && c.User.OwnTenant {
		return "user:" + c.User.Name
	}
	return ""
}

// Address is the client's address, believing forwardedFor only from a configured proxy.
func (s *Service) Address(peer netip.Addr, forwardedFor string) string {
	return s.gate.Address(peer, forwardedFor)
}

// IdentifySecret signs the caller in by a token or a session, from memory.
func (s *Service) IdentifySecret(c *Caller, secret string) error {
	credential, ok := s.store.Credential(secret, time.Now())
	if !ok {
		return &Error{Unauthenticated, "The token is unknown, or has been revoked."}
	}
	user := s.store.User(credential.User)
	if err := s.homework.TakeSeat(user, credential.Device); err != nil {
		return err
	}
	c.User, c.Credential = user, credential.ID
	return nil
}
