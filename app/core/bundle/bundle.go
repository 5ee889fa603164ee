// Package bundle is a set of resources that a team has asked for as one. Each request for a bundle is a batch of ordinary requests.
//
// The JSON names in this package are a stored format. Add to them; never rename.
package bundle

import (
	"cmp"
	"slices"

	"github.com/sutler-portal/sutler/app/core/batch"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Action is what a request does to a bundle.
type Action string

// The actions.
const (
	Create  Action = "create"
	Promote Action = "promote"
	Extend  Action = "extend"
	Delete  Action = "delete"
	// Undo takes back what a request has applied that could not be finished.
	Undo Action = "undo"
)

var verbs = map[Action]string{Create: "Create", Promote: "Promote", Extend: "Extend", Delete: "Delete", Undo: "Undo"}

// Bundle is one team's instance of a bundle block, with the parts that the block had when it was asked for.
type Bundle struct {
	// ID has the name of the bundle block as its kind.
	ID    request.ResourceID `json:"id"`
	Label string             `json:"label"`
	// Parts has each part after those that it comes after.
	Parts []Part `json:"parts"`
}

// Part is one resource of a bundle.
type Part struct {
	Name     string             `json:"name"`
	Label    string             `json:"label"`
	Resource request.ResourceID `json:"resource"`
	// After names the parts that are made before this one, and deleted after it.
	After []string `json:"after,omitempty"`
}

// Part returns the part of that name, or nil.
func (b Bundle) Part(name string) *Part {
	if i := slices.IndexFunc(b.Parts, func(p Part) bool { return p.Name == name }); i >= 0 {
		return &b.Parts[i]
	}
	return nil
}

// ComesAfter reports whether a part needs another one, be it only by way of a third.
func (b Bundle) ComesAfter(name, earlier string) bool {
	reached := []string{name}
	for i := 0; i < len(reached); i++ {
		part := b.Part(reached[i])
		if part == nil {
			continue
		}
		for _, before := range part.After {
			if !slices.Contains(reached, before) {
				reached = append(reached, before)
			}
		}
	}
	return slices.Contains(reached[1:], earlier)
}

// Details are what a request for a bundle has that another batch has not.
type Details struct {
	Action Action `json:"action"`
	Bundle Bundle `json:"bundle"`
	// From is the request that a promotion starts from, or that an undo takes back.
	From request.BatchID `json:"from,omitempty"`
}

// Request is one change to a bundle.
type Request struct {
	batch.Group
	Details
}

// NewRequest starts a request that has no members yet.
func NewRequest(id request.BatchID, d Details, asked request.Act) Request {
	at, where := d.Bundle.ID, " in "
	if d.Action == Promote {
		where = " to "
	}
	title := verbs[d.Action] + " " + d.Bundle.Label + " " + at.Name + " for " + at.Team + where + at.Environment
	return Request{Group: batch.Group{Batch: batch.Batch{ID: id, Title: title, Asked: asked}}, Details: d}
}

// Removes reports whether the request takes parts away, which it does in the reverse order.
func (d Details) Removes() bool { return d.Action == Delete || d.Action == Undo }

// AddPart makes r the member for a part. Parts are added in the order in which they land, and any may be left out.
// reviewers is as in request.Part.
func (q *Request) AddPart(part Part, r *request.Request, reviewers string) {
	place := request.Part{Name: part.Name, Label: part.Label, Reverts: r.Current.Reverts, Reviewers: reviewers}
	for _, other := range q.Places {
		later, earlier := part.Name, other.Name
		if q.Removes() {
			later, earlier = earlier, later
		}
		if q.Action != Extend && q.Bundle.ComesAfter(later, earlier) {
			place.After = append(place.After, other.Request)
		}
	}
	q.Reason = cmp.Or(q.Reason, r.Reason)
	q.Add(r, place)
}
