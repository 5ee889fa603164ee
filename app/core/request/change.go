package request

// Change is what a revision asks for, as far as that decides whose approval it needs.
type Change struct {
	Action   Action
	Resource ResourceID
	// Target is as in the resource's Placement.
	Target string
	// Applied is what the resource was last applied with. Values are those asked for, or the last ones of a resource that is to go.
	Applied, Values Content
	// Destroys is true if there is no resource afterwards.
	Destroys bool
	// Receiver is the team that is given the resource, or "".
	Receiver string
	// EndsLease is true if Sutler takes back what was leased.
	EndsLease bool
}

// Change describes the current revision.
func (r *Request) Change() Change {
	rev := r.Current
	c := Change{
		Action: r.Action, Resource: r.Resource, Target: r.Slot.Target, Applied: r.Applied, Values: rev.Values(), Destroys: rev.Destroys(),
		EndsLease: r.Source.Expiry != "" && !rev.Reverts,
	}
	if r.Transfers() {
		c.Receiver = r.Move.To.Team
	}
	return c
}

// Change describes the revision that the draft would become.
func (d Draft) Change() Change {
	r := New("", d, Act{})
	return r.Change()
}
