package widgets

import "time"

// Freeze is a freeze, as the people whose applies it holds up see it.
type Freeze struct {
	Until  time.Time
	Reason string
}
