package request

import "time"

// Trouble is a fault outside the request, such as a forge that does not answer. Sutler tries again by itself.
type Trouble struct {
	Step     Step      `json:"step"`
	Attempts int       `json:"attempts"`
	RetryAt  time.Time `json:"retry_at"`
}

// Troubled records that a step failed for a reason outside the request, and when to try again:
// after a second at first, and after five minutes at most.
func (r *Request) Troubled(step Step, now time.Time) {
	attempts := 1
	if r.Trouble != nil {
		attempts += r.Trouble.Attempts
	}
	pause := min(time.Second<<min(attempts-1, 9), 5*time.Minute)
	r.Trouble = &Trouble{Step: step, Attempts: attempts, RetryAt: now.Add(pause)}
}
