package request

import (
	"cmp"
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

// Sutler asks for the end of a lease. It has no ID, so it is nobody's account.
var Sutler = Person{Name: "Sutler", Email: "sutler@sutler.invalid"}

func (r *Request) aboutLease() bool { return r.Source.Expiry != "" || r.Source.Extension }

// LeaseNotice tells the team what has become of a request to end a lease, since none of them made it. It is nil for most events.
func (r *Request) LeaseNotice(e Event) *Notice {
	words := map[Topic]string{
		TopicDone:     "The request to end its lease is finished.",
		TopicFailed:   "The request to end its lease is stuck. Its page leads to that request.",
		TopicRejected: "A reviewer has rejected the end of its lease.",
	}[e.Topic]
	if e.Kind == EventSubmitted {
		words = "Its lease has ended, and Sutler has asked to take back what was leased."
	}
	if r.Source.Expiry == "" || words == "" {
		return nil
	}
	return new(r.Resource.Notice(TopicLease, words, e.At))
}

// Books are the resources of one kind in one environment, and the open requests for that kind there.
type Books struct {
	Resources []Resource
	Open      []Request
}

// Granting lists the values that an open request may yet leave the resource with: those asked for now, and then the earlier
// ones that were merged or applied.
func (r *Request) Granting() []Content {
	list, all := []Content{r.Current.Edit.After}, r.Revisions()
	for i, rev := range r.Past {
		if rev.Apply != nil || rev.Branch > 0 && rev.Branch != all[i+1].Branch && r.Branches[rev.Branch-1].Merge != nil {
			list = append(list, rev.Edit.After)
		}
	}
	return list
}
