package request

import "time"

// Delay is a merge that the forge has put off, for a reason that should pass by itself.
type Delay struct {
	Reason   string    `json:"reason"`
	Attempts int       `json:"attempts"`
	RetryAt  time.Time `json:"retry_at"`
}

// maxDelays take about half an hour, which is room for the platform repo's own CI.
const maxDelays = 11

// MergeRefused frees the lane and keeps the approvals, which the next final plan is checked against.
// A passing obstacle is tried again for a while. Any other needs a person. reason follows "because".
func (r *Request) MergeRefused(reason string, passing bool, now time.Time) {
	r.stepBack()
	rev, delay := &r.Current, Delay{Reason: reason, Attempts: 1}
	if rev.Delay != nil {
		delay.Attempts += rev.Delay.Attempts
	}
	if !passing || delay.Attempts > maxDelays {
		message := "The forge will not merge, because " + reason + ". The approvals still hold."
		rev.Hold, rev.Delay, r.Trouble = &Hold{Cause: HoldMergeRefused, Message: message, At: now}, nil, nil
		r.note(Act{At: now}, EventHeld, "put the request on hold", message)
		return
	}
	delay.RetryAt = now.Add(min(5*time.Second<<(delay.Attempts-1), 5*time.Minute))
	rev.Delay, r.Trouble = &delay, &Trouble{Step: TakeLane, RetryAt: delay.RetryAt}
}

// clearRefusal reports whether the request was on hold for one.
func (r *Request) clearRefusal() (held bool) {
	rev := &r.Current
	if rev.Delay != nil {
		rev.Delay, r.Trouble = nil, nil
	}
	if held = rev.Hold != nil && rev.Hold.Cause == HoldMergeRefused; held {
		rev.Hold = nil
	}
	return held
}
