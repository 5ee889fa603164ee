package plan

import (
	"regexp"

	"github.com/sutler-portal/sutler/app/core/request"
)

// knownCauses recognises errors by their words, since neither the engine nor a provider gives an error a code.
var knownCauses = []struct {
	words *regexp.Regexp
	cause request.FailureCause
}{
	{regexp.MustCompile(`(?i)^[\w ]*instance cannot be destroyed`), request.Protected},
	{regexp.MustCompile(`^Cannot import non-existent remote object`), request.Missing},
	{regexp.MustCompile(`^Error acquiring the state lock`), request.Locked},
	{regexp.MustCompile(`BucketNotEmpty`), request.NotEmpty},
	{regexp.MustCompile(`(?i)already ?(exists|owned)`), request.Exists},
}

// FailureCause returns the error's cause if that is a common one, or "".
func (d Diagnostic) FailureCause() request.FailureCause {
	for _, known := range knownCauses {
		if known.words.MatchString(d.Summary + "\n" + d.Detail) {
			return known.cause
		}
	}
	return ""
}

// FailureCauseOf returns the first known cause among the errors that concern the request, or "".
func FailureCauseOf(errors []Diagnostic) request.FailureCause {
	for _, d := range errors {
		cause := d.FailureCause()
		// The engine does not say whose a protected object is, and a lock is the whole root's.
		concernsRoot := cause == request.Protected || cause == request.Locked
		isOwn := cause != "" && !d.Restricted
		if concernsRoot || isOwn {
			return cause
		}
	}
	return ""
}
