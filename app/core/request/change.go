package request

// Change is what a revision asks for, as far as that decides whose approval it needs.
type Change struct {
	// Actions are the request's action, and every other that the revision amounts to.
	Actions  []Action
	Resource ResourceID
	// Target is as in the resource's Placement.
	Target string
	// Applied is what the resource was last applied with. Values are those asked for, or the last ones of a resource that is to go.
	Applied, Values Content
	// InGit is what the slot held before the request. It differs from Applied after an edit by hand.
	InGit Content
	// Destroys is true if there is no resource afterwards.
	Destroys bool
	// Receiver is the team that is given the resource, or "".
	Receiver string
	// Extends is the lease that gets a later end, or nil.
	Extends *Lease
	// EndsLease is true if Sutler takes back what was leased.
	EndsLease bool
	// Forgets is true if the real thing goes on unmanaged.
	Forgets bool
	Linking Linking
	// EndsAccess is true if another team takes back the use of its resource.
	EndsAccess bool
}

// Change describes the current revision.
func (r *Request) Change() Change {
	rev := r.Current
	c := Change{
		Actions: r.amountsTo(), Resource: r.Resource, Target: r.Slot.Target, Applied: r.Applied, Values: rev.Values(), InGit: r.Original,
		Destroys: rev.Destroys(), EndsLease: r.Source.Expiry != "" && !rev.Reverts,
		EndsAccess: r.EndsAccess() && !rev.Reverts, Forgets: r.Forgets(), Linking: rev.Linking,
	}
	if r.Transfers() {
		c.Receiver = r.Move.To.Team
	}
	if r.Source.Extension {
		c.Extends = rev.Lease
	}
	return c
}

// amountsTo lists the actions that the current revision has the effect of, so that no other way to the same end needs fewer approvals.
func (r *Request) amountsTo() []Action {
	actions := []Action{r.Action}
	leasesWhole := r.Current.Lease != nil && r.Current.Lease.Whole()
	if r.Imports() {
		actions = append(actions, Import)
	}
	if r.Action == Import || r.Source.Extension && leasesWhole { // The team gets a resource, or gets it for longer.
		actions = append(actions, Create)
	}
	if r.Action.Begins() && leasesWhole { // Sutler will delete it without asking again.
		actions = append(actions, Delete)
	}
	if r.Current.ForgetsInstead {
		actions = append(actions, Forget)
	}
	return actions
}

// Change describes the revision that the draft would become.
func (d Draft) Change() Change {
	r := New("", d, Act{})
	return r.Change()
}
