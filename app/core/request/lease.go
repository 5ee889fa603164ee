package request

import (
	"cmp"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"
)

// Lease is a grant with an end: a whole resource, or what some of its amounts were raised by.
type Lease struct {
	// ID is that of the request that first asked for it.
	ID    ID        `json:"id"`
	Until time.Time `json:"until"`
	// Term is how long it was first asked for. An extension adds as much.
	Term time.Duration `json:"term"`
	// Raises are empty where the whole resource is leased.
	Raises []Raise `json:"raises,omitempty"`
	// Ticket is for the deletion at its end.
	Ticket string `json:"ticket,omitempty"`
}

// Raise is one field's part of a lease. By and Level are quantities.
type Raise struct {
	Field string `json:"field"`
	By    string `json:"by"`
	// Level is the field's value when it was last seen. What it has fallen by since was given back early.
	Level string `json:"level"`
}

// Whole reports whether the resource itself is leased.
func (l Lease) Whole() bool { return len(l.Raises) == 0 }

// What names what is leased.
func (l Lease) What() string {
	var parts []string
	for _, raise := range l.Raises {
		parts = append(parts, raise.By+" more "+raise.Field)
	}
	return cmp.Or(english.WordSeries(parts, "and"), "the whole resource")
}

// Ending says what happens at the end.
func (l Lease) Ending() string {
	if l.Whole() {
		return "It is leased until " + Moment(l.Until) + ". Sutler then asks the reviewers to delete it, with any data in it."
	}
	return "A lease of " + l.What() + " runs until " + Moment(l.Until) + ". Sutler then takes that much back."
}

// WarnAt leaves the team a third of the term to ask for an extension, and three days at most.
func (l Lease) WarnAt() time.Time { return l.Until.Add(-min(l.Term/3, 72*time.Hour)) }

// Extended is the end that one click asks for.
func (l Lease) Extended(now time.Time) time.Time {
	if l.Until.After(now) {
		now = l.Until
	}
	return now.Add(l.Term).Truncate(time.Second)
}

// LeaseEnded reports that the revision asks for a lease whose end has come, so that what it grants would be taken back at once.
// A request that has been applied in part goes on all the same: that end is then what cleans up after it.
func (r *Request) LeaseEnded(now time.Time) bool {
	lease := r.Current.Lease
	return r.Closed == nil && lease != nil && !r.Source.Extension && !r.everApplied() && !now.Before(lease.Until)
}

// MadePermanent says how the request would make permanent what has, or had, an end. held are the resource's leases.
// The sentences quote no value, so they may go to the forge.
func (r Wording) MadePermanent(held []Lease) []string {
	leased := func(rev Revision) bool { return rev.Lease != nil }
	var sentences []string
	switch {
	case r.Closed != nil:
		return nil
	case r.Forgets():
		for _, lease := range held {
			sentences = append(sentences, "It has a lease until "+Moment(lease.Until)+". Once it is unmanaged, nothing takes that back.")
		}
		if slices.ContainsFunc(r.Past, func(rev Revision) bool { return leased(rev) && rev.Apply != nil }) {
			sentences = append(sentences,
				"An earlier revision asked for a lease, and may have been applied. Once this is unmanaged, nothing takes that back.")
		}
	case !leased(r.Current) && !r.Current.Reverts && !r.Current.Destroys() && slices.ContainsFunc(r.Past, leased):
		sentences = append(sentences, "An earlier revision had an end. This one is for good.")
	}
	return sentences
}

// holdIfLeaseEnded puts the request on hold if its lease has ended, and reports whether it did.
func (r *Request) holdIfLeaseEnded(now time.Time) bool {
	if !r.LeaseEnded(now) {
		return false
	}
	message := "It was needed until " + Moment(r.Current.Lease.Until) + ", which has passed. Nothing was applied, and it needs a new end."
	r.HoldFor(Hold{Cause: HoldLeaseEnded, Message: message, At: now})
	return true
}

// Sutler asks for the end of a lease. It has no ID, so it is nobody's account.
var Sutler = Person{Name: "Sutler", Email: "sutler@sutler.invalid"}

func (r *Request) aboutLease() bool { return r.Source.Expiry != "" || r.Source.Extension }

// Warning tells the team, some time before the end, what happens then.
func (l Lease) Warning(id ResourceID, now time.Time) Notice {
	heading, then := "Lease ending", "Sutler then takes back what was leased."
	if l.Whole() {
		heading, then = "Lease ending, deletion follows", "Sutler then asks the reviewers to delete it, with any data in it."
	}
	words := "Its lease ends on " + Moment(l.Until) + ". " + then + " To keep it for longer, ask for an extension on its page."
	notice := id.Notice(TopicLease, words, now)
	notice.Heading = heading
	return notice
}

// LeaseNotice tells the team what has become of a request to end a lease, since none of them made it. It is nil for most events.
func (r Wording) LeaseNotice(e Event) *Notice {
	if r.Source.Expiry == "" {
		return nil
	}
	heading, words := r.leaseNews(e)
	if heading == "" {
		return nil
	}
	notice := r.Resource.Notice(TopicLease, words, e.At)
	notice.Heading = heading
	if r.Phase() == Done && r.Action.Ends() {
		notice.Request = r.ID // The resource's page has gone.
	}
	return &notice
}

func (r Wording) leaseNews(e Event) (heading, words string) {
	whole := r.Action == Delete
	switch {
	case e.Kind == EventSubmitted && whole:
		return "Lease ended, deletion asked for",
			"Its lease has ended, and Sutler has asked the reviewers to delete it, with any data in it. To keep it, ask for an extension now."
	case e.Kind == EventSubmitted:
		return "Lease ended", "Its lease has ended, and Sutler has asked to take back what was leased."
	case e.Topic == TopicFailed:
		return "Lease's end is stuck", "The request to end its lease is stuck. Its page leads to that request."
	case e.Topic == TopicRejected && r.Closed != nil:
		return "Lease's end rejected", "A reviewer has rejected the end of its lease, so what was leased stays for good."
	case e.Topic == TopicRejected:
		return "Lease's end rejected", "A reviewer has rejected a revision of the request to end its lease. Its page leads to that request."
	case e.Topic != TopicDone:
		return "", ""
	case r.Phase() != Done:
		return "Lease's end reverted", "The request to end its lease was reverted. Sutler will ask for that end again."
	case whole:
		// The request's own notice knows whether there is proof of the deletion.
		return r.Notice(e).Headline(), "At the end of its lease, Sutler asked to delete it, with any data in it. " + r.WaitingFor()
	}
	return "Lease taken back", "Sutler has taken back what was leased."
}

// CapacityUsage are the resources of one kind in one environment, and the open requests for that kind there.
type CapacityUsage struct {
	Resources []Resource
	Open      []Request
}

// PendingValues lists the values that an open request may yet leave the resource with: those asked for now, and then the earlier
// ones that were merged or applied.
func (r *Request) PendingValues() []Content {
	list, all := []Content{r.Current.Edit.After}, r.Revisions()
	for i, rev := range r.Past {
		if rev.Apply != nil || rev.Branch > 0 && rev.Branch != all[i+1].Branch && r.Branches[rev.Branch-1].Merge != nil {
			list = append(list, rev.Edit.After)
		}
	}
	return list
}
