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
	// Label and Unit are the form's words for the field. Leases of earlier releases lack them.
	Label string `json:"label,omitempty"`
	Unit  string `json:"unit,omitempty"`
}

// Whole reports whether the resource itself is leased.
func (l Lease) Whole() bool { return len(l.Raises) == 0 }

// What names what is leased, for people.
func (l Lease) What() string { return l.list(Raise.words) }

// sealed names what is leased in a seal, so its text must not change.
func (l Lease) sealed() string { return l.list(Raise.sealed) }

func (l Lease) list(name func(Raise) string) string {
	var parts []string
	for _, raise := range l.Raises {
		parts = append(parts, name(raise))
	}
	return cmp.Or(english.WordSeries(parts, "and"), "the whole resource")
}

func (r Raise) sealed() string { return r.By + " more " + r.Field }

func (r Raise) words() string {
	switch {
	case r.Label == "":
		return r.sealed()
	case r.Unit == "":
		return r.By + " more " + r.Label
	}
	return r.By + " more " + r.Unit + ` for "` + r.Label + `"`
}

// Ending says what happens at the end.
func (l Lease) Ending() string {
	if l.Whole() {
		return "It is temporary, and needed until " + EndDate(l.Until) + ". Sutler then asks the reviewers to delete it, with any data in it."
	}
	return "The increase (" + l.What() + ") is temporary, and needed until " + EndDate(l.Until) + ". Sutler then takes that much back."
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
			sentences = append(sentences, "It has an end date, "+EndDate(lease.Until)+". "+
				"If Sutler stops managing it, nothing is taken back on that date.")
		}
		if slices.ContainsFunc(r.Past, func(rev Revision) bool { return leased(rev) && rev.Apply != nil }) {
			sentences = append(sentences, "An earlier revision had an end date, and may have been applied. "+
				"If Sutler stops managing the resource, nothing is taken back on that date.")
		}
	case !leased(r.Current) && !r.Current.Reverts && !r.Current.Destroys() && slices.ContainsFunc(r.Past, leased):
		sentences = append(sentences, "An earlier revision had an end date. This one has none, so it is permanent.")
	}
	return sentences
}

// holdIfLeaseEnded puts the request on hold if its lease has ended, and reports whether it did.
func (r *Request) holdIfLeaseEnded(now time.Time) bool {
	if !r.LeaseEnded(now) {
		return false
	}
	message := "It was needed until " + EndDate(r.Current.Lease.Until) + ", which has passed. " +
		"Nothing was applied. The request needs a new end date."
	r.HoldFor(Hold{Cause: HoldLeaseEnded, Message: message, At: now})
	return true
}

// Sutler asks for the end of a lease. It has no ID, so it is nobody's account.
var Sutler = Person{Name: "Sutler", Email: "sutler@sutler.invalid"}

func (r *Request) aboutLease() bool { return r.Source.Expiry != "" || r.Source.Extension }

// Warning tells the team, some time before the end, what happens then.
func (l Lease) Warning(id ResourceID, now time.Time) Notice {
	heading, then := "Temporary increase ends soon", "Sutler then takes back the temporary increase."
	if l.Whole() {
		heading, then = "Ends soon, deletion follows", "Sutler then asks the reviewers to delete it, with any data in it."
	}
	words := "The end date is " + EndDate(l.Until) + ". " + then + " To keep it for longer, request an extension on the resource's page."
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
	if e.Topic != "" { // Those whom the request's own notice reaches are not told twice.
		own := r.Notice(e)
		notice.Excluded = slices.Concat(own.Recipients, own.Excluded)
	}
	if r.Phase() == Done && r.Action.Ends() {
		notice.Request = r.ID // The resource's page has gone.
	}
	return &notice
}

func (r Wording) leaseNews(e Event) (heading, words string) {
	const (
		itsRequest  = "The request to take back what was temporary"
		seeResource = " The resource's page links to that request."
	)
	whole := r.Action == Delete
	switch {
	case e.Kind == EventSubmitted && whole:
		return "Ended, deletion requested",
			"The end date has passed, and Sutler has asked the reviewers to delete it, with any data in it. To keep it, request an extension now."
	case e.Kind == EventSubmitted:
		return "Temporary increase has ended", "The end date has passed, and Sutler has opened a request to take back the temporary increase."
	case e.Topic == TopicDelayed && whole && r.Current.Pause != nil:
		return "Deletion approved", "The deletion is approved, and waits until " + EndDate(r.Current.Pause.Until) + ". " +
			"Sutler will then delete it, with any data in it."
	case e.Topic == TopicFailed:
		return "Could not be taken back", itsRequest + " has run into a problem." + seeResource
	case e.Topic == TopicRejected && r.Closed != nil:
		return "Now permanent", itsRequest + " was rejected by a reviewer. Your team keeps it permanently."
	case e.Topic == TopicRejected:
		return "Not taken back yet", itsRequest + " is on hold, because a reviewer rejected its latest revision." + seeResource
	case e.Topic != TopicDone:
		return "", ""
	case r.Phase() != Done:
		return "Not taken back yet", itsRequest + " was reverted. Sutler will open a new one."
	case whole:
		// The request's own notice knows whether there is proof of the deletion.
		return r.Notice(e).Headline(), "When its end date had passed, Sutler asked to delete it, with any data in it. " + r.WaitingFor()
	}
	return "Temporary increase taken back", "The end date has passed, and Sutler has taken back the temporary increase."
}

// CapacityUsage are the resources of some kinds in one environment, and the open requests for those kinds there.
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
