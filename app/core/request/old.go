package request

import "time"

// Troubled is StepFailed.
func (r *Request) Troubled(step Step, now time.Time) { r.StepFailed(step, "", now) }
