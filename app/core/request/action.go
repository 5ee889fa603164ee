package request

import "slices"

// Action is what a request does to its resource.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Sync   Action = "sync"
	Delete Action = "delete"
	// Import makes a resource of something that exists.
	Import Action = "import"
	// Forget ends a resource, and keeps the real thing.
	Forget Action = "forget"
)

// Actions lists every action.
var Actions = []Action{Create, Update, Sync, Delete, Import, Forget}

// Begins reports that there is no resource before the request.
func (a Action) Begins() bool { return a == Create || a == Import }

// Ends reports that there is none after it.
func (a Action) Ends() bool { return a == Delete || a == Forget }

// Source says where a request's values were taken from. The zero Source is the requester's own choice.
type Source struct {
	// Environment is the one that they are promoted from.
	Environment string `json:"environment,omitempty"`
	// Request is the earlier one that they roll back to.
	Request ID `json:"request,omitempty"`
	// Drift is true where they keep what was changed outside Sutler.
	Drift bool `json:"drift,omitempty"`
	// Expiry is the lease that Sutler takes back with them.
	Expiry ID `json:"expiry,omitempty"`
	// Extension is true where they stay as they are, and a lease gets a later end.
	Extension bool `json:"extension,omitempty"`
}

// Caveat says what such a request does not do, or is "".
func (s Source) Caveat() string {
	switch {
	case s.Environment != "":
		return "The settings come from " + s.Environment + ". No data is copied."
	case s.Request != "":
		return "This rolls back to earlier settings. It restores settings, not data."
	case s.Expiry != "":
		return "This ends a lease. If a reviewer rejects it, the team keeps what was leased for good."
	case s.Extension:
		return "This only moves the end of a lease."
	case s.Drift:
		return "This writes into git what was changed outside Sutler. If the values are right, the plan changes nothing. " +
			"Otherwise the request names what is not kept."
	}
	return ""
}

// Imports reports that the current revision takes over what exists.
func (r *Request) Imports() bool { return r.Reimports || r.Action == Import && !r.Current.Reverts }

// Forgets reports that the current revision lets the real thing go on unmanaged. So does the revert of a request that
// did not make that thing.
func (r *Request) Forgets() bool {
	spares := r.Action == Forget || r.Action == Import || r.Current.LetsGo ||
		r.Action == Create && slices.ContainsFunc(r.Past, Revision.sparesTheThing)
	return r.Current.Destroys() && spares
}

// sparesTheThing reports that the revision has found the real thing in the state, or may have imported it or let it go.
func (rev Revision) sparesTheThing() bool {
	if rev.Plan == nil {
		return false
	}
	onlyImports := rev.Plan.Summary.Import > 0 && rev.Plan.Summary.Add == 0
	return rev.Plan.Found || rev.Apply != nil && (rev.LetsGo || onlyImports)
}

// Deletes reports that the current revision destroys the resource.
func (r *Request) Deletes() bool { return r.Current.Destroys() && !r.Forgets() }
