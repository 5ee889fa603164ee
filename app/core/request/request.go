// Package request is the centre of Sutler: the facts recorded about one change to one resource,
// the transitions between them, and the step that comes next. It does no I/O and reads no clock.
//
// The JSON names in this package are the stored format of a request. Add to them; never rename.
package request

import (
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/forgeword"
)

// ID identifies a request.
type ID string

// Person is a user as they were named when they acted. The zero Person is Sutler itself.
type Person struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email"`
}

// Act records who did something, and when.
type Act struct {
	By Person    `json:"by"`
	At time.Time `json:"at"`
	// TokenMaker is who saw the secret of the token with which a service account acted. It is zero for any other act.
	TokenMaker Person `json:"token_maker,omitzero"`
	// Origin goes only into the audit log, which fewer people read than a request.
	Origin Origin `json:"-"`
}

// Origin says how and from where a person reached Sutler.
type Origin struct {
	// Via is "browser", "host", or a token's ID and name.
	Via     string
	Address string
}

// Request is one change to one resource, as a series of revisions.
type Request struct {
	ID       ID         `json:"id"`
	Action   Action     `json:"action"`
	Resource ResourceID `json:"resource"`
	Slot     Slot       `json:"slot"`
	Root     RootID     `json:"root"`
	Reason   string     `json:"reason"`
	Ticket   string     `json:"ticket,omitempty"`
	Source   Source     `json:"source,omitzero"`
	Asked    Act        `json:"asked"`
	// Move is nil unless the request is for a transfer.
	Move *Move `json:"move,omitempty"`
	// Part is nil unless the request is a member of a batch.
	Part *Part `json:"part,omitempty"`
	// MovedTo is set once this request or a later one has given the resource another address.
	MovedTo ResourceID `json:"moved_to,omitzero"`
	// Audience are the roles that can read the request besides its team and its reviewers.
	Audience []string `json:"audience,omitempty"`

	// Original is what the slot held before this request changed anything. A revert restores it.
	Original Content `json:"original"`
	// Applied is what the resource had last been applied with. It differs from Original after an edit by hand.
	Applied Content `json:"applied,omitzero"`

	Current  Revision   `json:"current"`
	Past     []Revision `json:"past,omitempty"`
	Branches []Branch   `json:"branches,omitempty"`

	// ForgeWord is what the forge calls the branches' merge requests. The worker sets it with each write.
	ForgeWord forgeword.Word `json:"forge_word,omitempty"`

	// Reimports is true while a request for a resource that exists imports what its state lacks.
	Reimports bool `json:"reimports,omitempty"`
	// Lane is true while this is the one request landing on its root.
	Lane bool `json:"lane,omitempty"`
	// Enqueued is true while the merge request may be in the forge's merge queue. It is set before the forge is asked to merge, because
	// the answer can be lost.
	Enqueued bool `json:"enqueued,omitempty"`
	// HandedBack is true once a reviewer has asked for changes, or rejected a revision.
	HandedBack bool `json:"handed_back,omitempty"`
	// Backoff is nil unless the next step has to wait before it is tried again.
	Backoff *Backoff `json:"trouble,omitempty"`
	// OrphanedLock is nil unless an interrupted apply may have left its lock.
	OrphanedLock *OrphanedLock `json:"stranded,omitempty"`
	Closed       *Closure      `json:"closed,omitempty"`
	PhaseEntry   PhaseEntry    `json:"stay,omitzero"`
	Thread       Thread        `json:"thread,omitzero"`

	// Version counts the saves of this request. The store sets it.
	Version int64 `json:"-"`
	// NewEvents are the events since it was loaded. The store appends them to the timeline.
	NewEvents []Event `json:"-"`
}

// Purpose says why a revision exists.
type Purpose string

// The purposes of a revision.
const (
	Original  Purpose = "original"
	Amendment Purpose = "amendment"
	Retry     Purpose = "retry"
	Revert    Purpose = "revert"
	// Relink is Sutler's own, for a linked output that has changed since the revision before.
	Relink Purpose = "relink"
)

