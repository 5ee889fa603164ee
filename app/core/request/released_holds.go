package request

import (
	"slices"
	"strings"
)

// refusalsWithoutACause begin the messages of deliberate refusals that releases up to schema 10 stored without NotAllowed.
var refusalsWithoutACause = []string{
	"The demo reaches nothing outside itself",
	"This entry has no object of its own to keep",
	"The platform team no longer allows deletions",
}

// failure is the hold's Failure, also for one that an earlier release has stored.
func (h *Hold) failure() FailureCause {
	begins := func(start string) bool { return strings.HasPrefix(h.Message, start) }
	if h.Failure == "" && h.Cause == HoldSetup && slices.ContainsFunc(refusalsWithoutACause, begins) {
		return NotAllowed
	}
	return h.Failure
}
