package request

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// MaxComments bounds a request's thread, which its page shows whole.
const MaxComments = 200

// Thread sums up a request's comments, which are among its events.
type Thread struct {
	Comments int `json:"comments"`
	// Writers are the IDs of those who have commented or asked for changes.
	Writers []string `json:"writers"`
	// Retriers are the IDs of those who have pressed Retry.
	Retriers []string `json:"retriers,omitempty"`
	// Handover is the latest request for changes, or the amendment, retry or revert that came after.
	Handover *Remark `json:"handover,omitempty"`
	// Last digests the latest comment and its writer.
	Last   string    `json:"last,omitempty"`
	LastAt time.Time `json:"last_at,omitzero"`
}

// Remark is a person's own words, which may be none.
type Remark struct {
	By    Person `json:"by"`
	Words string `json:"words,omitempty"`
}

// handOver adds the event of a person who passes the request on, and keeps their words for the notice that follows.
func (r *Request) handOver(act Act, kind EventKind, text, words string) {
	r.Thread.Handover = &Remark{act.By, words}
	r.note(act, kind, text, words)
}

// Comment adds to the thread. It changes nothing else, so a closed request takes one too. The same
// words from the same person within a minute are a double click.
func (r *Request) Comment(act Act, text string) error {
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(act.By.ID+" "+text)))
	switch t := r.Thread; {
	case t.Last == digest && act.At.Sub(t.LastAt) < time.Minute:
		return nil
	case t.Comments >= MaxComments:
		return fault.Conflict("This request already has %d comments, and cannot have more.", MaxComments)
	}
	r.Thread.Comments, r.Thread.Last, r.Thread.LastAt = r.Thread.Comments+1, digest, act.At
	join(&r.Thread.Writers, act.By)
	r.NewEvents = append(r.NewEvents, Event{
		Act: act, Kind: EventCommented, Revision: r.Current.Number, Text: "commented", Note: text, Topic: TopicComment,
	})
	return nil
}

// CanRequestChanges says why by cannot hand the request back to its team now, or nil.
func (r Review) CanRequestChanges(by Person) error {
	switch phase := r.Phase(); {
	case slices.Contains(r.Authors(), by.ID):
		return fault.Forbidden("%s, so you cannot request changes to it. Edit the request instead.", r.authorship(by))
	case phase != InReview && phase != Approved && !r.AwaitsAcceptance():
		return fault.Conflict("This request is not in review. %s", r.Wording().WaitingFor())
	}
	return nil
}

// RequestChanges voids the approvals and holds the request until its team answers, with an amendment or a retry.
func (r Review) RequestChanges(act Act, reason string) error {
	if err := r.CanRequestChanges(act.By); err != nil {
		return err
	}
	r.HandedBack, r.Current.Shares = true, nil
	r.setHold(Hold{Cause: HoldChangesRequested, Message: "A reviewer asked for changes.", At: act.At})
	join(&r.Thread.Writers, act.By)
	r.handOver(act, EventChangesRequested, "asked for changes", reason)
	return nil
}

// HeldFor reports whether the request is open, and on hold for that cause.
func (r *Request) HeldFor(cause HoldCause) bool {
	return r.Closed == nil && r.Current.Hold != nil && r.Current.Hold.Cause == cause
}

func join(ids *[]string, who Person) {
	if !slices.Contains(*ids, who.ID) {
		*ids = append(*ids, who.ID)
	}
}
