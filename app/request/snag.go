package request

import (
	"fmt"

	"github.com/sutler-portal/sutler/app/fault"
)

// Snag is a common cause of a failed plan or apply, which Sutler explains in its own words. The values are a stored format.
type Snag string

// The snags.
const (
	Protected Snag = "protected"
	NotEmpty  Snag = "not_empty"
	Exists    Snag = "exists"
	Missing   Snag = "missing"
	Locked    Snag = "locked"
)

// Explanation is "" for no snag.
func (s Snag) Explanation() string {
	return map[Snag]string{
		Protected: "The plan would destroy something that the platform team has protected with prevent_destroy. They have to lift that in the module first.",
		NotEmpty: "The bucket still holds objects, or earlier versions of them, and Sutler never empties one. " +
			"Empty it and retry. If your access has gone already, a revert brings it back.",
		Exists:  "Something of this name exists already, and Sutler does not take it over unasked.",
		Locked:  "The state is locked, so nothing was changed. Someone else is applying this root, or an interrupted apply has left its lock, which an admin can release.",
		Missing: "There is nothing of this name to import. Check the name and the values, or ask for a new one instead.",
	}[s]
}

// Snag is what has stopped the request, if that is one.
func (r *Request) Snag() Snag {
	switch rev := r.Current; {
	case r.Closed != nil:
	case rev.Hold != nil:
		return rev.Hold.Snag
	case rev.Apply != nil:
		return rev.Apply.Snag
	}
	return ""
}

// CanImportInstead says why the request cannot be turned into an import, or nil.
func (r *Request) CanImportInstead() error {
	if r.Action != Create || r.Snag() != Exists && r.Phase() != Interrupted || r.Current.Reverts {
		return fault.Conflict("Only a request that has found its name in use, or was interrupted while creating it, can be turned into an import.")
	}
	return nil
}

// ImportInstead starts a revision that takes over what is in the way, with the same values.
func (r *Request) ImportInstead(act Act, note string) error {
	if err := r.CanImportInstead(); err != nil {
		return err
	}
	edit := r.Current.Edit
	if b := r.Branch(); b != nil && b.Merge != nil {
		edit.Before = edit.After
	}
	r.Action = Import
	r.revise(Revision{Purpose: Amendment, Made: act, Edit: edit, Names: r.Current.Names, Lease: r.Current.Lease})
	r.handOver(act, EventAmended, fmt.Sprintf("asked to import what exists instead (revision %d)", r.Current.Number), note)
	return nil
}
