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
	// Transfer gives a resource to another team.
	Transfer Action = "transfer"
)

// Actions lists every action.
var Actions = []Action{Create, Update, Sync, Delete, Import, Forget, Transfer}

// SyncReason is the reason of a sync for which the requester gives none.
const SyncReason = "Apply the configuration as it is in the repository."

// Traits say what an action is. Code asks for a trait, so that a new action is one more row in the table below.
type Traits struct {
	// Verb starts the request's title. Commits carry titles, so it is a stored format.
	Verb string
	// Begins is true if there is no resource before the request, and Ends if there is none after it.
	Begins, Ends bool
	// Routine is true if the action only sets values, and leaves the rest to the module. Only such a request can be
	// approved by a rule, or promoted from another environment.
	Routine bool
	// ComparesWithLastApply is true if its page has to say what else it applies, such as a changed module.
	ComparesWithLastApply bool
	// AppliesGit is true if it writes nothing, and applies what git holds.
	AppliesGit bool
	// Destroys is true if it is under the environment's rules for deletions: a ticket, a grace period or a ban.
	Destroys bool
	// StateOnly is true if it changes what the state knows, and nothing real. An external applier cannot do that.
	StateOnly bool
	// Moves is true if it gives the resource another address, and leaves its values as they are.
	Moves bool
	// ForOrphans is true if an admin may ask for it in the place of a team that is gone.
	ForOrphans bool
	// Consequence completes the sentence that asks for the resource's name to be typed. It is "" if nobody is asked.
	Consequence string
}

var traits = map[Action]Traits{
	Create: {Verb: "Create", Begins: true, Routine: true},
	Update: {Verb: "Change", Routine: true, ComparesWithLastApply: true},
	Sync:   {Verb: "Sync", AppliesGit: true},
	Delete: {Verb: "Delete", Ends: true, Destroys: true, ForOrphans: true, Consequence: "you want to delete it, with any data in it."},
	Import: {Verb: "Import", Begins: true, StateOnly: true},
	Forget: {Verb: "Stop managing", Ends: true, StateOnly: true, ForOrphans: true, Consequence: "you want Sutler to stop managing it."},

	Transfer: {Verb: "Transfer", Moves: true, ComparesWithLastApply: true, ForOrphans: true},
}

// Traits returns the action's row in the table.
func (a Action) Traits() Traits { return traits[a] }

// Begins reports that there is no resource before the request.
func (a Action) Begins() bool { return traits[a].Begins }

// Ends reports that there is no resource after the request.
func (a Action) Ends() bool { return traits[a].Ends }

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
	// TakeOver is true where an admin asks in the place of a team that is gone.
	TakeOver bool `json:"take_over,omitempty"`
	// EndsAccess is another team's resource, whose team asks that this one stops using it.
	EndsAccess ResourceID `json:"ends_access,omitzero"`
}

// Caveat says what such a request does not do, or is "".
func (s Source) Caveat() string {
	switch {
	case s.Environment != "":
		return "The settings come from " + s.Environment + ". No data is copied."
	case s.Request != "":
		return "This request goes back to earlier settings. It restores settings, not data."
	case s.Expiry != "":
		return "This request takes back something temporary, because its end date has passed. " +
			"If a reviewer rejects the request, the team keeps it permanently."
	case s.TakeOver:
		return "An admin made this request, because the resource's team had been removed."
	case s.EndsAccess != ResourceID{}:
		return "Team " + s.EndsAccess.Team + " made this request, to end the use of its resource " + s.EndsAccess.String() + "."
	case s.Extension:
		return "This request only changes the end date."
	case s.Drift:
		return "This request keeps a change that was made outside Sutler, by saving it in the configuration. " +
			"If the values match the real resource, the resource stays as it is. If they do not, the request lists what it would undo."
	}
	return ""
}

// Imports reports that the current revision takes over what exists.
func (r *Request) Imports() bool { return r.Reimports || r.Action == Import && !r.Current.Reverts }

// Forgets reports that the current revision lets the real thing go on unmanaged. So does the revert of a request that
// did not make that thing.
func (r *Request) Forgets() bool {
	foundItThere := r.Action.Begins() && slices.ContainsFunc(r.Past, Revision.didNotCreate)
	return r.Current.Destroys() && (r.Action.Traits().StateOnly || r.Current.ForgetsInstead || foundItThere)
}

// didNotCreate reports that the real thing is not this revision's work: it was in the state already, or may have been
// imported or forgotten.
func (rev Revision) didNotCreate() bool {
	if rev.Plan == nil {
		return false
	}
	onlyImports := rev.Plan.Summary.Import > 0 && rev.Plan.Summary.Add == 0
	return rev.Plan.Found || rev.Apply != nil && (rev.ForgetsInstead || onlyImports)
}

// DeletesOnPurpose reports that the request is for a deletion, and that its current revision is no revert of that.
// The environment's rules for deletions hold only then, and not for the revert of a create.
func (r *Request) DeletesOnPurpose() bool { return r.Action.Traits().Destroys && r.Deletes() }

// Creates reports that the current revision is meant to make the real thing.
func (r *Request) Creates() bool { return r.Action == Create && !r.Current.Destroys() }

// Deletes reports that the current revision destroys the resource.
func (r *Request) Deletes() bool { return r.Current.Destroys() && !r.Forgets() }
