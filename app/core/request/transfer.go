package request

import (
	"cmp"
	"strings"
	"time"
)

// Move is where a transfer takes a resource. The request's own Resource and Slot are where it comes from. Its root, and so its
// state, stays the same.
type Move struct {
	// To is the address in the receiving team. It has another name only where that team has a resource of the old one.
	To   ResourceID `json:"to"`
	Slot Slot       `json:"slot"`
	// Recorded is true once Sutler has tried to put the new owner on the branch of owners.
	Recorded bool `json:"recorded,omitempty"`
}

// Transfers reports that the current revision gives the resource to another team. The revert of a transfer does not.
func (r *Request) Transfers() bool {
	return r.Move != nil && !r.Current.Reverts && !r.Current.Destroys()
}

// Destination is the address that the resource has once the current revision is applied.
func (r *Request) Destination() ResourceID {
	if r.Transfers() {
		return r.Move.To
	}
	return r.Resource
}

// DestinationSlot is the slot that the resource has once the current revision is applied.
func (r *Request) DestinationSlot() Slot {
	if r.Transfers() {
		return r.Move.Slot
	}
	return r.Slot
}

// Destination is Request.Destination for a draft.
func (d Draft) Destination() ResourceID {
	if d.Move != nil {
		return d.Move.To
	}
	return d.Resource
}

// MovesFile reports that the request is about two files: the one that the resource leaves, and the one that it gets.
func (r *Request) MovesFile() bool { return r.Move != nil && r.Move.Slot.File != r.Slot.File }

// Files lists the files that the request may change.
func (r *Request) Files() []string {
	if r.MovesFile() {
		return []string{r.Slot.File, r.Move.Slot.File}
	}
	return []string{r.Slot.File}
}

// Address is where the request's resource is now. That is Resource, unless this request or a later one has transferred it.
func (r *Request) Address() ResourceID { return cmp.Or(r.MovedTo, r.Resource) }

// ResourceMoved records on a request that its resource has a new address, and lets the new team read the request.
func (r Work) ResourceMoved(to ResourceID) {
	r.MovedTo = to
	if to == r.Resource {
		r.MovedTo = ResourceID{}
	}
	r.admit(RoleMembers(to.Team))
}

// OwnerUnrecorded reports that the request transfers an entry without any commit, so that git does not know the new owner yet.
func (r *Request) OwnerUnrecorded() bool {
	return r.Transfers() && !r.Move.Recorded && !r.Slot.Traits().NamesTeam && r.LatestMR() == nil
}

// OwnerRecorded records that the branch of owners has the new owner or, with a refusal, that it never will.
func (r Work) OwnerRecorded(refusal string, now time.Time) {
	move := *r.Move
	move.Recorded = true
	r.Move = &move
	if refusal != "" {
		r.note(Act{At: now}, EventOwnerNotRecorded, "could not record the new owner in git", refusal+
			" The transfer goes on. If the database is ever lost, an admin has to give the entry to team "+move.To.Team+" by hand.")
	}
}

// AboutTransfer reports that the notice is about a request for a transfer. Its Resource is then the address that the resource leaves.
func (n Notice) AboutTransfer() bool {
	return n.Request != "" && strings.HasPrefix(n.Title, traits[Transfer].Verb+" ")
}

// WaitsForTeams reports that the request is in review, and that it is the turn of a team's own people and not the platform's.
func (r Review) WaitsForTeams() bool {
	if r.AwaitsOwners() {
		return true
	}
	for _, role := range r.Called() {
		if role == RoleLeads(r.Resource.Team) || role == RoleSpeakers(r.Destination().Team) {
			return true
		}
	}
	return false
}
