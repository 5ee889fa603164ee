package request

// EventKind groups the events of a timeline.
type EventKind string

// The kinds of event.
const (
	EventSubmitted EventKind = "submitted"
	EventProposed  EventKind = "proposed"
	EventPlanned   EventKind = "planned"
	EventOutdated  EventKind = "outdated"
	EventApproved  EventKind = "approved"
	EventRevised   EventKind = "revised"
	EventMerged    EventKind = "merged"
	EventApplying  EventKind = "applying"
	EventApplied   EventKind = "applied"
	EventDone      EventKind = "done"
	EventFailed    EventKind = "failed"
	EventRejected  EventKind = "rejected"
	EventCancelled EventKind = "cancelled"
)

// Event is one line of a request's timeline.
type Event struct {
	Act
	Kind     EventKind `json:"kind"`
	Revision int       `json:"revision"`
	// Text continues a sentence that starts with the actor's name.
	Text string `json:"text"`
	// Note is a reason or a detail, and may be a person's own words.
	Note string `json:"note,omitempty"`
}

func (r *Request) note(act Act, kind EventKind, text, note string) {
	r.News = append(r.News, Event{Act: act, Kind: kind, Revision: r.Current.Number, Text: text, Note: note})
}
