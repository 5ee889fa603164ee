package request

import (
	"math"

	"github.com/dustin/go-humanize"
)

// Money is an estimate for a month.
type Money struct {
	Amount   float64 `json:"amount"`
	Currency string  `json:"currency"`
}

func (m Money) String() string { return humanize.FormatFloat("#,###.##", m.Amount) + " " + m.Currency }

// Cost estimates what a resource costs in a month, before a request and after it.
type Cost struct {
	Before   float64 `json:"before"`
	After    float64 `json:"after"`
	Currency string  `json:"currency"`
}

func (c Cost) String() string {
	after, change := Money{c.After, c.Currency}.String()+" a month", Money{math.Abs(c.After - c.Before), c.Currency}.String()
	switch {
	case c.Before == 0:
		return after
	case c.Before == c.After:
		return after + ", as before"
	case c.After > c.Before:
		return after + ", which is " + change + " more"
	}
	return after + ", which is " + change + " less"
}
