// Package mergeviews renders the pages of merge requests: those of the embedded forge, and the plans of those that
// people wrote by hand.
package mergeviews

// State says whether a merge request is open.
type State int

// The states.
const (
	Open State = iota + 1
	Merged
	Closed
)
