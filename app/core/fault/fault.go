// Package fault holds the errors that are meant for a person: a kind, and a message that is
// safe to show. Any other error is internal.
package fault

import (
	"errors"
	"fmt"
	"strings"
)

// Kind says what went wrong, apart from the words.
type Kind int

// The kinds of fault.
const (
	KindInternal Kind = iota
	KindInvalid
	KindUnauthenticated
	KindForbidden
	KindNotFound
	KindConflict
	KindTooMany
	KindUnavailable
)

// Problem is a complaint about one field. An empty Field means the input as a whole.
type Problem struct {
	Field string
	// InValues is true where Field is a module's variable, and false where it is part of the request itself.
	InValues bool
	// Part leads on from Field to one of its controls, as ".2.days" does. It may be "".
	Part    string
	Message string
}

// Error is a fault with a message for the person who caused it.
type Error struct {
	Kind     Kind
	Message  string
	Problems []Problem
}

func (e *Error) Error() string { return e.Message }

// Status is the HTTP status that stands for the fault, in pages and in the API alike.
func (e *Error) Status() int {
	return map[Kind]int{
		KindInternal: 500, KindInvalid: 422, KindUnauthenticated: 401, KindForbidden: 403, KindNotFound: 404, KindConflict: 409,
		KindTooMany: 429, KindUnavailable: 503,
	}[e.Kind]
}

func newError(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Unauthenticated means that nobody is signed in.
func Unauthenticated(format string, args ...any) error {
	return newError(KindUnauthenticated, format, args...)
}

// Forbidden means that the person may see the thing but not do this to it.
func Forbidden(format string, args ...any) error { return newError(KindForbidden, format, args...) }

// NotFound means that the thing does not exist, or is not the person's to know about.
func NotFound(format string, args ...any) error { return newError(KindNotFound, format, args...) }

// Conflict means that the action does not fit the thing's present state.
func Conflict(format string, args ...any) error { return newError(KindConflict, format, args...) }

// TooMany means that the caller has to slow down.
func TooMany(format string, args ...any) error { return newError(KindTooMany, format, args...) }

// Unavailable means that something Sutler depends on does not answer just now.
func Unavailable(format string, args ...any) error { return newError(KindUnavailable, format, args...) }

// Invalid reports bad input. It is nil when there are no problems.
func Invalid(problems ...Problem) error {
	if len(problems) == 0 {
		return nil
	}
	lines := make([]string, len(problems))
	for i, p := range problems {
		lines[i] = strings.TrimPrefix(p.Field+p.Part+": "+p.Message, ": ")
	}
	return &Error{Kind: KindInvalid, Message: strings.Join(lines, " "), Problems: problems}
}

// InvalidField reports one bad field.
func InvalidField(field, format string, args ...any) error {
	return Invalid(Problem{Field: field, Message: fmt.Sprintf(format, args...)})
}

// Taken reports a conflict that choosing a different name would resolve.
func Taken(format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	return &Error{Kind: KindConflict, Message: message, Problems: []Problem{{Field: "name", Message: message}}}
}

// From returns the fault in err's chain. Any other error becomes an internal fault that tells
// nothing of its cause.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{
		Kind:    KindInternal,
		Message: "Something went wrong on our side. Try again. If it happens again, tell an admin, who can find the cause in the server's log.",
	}
}

// Is reports whether err is a fault of that kind.
func Is(err error, kind Kind) bool { return err != nil && From(err).Kind == kind }