// Revision is one attempt at the change. Planned, approved, merged and applied are separate facts,
// because they do not always come in that order.
type Revision struct {
	Number  int          `json:"number"`
	Purpose Purpose      `json:"purpose"`
	Made    Act          `json:"made"`
	Edit    Edit         `json:"edit"`
	Names   []UniqueName `json:"names,omitempty"`
	// Branch is a 1-based index into Request.Branches, or 0 when there is nothing to write.
	Branch int `json:"branch,omitempty"`
	// Reverts is true for a revert and for its retries.
	Reverts bool `json:"reverts,omitempty"`
	// ForgetsInstead is true where the team has given up on a repair, and the real thing is left as it is, unmanaged.
	ForgetsInstead bool `json:"lets_go,omitempty"`
	// MayHaveRun is true where a backup was restored, after which the revision may have been applied.
	MayHaveRun bool `json:"may_have_run,omitempty"`
	// Removed holds the last values of a resource that is to go; a destroy plan needs them.
	Removed Content `json:"removed,omitzero"`
	// Lease is nil unless what is asked for has an end, or the request moves the end of an earlier lease.
	Lease *Lease `json:"lease,omitempty"`
	// Linking is zero for values without links.
	Linking Linking `json:"linking,omitzero"`
	// Shares are the approvals that the owners of linked resources have given before the plan.
	Shares []Share `json:"shares,omitempty"`
	// FormerTicket is the ticket that an amendment replaced. It is nil if the ticket stayed as it was.
	FormerTicket *string `json:"former_ticket,omitempty"`
	// Submission digests the form that an amendment was sent with, so that a second sending of it is recognised.
	Submission string `json:"submission,omitempty"`

	// External is what is known of the external applier's work. It is nil where Sutler applies the root.
	External *External `json:"external,omitempty"`
	// Answer is Sutler's reply to the last `sutler apply` comment that was refused.
	Answer *Answer `json:"answer,omitempty"`

	// Demands are worked out when the revision is made, with each of its plans, and whenever sutler.hcl has changed.
	Demands Demands `json:"demands,omitzero"`

	Plan   *Plan   `json:"plan,omitempty"`
	Waiver *Waiver `json:"waiver,omitempty"`
	// Outdated is the approved plan that a later one differed from.
	Outdated  *Plan      `json:"outdated,omitempty"`
	Approvals []Approval `json:"approvals,omitempty"`
	// Accepted is a reviewer's consent to what the plan does besides what was asked for.
	Accepted *Approval `json:"accepted,omitempty"`
	// BehindRepair is true while its turn waits for another request on the root to be repaired.
	BehindRepair bool `json:"behind_repair,omitempty"`
	// LinkWait says why the approved revision waits for a resource that it uses, or that uses it. It is "" if it does not.
	LinkWait string `json:"link_wait,omitempty"`
	// ApplyPressed is the press on Apply, where the environment asks for one.
	ApplyPressed *Act `json:"ordered,omitempty"`
	// Cleared is true once the final plan has matched. From then on nobody can call the revision back.
	Cleared bool   `json:"cleared,omitempty"`
	Apply   *Apply `json:"apply,omitempty"`
	// FalseStarts counts the applies that were recorded but never began.
	FalseStarts int `json:"false_starts,omitempty"`
	// Hold is nil unless the revision needs a person.
	Hold *Hold `json:"hold,omitempty"`
	// MergeBackoff is nil unless the forge has put the merge off.
	MergeBackoff *Backoff `json:"delay,omitempty"`
	// ForgeWait is nil unless the merge waits for a review on the forge, or for its merge queue.
	ForgeWait *ForgeWait `json:"forge_wait,omitempty"`
	// Pause is nil unless a freeze or a grace period keeps the revision from landing.
	Pause *Pause `json:"pause,omitempty"`
	// Announced are the waits that its authors have been told of since it was approved.
	Announced []AnnouncedWait `json:"announced,omitempty"`
}

// Outcome is how a closed request ended.
type Outcome string

// The outcomes.
const (
	Completed Outcome = "completed"
	Declined  Outcome = "declined"
	Withdrawn Outcome = "withdrawn"
	Reverted  Outcome = "reverted"
)

