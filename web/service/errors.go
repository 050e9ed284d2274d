package service

import (
	"errors"
	"fmt"
	"syscall"

	"gavel/store"
)

// Reason names a kind of mistake. It is the "reason" of an error document.
type Reason string

// The reasons. A refusal by quota or capacity is an *admit.Refusal instead.
const (
	Malformed       Reason = "malformed"
	Unauthenticated Reason = "unauthenticated"
	Forbidden       Reason = "forbidden"
	NotFound        Reason = "not_found"
	Conflict        Reason = "conflict"
	TooLarge        Reason = "too_large"
	Invalid         Reason = "invalid"
	KeyReused       Reason = "key_reused"
	Unavailable     Reason = "unavailable"
)

// Error is a failure whose message is meant for the caller.
type Error struct {
	Reason  Reason
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error, for the doors' own checks of a request's form.
func Errorf(reason Reason, format string, args ...any) error {
	return &Error{reason, fmt.Sprintf(format, args...)}
}

// Missing is the error for a thing that does not exist, or that the caller may not know of.
func Missing(what string, id any) error {
	return Errorf(NotFound, "There is no %s \"%.100s\".", what, fmt.Sprint(id))
}

// AsInvalid passes a cause on to the caller, as a mistake in the request.
func AsInvalid(cause error) error { return &Error{Invalid, cause.Error()} }

// IsDiskError reports whether err comes from a disk that takes no more.
func IsDiskError(err error) bool {
	return errors.Is(err, store.ErrWrite) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// OrMissing words the store's ErrNotFound for users.
func OrMissing(err error, what string, id any) error {
	if errors.Is(err, store.ErrNotFound) {
		return Missing(what, id)
	}
	return err
}
