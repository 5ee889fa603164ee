package reconcile

import (
	"errors"

	"github.com/sutler-portal/sutler/app/core/request"
)

// countedError is a failure that is counted apart from those with other causes.
type countedError struct {
	cause request.TroubleCause
	err   error
}

func (e *countedError) Error() string { return e.err.Error() }
func (e *countedError) Unwrap() error { return e.err }

// retryOrHold has the step tried again after err. Once that many retries in a row have failed for this same cause, it holds the request.
func (j *job) retryOrHold(err error, cause request.TroubleCause, retries int, message string) error {
	if j.r.Failures(cause) < retries {
		return &countedError{cause: cause, err: err}
	}
	return &holdError{cause: request.HoldSetup, message: message}
}

func causeOf(err error) request.TroubleCause {
	if counted, ok := errors.AsType[*countedError](err); ok {
		return counted.cause
	}
	return ""
}
