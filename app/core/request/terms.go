package request

import (
	"fmt"
	"slices"
)

// Terms are what a revision asks for besides its values. No plan shows them.
type Terms struct {
	// Lease is nil where what is asked for has no end.
	Lease  *Lease
	Ticket string
}

// Terms returns those of the current revision.
func (r *Request) Terms() Terms { return r.TermsOf(r.Current.Number) }

// TermsOf returns the terms of the revision with that number, which has to exist.
func (r *Request) TermsOf(number int) Terms {
	revisions := r.Revisions()
	terms := Terms{Ticket: r.Ticket}
	for _, rev := range slices.Backward(revisions) {
		if rev.Number == number {
			terms.Lease = rev.Lease
			break
		}
		if rev.FormerTicket != nil {
			terms.Ticket = *rev.FormerTicket
		}
	}
	return terms
}

// Equal reports whether both grant the same, for as long, under the same ticket.
func (t Terms) Equal(other Terms) bool { return slices.Equal(t.lines(), other.lines()) }

// Differences names in words the terms in which other differs.
func (t Terms) Differences(other Terms) []string {
	var parts []string
	if !(Terms{Lease: t.Lease}).Equal(Terms{Lease: other.Lease}) {
		parts = append(parts, "the end date")
	}
	if t.Ticket != other.Ticket {
		parts = append(parts, "the ticket")
	}
	return parts
}

// String is the same for equal terms.
func (t Terms) String() string { return fmt.Sprintf("%q", t.lines()) }

func (t Terms) lines() []string {
	var lines []string
	if t.Lease != nil {
		lines = append(lines, fmt.Sprintf("lease of %s until %d", t.Lease.sealed(), t.Lease.Until.Unix()))
	}
	if t.Ticket != "" {
		lines = append(lines, "ticket "+t.Ticket)
	}
	return lines
}

// AsksTheSameAs reports whether the current revision has the values and the terms of the one with that number.
func (r *Request) AsksTheSameAs(number int) bool {
	then := r.Revisions()[number-1]
	return then.Edit.After == r.Current.Edit.After && r.TermsOf(number).Equal(r.Terms())
}
