package request

import (
	"cmp"
	"slices"
	"strings"
)

// EventKind says what happened. Package audit gives each kind an action and a result.
type EventKind string

// The kinds of event.
const (
	EventSubmitted       EventKind = "submitted"
	EventProposed        EventKind = "proposed"
	EventLinked          EventKind = "linked"
	EventPlanned         EventKind = "planned"
	EventOutdated        EventKind = "outdated"
	EventApproved        EventKind = "approved"
	EventAccepted        EventKind = "accepted"
	EventWaived          EventKind = "waived"
	EventReminded        EventKind = "reminded"
	EventOrdered         EventKind = "ordered"
	EventAmended         EventKind = "amended"
	EventRetried         EventKind = "retried"
	EventReverting       EventKind = "reverting"
	EventHeld            EventKind = "held"
	EventPaused          EventKind = "paused"
	EventMerged          EventKind = "merged"
	EventMergeSeen       EventKind = "merge_seen"
	EventApplying        EventKind = "applying"
	EventApplyAuthorized EventKind = "invited"
	EventAstray          EventKind = "astray"
	EventOverdue         EventKind = "overdue"
	EventNeverBegan      EventKind = "never_began"
	EventApplied         EventKind = "applied"
	EventFailed          EventKind = "failed"
	EventInterrupted     EventKind = "interrupted"
	EventUnlocking       EventKind = "unlocking"
	EventUnlocked        EventKind = "unlocked"
	EventNotUnlocked     EventKind = "not_unlocked"
	EventDone            EventKind = "done"
	EventReverted        EventKind = "reverted"
	EventRejected        EventKind = "rejected"
	EventCancelled       EventKind = "cancelled"

	EventCommented        EventKind = "commented"
	EventChangesRequested EventKind = "changes_requested"
	EventOwnerNotRecorded EventKind = "owner_not_recorded"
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
	// Moves is true if it led to another phase, or to another party's turn.
	Moves bool `json:"moves,omitempty"`
	// Topic is set if people are told of it.
	Topic Topic `json:"topic,omitempty"`
}

// note adds an event to the timeline. It comes last in a transition, because it reads the phase that this has led to.
func (r *Request) note(act Act, kind EventKind, text, note string) {
	event := Event{Act: act, Kind: kind, Revision: r.Current.Number, Text: text, Note: note}
	r.mark(&event)
	r.NewEvents = append(r.NewEvents, event)
}

// mark records the phase that the event has led to, if that is a new one. Each hold is news, also on top of another.
func (r *Request) mark(event *Event) {
	called, calledBefore := r.Review().Called(), strings.Fields(cmp.Or(r.PhaseEntry.Called, RoleReviewers))
	callsOthers := slices.ContainsFunc(called, func(role string) bool { return !slices.Contains(calledBefore, role) })
	event.Moves = event.Kind == EventHeld || r.PhaseEntry.Phase != r.Phase() || r.PhaseEntry.Turn != r.Turn() || callsOthers
	if event.Moves {
		r.PhaseEntry = PhaseEntry{Phase: r.Phase(), Turn: r.Turn(), Since: event.At}
		event.Topic = r.Wording().phaseTopic()
	}
	r.PhaseEntry.Called = strings.Join(called, " ")
	if r.PhaseEntry.Called == RoleReviewers {
		r.PhaseEntry.Called = ""
	}
	if event.Topic == "" {
		event.Topic = r.Wording().eventTopic(event.Kind)
	}
}

// EventsSaved is for the store, once it has appended the new events to the timeline.
func (r *Request) EventsSaved() { r.NewEvents = nil }

// Actor names who did it.
func (e Event) Actor() string {
	if e.By.ID == "" {
		return "Sutler"
	}
	return e.By.Name
}

// ActorInWords is Actor for a reader who does not know what an applier is.
func (e Event) ActorInWords() string {
	if e.By.ID == TheApplier.ID {
		return "The platform team's pipeline"
	}
	return e.Actor()
}
