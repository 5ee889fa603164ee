package request

import "cmp"

// Placement is what Sutler has to know of a resource to plan it, and what neither its address nor its values say.
// It is stored with the resource's slot. A file of its own also records it, in comments: see package layout.
type Placement struct {
	// Target is the account, region or cluster that the resource is in. It is "" for one that was made without a target.
	Target string `json:"target,omitempty"`
	// OriginalTeam is the team that the resource was made for, while it belongs to another. Its real names and its state go by that team.
	OriginalTeam string `json:"original_team,omitempty"`
	// OriginalName is the name that it was made with, while a transfer has given it another. Its module never gets the new one.
	OriginalName string `json:"original_name,omitempty"`
}

// OriginalID returns the address that a resource with this placement was made at.
func (p Placement) OriginalID(id ResourceID) ResourceID {
	id.Team, id.Name = cmp.Or(p.OriginalTeam, id.Team), cmp.Or(p.OriginalName, id.Name)
	return id
}

// After returns the placement of a resource that is transferred from one address to another.
func (p Placement) After(from, to ResourceID) Placement {
	original := p.OriginalID(from)
	p.OriginalTeam, p.OriginalName = "", ""
	if original.Team != to.Team {
		p.OriginalTeam = original.Team
	}
	if original.Name != to.Name {
		p.OriginalName = original.Name
	}
	return p
}

// WithTeam returns the address of the same resource in that team.
func (id ResourceID) WithTeam(team string) ResourceID {
	id.Team = team
	return id
}
