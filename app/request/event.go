package request

// EventKind says what happened. Package audit gives each kind an action and a result.
type EventKind string

// The kinds of event.
const (
	EventSubmitted   EventKind = "submitted"
	EventProposed    EventKind = "proposed"
	EventPlanned     EventKind = "planned"
	EventOutdated    EventKind = "outdated"
	EventApproved    EventKind = "approved"
	EventOrdered     EventKind = "ordered"
	EventAmended     EventKind = "amended"
	EventRetried     EventKind = "retried"
	EventReverting   EventKind = "reverting"
	EventHeld        EventKind = "held"
	EventMerged      EventKind = "merged"
	EventMergeSeen   EventKind = "merge_seen"
	EventApplying    EventKind = "applying"
	EventNeverBegan  EventKind = "never_began"
	EventApplied     EventKind = "applied"
	EventFailed      EventKind = "failed"
	EventInterrupted EventKind = "interrupted"
	EventDone        EventKind = "done"
	EventReverted    EventKind = "reverted"
	EventRejected    EventKind = "rejected"
	EventCancelled   EventKind = "cancelled"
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
