package step

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// HoldError is a step's way to say that trying again will not help until a person acts. The worker then puts the request on hold.
// After any other error it tries the step again.
type HoldError struct{ request.Hold }

func (e *HoldError) Error() string { return e.Message }

// Hold returns a *HoldError. The request's readers see the message.
func Hold(cause request.HoldCause, message string) error {
	return &HoldError{request.Hold{Cause: cause, Message: message}}
}

// NotAllowed returns the hold for a request that is refused on purpose. Nobody is called on to fix that.
func NotAllowed(message string) error {
	return &HoldError{request.Hold{Cause: request.HoldSetup, Failure: request.NotAllowed, Message: message}}
}

// RepoFault returns the hold for something in the platform repo that cannot be used.
func RepoFault(cause error) error {
	problem := strings.TrimSuffix(tfvars.RequesterMessage(cause), ".")
	return Hold(request.HoldSetup, "There is a problem in the platform team's repository: "+problem+".")
}

// Conflict is the hold of a request whose slot no longer holds what the request started from.
func Conflict(at request.Slot) *HoldError {
	message := at.String() + " was changed in the repository after this request was made."
	return &HoldError{request.Hold{Cause: request.HoldConflict, Message: message}}
}

// countedError is a failure that is counted apart from those with other causes.
type countedError struct {
	cause request.BackoffCause
	err   error
}

func (e *countedError) Error() string { return e.err.Error() }
func (e *countedError) Unwrap() error { return e.err }

// RetryOrHold has the step tried again after err. Once that many retries in a row have failed for this same cause, it holds the request.
func (j *Job) RetryOrHold(err error, cause request.BackoffCause, retries int, message string) error {
	if j.Request.Work().Failures(cause) < retries {
		return &countedError{cause: cause, err: err}
	}
	return Hold(request.HoldSetup, message)
}

// CauseOf returns the cause that RetryOrHold was given, or "".
func CauseOf(err error) request.BackoffCause {
	if counted, ok := errors.AsType[*countedError](err); ok {
		return counted.cause
	}
	return ""
}

// RecoverPanic turns a panic into an error. Otherwise one request could end the server again at every start.
func RecoverPanic(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return do()
}
