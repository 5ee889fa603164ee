package batch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// CheckSeal refuses a consent that is not for the plans which the members have now.
func (g *Group) CheckSeal(seen string) error {
	switch seal := g.SealText(); {
	case g.Closed():
		return g.errClosed()
	case seal == "":
		return fault.Conflict("Not every part has its plan yet. Wait for the plans, and review them.")
	case strings.TrimSpace(seen) != seal:
		return fault.Conflict("Those are not the current plans. A part has changed after you read it. Review all parts again.")
	}
	return nil
}

// Eligible lists the open members that check has nothing against. If there is none, it returns the refusal that says the most:
// that of a member in the given phase, if there is one.
func (g *Group) Eligible(phase request.Phase, check func(*request.Request) error) ([]*request.Request, error) {
	if g.Closed() {
		return nil, g.errClosed()
	}
	var eligible []*request.Request
	var inPhase, other error
	for _, r := range g.Open() {
		switch err := check(r); {
		case err == nil:
			eligible = append(eligible, r)
		case fault.Is(err, fault.KindNotFound): // The person may not see this member.
		case r.Phase() == phase:
			inPhase = cmp.Or(inPhase, err)
		default:
			other = cmp.Or(other, err)
		}
	}
	if len(eligible) > 0 {
		return eligible, nil
	}
	return nil, cmp.Or(inPhase, other, fault.Conflict("No part is waiting for you."))
}

// CanRecall says why it is too late to reject or cancel the batch as a whole, or nil.
func (g *Group) CanRecall() error {
	if g.Closed() {
		return g.errClosed()
	}
	if err := g.checkAtRest(); err != nil {
		return err
	}
	if slices.ContainsFunc(g.Open(), (*request.Request).NeedsRepair) {
		return fault.Conflict("A part has been merged or applied, and is not finished. So the whole can no longer be cancelled or rejected.")
	}
	return nil
}

// CanUndo says why what the batch has applied cannot be taken back now, or nil.
func (g *Group) CanUndo() error {
	applied := func(r *request.Request) bool { return r.NeedsRepair() || r.Phase() == request.Done }
	switch {
	case g.UndoneBy != "":
		return fault.Conflict("Someone has asked to undo this already.")
	case g.Phase() == request.Done:
		return fault.Conflict("All parts are done, so there is nothing unfinished to undo. Ask to delete them instead.")
	case !slices.ContainsFunc(g.Members, applied):
		return fault.Conflict("No part has been merged or applied, so there is nothing to undo.")
	}
	return g.checkAtRest()
}

// checkAtRest refuses while a member is past the point at which it could be called back.
func (g *Group) checkAtRest() error {
	for _, r := range g.Open() {
		if r.Phase() == request.Applying || r.Proposal().InMergeQueue() {
			return fault.Conflict(`The part "%s" is being applied. Wait for the result.`, r.Part.Label)
		}
	}
	return nil
}

func (g *Group) errClosed() error {
	return fault.Conflict("This request is closed. %s", g.WaitingFor())
}
