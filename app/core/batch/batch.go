// Package batch is a parent over ordinary requests, its members, which are decided on together and land in an order.
//
// A batch can only keep a member from landing. It applies nothing itself, and an approval of a batch is an ordinary approval of
// each member. Its phase and its seal are derived from its members. The package does no I/O and reads no clock.
//
// The JSON names in this package are a stored format. Add to them; never rename.
package batch

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Batch is what is stored of a batch besides its members.
type Batch struct {
	ID     request.BatchID `json:"id"`
	Title  string          `json:"title"`
	Reason string          `json:"reason"`
	Asked  request.Act     `json:"asked"`
	// Places lists the members, each after those that it waits for.
	Places []Place `json:"places"`
	// Released is when every member first had all its consents. Until then it is zero, and no member lands.
	Released time.Time `json:"released,omitzero"`
	// UndoneBy is the batch that takes back what this one has applied, or "".
	UndoneBy request.BatchID `json:"undone_by,omitempty"`
	// Told is what people have been notified of.
	Told Told `json:"told,omitzero"`
}

// Place names one member. Its label is kept here too, because an undo takes a member over into another batch.
type Place struct {
	Request request.ID `json:"request"`
	Name    string     `json:"name"`
	Label   string     `json:"label"`
}

// Group is a batch with its members, in the order of its Places.
type Group struct {
	Batch
	Members []*request.Request
}

// Add makes a request the batch's next member. part needs no batch and no title.
func (g *Group) Add(r *request.Request, part request.Part) {
	part.Batch, part.Title = g.ID, g.Title
	r.Membership().Join(part)
	g.Places = append(g.Places, Place{Request: r.ID, Name: part.Name, Label: part.Label})
	g.Members = append(g.Members, r)
}

// Member returns the member with that ID, or nil.
func (g *Group) Member(id request.ID) *request.Request {
	if i := slices.IndexFunc(g.Members, func(r *request.Request) bool { return r.ID == id }); i >= 0 {
		return g.Members[i]
	}
	return nil
}

// Open lists the members that are not closed, and that no other batch has taken over.
func (g *Group) Open() []*request.Request {
	return slices.DeleteFunc(slices.Clone(g.Members), func(r *request.Request) bool { return r.Closed != nil || r.Part.Batch != g.ID })
}

// Closed reports that nothing more will happen in the batch.
func (g *Group) Closed() bool { return len(g.Open()) == 0 }

// Phase derives where the batch stands. A member that has stopped shows only once the others have gone as far as they can.
func (g *Group) Phase() request.Phase {
	open := g.Open()
	if len(open) == 0 {
		return g.closedPhase()
	}
	if g.planning() {
		return request.Planning
	}
	moving := slices.ContainsFunc(open, isMoving)
	for _, phase := range []request.Phase{request.Failed, request.Interrupted, request.Held} {
		if !moving && g.FirstIn(phase) != nil {
			return phase
		}
	}
	switch {
	case g.FirstIn(request.InReview) != nil:
		return request.InReview
	case g.FirstIn(request.Applying) != nil, moving && len(open) < len(g.Members):
		return request.Applying
	case !slices.ContainsFunc(open, func(r *request.Request) bool { return !g.PlannedLater(r) }):
		return request.Applying // The apply that they wait for has only just ended.
	}
	return request.Approved
}

func (g *Group) closedPhase() request.Phase {
	ended := g.unfulfilled()
	switch {
	case g.UndoneBy != "":
		return request.Cancelled
	case ended == nil:
		return request.Done
	case ended.Closed.Outcome == request.Declined:
		return request.Rejected
	}
	return request.Cancelled
}

// FirstIn returns the first open member in that phase, or nil.
func (g *Group) FirstIn(phase request.Phase) *request.Request {
	for _, r := range g.Open() {
		if r.Phase() == phase {
			return r
		}
	}
	return nil
}

// isMoving reports that the request is landing, or will be as soon as a worker is free.
func isMoving(r *request.Request) bool {
	cause := r.Delay().Cause
	return r.Phase() == request.Applying || r.Phase() == request.Approved && r.Review().MayLand() && (cause == 0 || cause == request.ForLane)
}

// planning reports that a member's plan is on its way.
func (g *Group) planning() bool {
	return slices.ContainsFunc(g.Open(), func(r *request.Request) bool {
		return r.Phase() == request.Planning && !g.PlannedLater(r) && !g.stalled(r)
	})
}

// awaitingOwners returns a member that cannot be planned until another team has agreed to share a resource, or nil.
func (g *Group) awaitingOwners() *request.Request {
	if i := slices.IndexFunc(g.Members, (*request.Request).AwaitsOwners); i >= 0 {
		return g.Members[i]
	}
	return nil
}

// unfulfilled returns a member that has ended otherwise than the batch wants, or nil. One that a person closed comes first.
func (g *Group) unfulfilled() (found *request.Request) {
	for _, r := range g.Members {
		if r.Closed == nil || r.Membership().Fulfilled() {
			continue
		}
		if found == nil || found.Closed.By.ID == "" && r.Closed.By.ID != "" {
			found = r
		}
	}
	return found
}

// Seal digests the members' seals. It is the zero Seal while a plan is on its way.
func (g *Group) Seal() request.Seal {
	if g.planning() {
		return request.Seal{}
	}
	edit, code, changes := sha256.New(), sha256.New(), sha256.New()
	for _, r := range g.Members {
		seal := r.Seal()
		_, _ = fmt.Fprintf(edit, "%s %d %s\n", r.ID, r.Current.Number, seal.Edit) // A hash takes every write.
		_, _ = fmt.Fprintln(code, seal.Code)
		_, _ = fmt.Fprintln(changes, seal.Changes)
	}
	return request.Seal{
		Edit: fmt.Sprintf("%.16x", edit.Sum(nil)), Code: fmt.Sprintf("%.16x", code.Sum(nil)), Changes: fmt.Sprintf("%.16x", changes.Sum(nil)),
	}
}

// SealText is the seal as people send it back, or "" while there is none.
func (g *Group) SealText() string {
	if seal := g.Seal(); seal != (request.Seal{}) {
		return seal.String()
	}
	return ""
}

// Summary adds up the plans of the members that have one.
func (g *Group) Summary() (sum request.Summary) {
	for _, r := range g.Members {
		if p := r.Current.Plan; p != nil {
			sum.Add += p.Summary.Add
			sum.Change += p.Summary.Change
			sum.Destroy += p.Summary.Destroy
			sum.Import += p.Summary.Import
			sum.Forget += p.Summary.Forget
		}
	}
	return sum
}

// Status digests where each member stands. It stays the same through the saves that a reader would not notice.
func (g *Group) Status() string {
	digest := sha256.New()
	for _, r := range g.Members {
		// A hash takes every write.
		_, _ = fmt.Fprintln(digest, r.Current.Number, r.Phase(), r.Seal(), len(r.Current.Approvals), r.Wording().WaitingFor())
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}