// Closure records the end of a request.
type Closure struct {
	Act
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`
}

// Draft is a submission that has passed its checks, ready to become a request.
type Draft struct {
	Action   Action
	Resource ResourceID
	Slot     Slot
	Root     RootID
	Reason   string
	Ticket   string
	Edit     Edit
	Names    []UniqueName
	Removed  Content
	Source   Source
	// Lease has no ID where it is new.
	Lease *Lease
	// Applied is what the resource was last applied with.
	Applied Content
	// Submission is as in a Revision.
	Submission string
	// Move is nil unless the draft is for a transfer.
	Move    *Move
	Demands Demands
	Linking Linking
}

// New starts a request.
func New(id ID, d Draft, asked Act) Request {
	r := Request{
		ID: id, Action: d.Action, Resource: d.Resource, Slot: d.Slot, Root: d.Root,
		Reason: d.Reason, Ticket: d.Ticket, Source: d.Source, Asked: asked, Move: d.Move,
		Current: Revision{Number: 1, Purpose: Original, Made: asked, Edit: d.Edit, Names: d.Names, Removed: d.Removed},
	}
	r.Current.Lease, r.Current.Linking = r.ownLease(d.Lease), d.Linking
	r.demand(d.Demands)
	if d.Move != nil {
		r.admit(RoleMembers(d.Move.To.Team))
	}
	if r.EndsAccess() {
		r.admit(RoleMembers(d.Source.EndsAccess.Team))
	}
	r.Original, r.Applied = d.Applied, d.Applied
	r.startFrom(d.Edit.Before)
	r.Proposal().chooseBranch()
	r.note(asked, EventSubmitted, "submitted the request", "")
	return r
}

// ownLease gives a new lease the request's ID, and its ticket.
func (r *Request) ownLease(lease *Lease) *Lease {
	if lease == nil || lease.ID != "" {
		return lease
	}
	named := *lease
	named.ID, named.Ticket = r.ID, r.Ticket
	return &named
}

// startFrom sets what a revert goes back to. A file that was added by hand had no resource, and one that was removed still has.
// A sync goes back to what was applied, since the slot holds the very values that it tried.
func (r *Request) startFrom(slot Content) {
	if slot.Present && !r.Action.Begins() && !r.Action.Traits().AppliesGit {
		r.Original = slot
	}
}

// Revisions lists every revision, oldest first.
func (r *Request) Revisions() []Revision { return append(slices.Clip(r.Past), r.Current) }

// Authors lists the IDs of everyone who chose values for this request.
func (r *Request) Authors() []string {
	var ids []string
	for _, rev := range r.Revisions() {
		for _, author := range rev.authors() {
			if !slices.Contains(ids, author.ID) {
				ids = append(ids, author.ID)
			}
		}
	}
	return ids
}

// AuthorPeople is Authors with each one's name and address. A person may be in it more than once.
func (r *Request) AuthorPeople() []Person {
	var people []Person
	for _, rev := range r.Revisions() {
		people = append(people, rev.authors()...)
	}
	return people
}

// authors are those who chose the revision's values. Retrying chooses none. Whoever made a service account's token could have
// used it, and so counts too.
func (rev Revision) authors() []Person {
	switch {
	case rev.Purpose == Retry, rev.Purpose == Relink:
		return nil
	case rev.Made.TokenMaker.ID != "":
		return []Person{rev.Made.By, rev.Made.TokenMaker}
	}
	return []Person{rev.Made.By}
}

// NeedsRepair reports that main, or the real thing, is ahead of the last good apply. Such a
// request cannot simply be dropped, and no other may land on its root.
func (r *Request) NeedsRepair() bool {
	merged := slices.ContainsFunc(r.Branches, func(b Branch) bool { return b.Merge != nil })
	return r.Closed == nil && (merged || r.everApplied())
}

func (r *Request) everApplied() bool {
	return slices.ContainsFunc(r.Revisions(), func(rev Revision) bool { return rev.Apply != nil })
}

// NeverApplied reports that the request is for a new resource and has applied nothing, so that nothing of the resource can exist yet.
func (r *Request) NeverApplied() bool {
	return r.Action.Begins() && !slices.ContainsFunc(r.Past, func(rev Revision) bool { return rev.Apply != nil })
}

// MadeVersions are the values that real things may have been made from: those before the request, and those that it has
// tried to apply.
func (r *Request) MadeVersions() (versions []Content) {
	for _, rev := range r.Revisions() {
		if !r.Action.Begins() {
			versions = append(versions, r.Applied, rev.Edit.Before, rev.Removed)
		}
		if rev.Apply != nil {
			versions = append(versions, rev.Edit.After)
		}
	}
	return versions
}

// Versions are the MadeVersions, and the values that are asked for now.
func (r *Request) Versions() []Content { return append(r.MadeVersions(), r.Current.Edit.After) }

// LastAskedValues returns the last values that were asked for, whatever a revert has put back since.
func (r *Request) LastAskedValues() (values Content) {
	for _, rev := range r.Revisions() {
		if !rev.Reverts {
			values = rev.Edit.After
		}
	}
	return values
}

// Destroys reports that the revision removes the resource.
func (rev Revision) Destroys() bool { return !rev.Edit.After.Present }

// Values returns the revision's values, or the last ones of a resource that is to go.
func (rev Revision) Values() Content {
	if rev.Destroys() {
		return rev.Removed
	}
	return rev.Edit.After
}

// Reserve sets the real-world names that the current revision holds.
func (r Work) Reserve(names []UniqueName) { r.Current.Names = names }

func (r *Request) close(act Act, outcome Outcome, reason string) {
	r.Closed = &Closure{Act: act, Outcome: outcome, Reason: reason}
	r.Lane, r.Backoff = false, nil
}
