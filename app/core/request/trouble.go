package request

import "time"

// Trouble is a fault outside the request, such as a forge that does not answer. Sutler tries again by itself.
type Trouble struct {
	Step Step `json:"step"`
	// Attempts counts the step's failures in a row, whatever their causes.
	Attempts int       `json:"attempts"`
	RetryAt  time.Time `json:"retry_at"`
	// Cause is that of the last failure, and Repeats counts the failures in a row that had it.
	Cause   TroubleCause `json:"cause,omitempty"`
	Repeats int          `json:"repeats,omitempty"`
}

// TroubleCause names a cause of trouble that holds the request if it lasts. Any other cause is "".
type TroubleCause string

// The causes that are counted: the credentials of a phase that cannot be had, and a DNS lookup that fails.
const (
	NoPlanAccess  TroubleCause = "plan_access"
	NoApplyAccess TroubleCause = "apply_access"
	NoLookup      TroubleCause = "lookup"
)

// Troubled is TroubledBy for a cause that is not counted.
func (r *Request) Troubled(step Step, now time.Time) { r.TroubledBy("", step, now) }

// TroubledBy records that a step failed for a reason outside the request, and when to try again:
// after a second at first, and after five minutes at most.
func (r *Request) TroubledBy(cause TroubleCause, step Step, now time.Time) {
	next := Trouble{Step: step, Attempts: 1, Cause: cause, Repeats: r.Failures(cause) + 1}
	if r.Trouble != nil && r.Trouble.Step == step {
		next.Attempts += r.Trouble.Attempts
	}
	next.RetryAt = now.Add(min(time.Second<<min(next.Attempts-1, 9), 5*time.Minute))
	r.Trouble = &next
}

// Failures counts how many of the last attempts in a row have failed for that cause.
func (r *Request) Failures(cause TroubleCause) int {
	if r.Trouble == nil || r.Trouble.Cause != cause {
		return 0
	}
	return r.Trouble.Repeats
}

// Resting reports that the next step has failed, and is not to be tried again yet.
func (r *Request) Resting(now time.Time) bool {
	return r.Trouble != nil && r.Trouble.Step == r.Next() && now.Before(r.Trouble.RetryAt)
}
