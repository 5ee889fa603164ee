// Package forge is what Sutler needs from the place that hosts the platform repo.
package forge

import (
	"context"
	"errors"
)

// Errors that callers tell apart.
var (
	ErrNoMR = errors.New("there is no such merge request")
	// ErrHeadMoved means that the branch holds a commit that the caller did not expect.
	ErrHeadMoved = errors.New("the branch holds an unexpected commit")
	// ErrNotMergeable means that the merge request is closed, or conflicts with main.
	ErrNotMergeable = errors.New("the merge request cannot be merged")
)

// State is where a merge request stands.
type State string

// The states.
const (
	Open   State = "open"
	Merged State = "merged"
	Closed State = "closed"
)

// MR is a merge request as the forge has it now.
type MR struct {
	Number int
	URL    string
	State  State
	Head   string
	// MergeCommit is the commit of main that took it in.
	MergeCommit string
}

// Draft describes a merge request to open.
type Draft struct {
	Branch string
	Title  string
	// Request is the ID of the request that it carries, for a link back.
	Request string
}

// CheckState is the state of one commit status.
type CheckState string

// The states of a check.
const (
	Pending CheckState = "pending"
	Passed  CheckState = "passed"
	Failed  CheckState = "failed"
)

// Check is one commit status. The JSON names are a stored format.
type Check struct {
	Name        string     `json:"name"`
	State       CheckState `json:"state"`
	Description string     `json:"description"`
}

// Report is what a merge request says about its request. It holds no attribute values, since
// more people can read a forge than a team's pages. The JSON names are a stored format.
type Report struct {
	Checks []Check `json:"checks"`
	// Changes are the plan's verbs and addresses, deletions first.
	Changes []PlannedChange `json:"changes,omitempty"`
}

// PlannedChange is one line of a plan's summary.
type PlannedChange struct {
	Verb    string `json:"verb"`
	Address string `json:"address"`
}

// Forge hosts the platform repo. Every method may be repeated after a lost reply, except Open,
// before which callers ask FindByBranch.
type Forge interface {
	// Push points a branch at commit. It may replace only one of the commits in over.
	Push(ctx context.Context, branch, commit string, over []string) error
	// FindByBranch returns the branch's merge request in whatever state, or ErrNoMR.
	FindByBranch(ctx context.Context, branch string) (MR, error)
	Open(ctx context.Context, draft Draft) (MR, error)
	// Report replaces what the merge request says about its request.
	Report(ctx context.Context, number int, report Report) error
	// Merge merges if the branch is still at head. Already merged is success.
	Merge(ctx context.Context, number int, head string) (MR, error)
	// Close closes the merge request unless it is merged. It leaves the branch.
	Close(ctx context.Context, number int) error
	// DeleteBranch deletes a branch if it is at one of the commits in over, and otherwise does nothing.
	DeleteBranch(ctx context.Context, branch string, over []string) error
}
