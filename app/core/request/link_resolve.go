package request

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Unresolved reports that a linked field of the current revision has no value yet.
func (r *Request) Unresolved() bool { return len(r.Current.Linking.Pending) > 0 }

// AwaitsTargetApply reports that the request can be planned only once a resource that it uses has been applied.
func (r *Request) AwaitsTargetApply() bool { return r.Unresolved() && r.Current.Linking.AfterApply }

// FollowsLinks reports whether the current revision is meant to have the outputs as they are now. One that only takes something back,
// or moves a resource or a date, keeps the values that it has.
func (r *Request) FollowsLinks() bool {
	rev := r.Current
	return !rev.Destroys() && !rev.Reverts && r.Move == nil && !r.Rework().aboutLease() && !r.EndsAccess()
}

// AwaitTargetApply records that a pending output is not in its resource's plan.
func (r Work) AwaitTargetApply() { r.Current.Linking.AfterApply = true }

// Resolved gives the pending fields their values. Nothing has been pushed or planned yet, so it stays the same revision.
func (r Work) Resolved(values Content, taken map[string]json.RawMessage, now time.Time) {
	if r.Next() != Resolve || !r.Unresolved() {
		return
	}
	rev := &r.Current
	pending := rev.Linking.Pending
	rev.Edit.After, rev.Linking = values, Linking{Taken: taken, Moved: rev.Linking.Moved}
	r.note(Act{At: now}, EventLinked, "filled in the outputs that the request uses", describeLinks(pending))
}

// Relinked starts a revision with the present values of outputs that have changed since the current one was made.
func (r Work) Relinked(values Content, taken map[string]json.RawMessage, changed []Link, now time.Time) {
	rev := r.Current
	if rev.Apply != nil || rev.Cleared {
		return
	}
	edit := Edit{Before: rev.Edit.Before, After: values}
	if b := r.Branch(); b == nil || b.Merge != nil {
		edit.Before = rev.Edit.After
	}
	if r.Action.Traits().AppliesGit && edit.Writes() {
		r.Action = Update
	}
	act := Act{At: now}
	r.Rework().revise(Revision{
		Purpose: Relink, Made: act, Edit: edit, Names: rev.Names, Lease: rev.Lease, Shares: rev.Shares,
		Linking: Linking{Taken: taken, Moved: rev.Linking.Moved},
	})
	r.note(act, EventLinked, fmt.Sprintf("took the new value of an output that the request uses (revision %d)", r.Current.Number),
		describeLinks(changed)+" The new plan has to be approved.")
}

func describeLinks(links []Link) string {
	var sentences []string
	for _, link := range links {
		sentences = append(sentences, link.Field+" comes from the output "+link.Output+" of "+link.To.String()+".")
	}
	return strings.Join(sentences, " ")
}

// WaitForLinks records why an approved request waits for another resource: for one that it uses to exist, or for its users to go.
// It is "" once that is over.
func (r Work) WaitForLinks(why string) { r.Current.LinkWait = why }

// linkDelay is Delay for a request whose next step is Resolve.
func (r *Request) linkDelay() Delay {
	switch {
	case !r.Unresolved():
		return Delay{ForLinks, r.Current.LinkWait}
	case !r.Current.Linking.AfterApply:
		return Delay{}
	}
	link := r.Current.Linking.Pending[0]
	return Delay{ForLinks, "It uses a value that is known only once " + link.To.String() + " has been created. " +
		"Sutler makes its plan then, and that plan has to be approved too."}
}
