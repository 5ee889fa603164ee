package resources

import (
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Needs says, by action, whose approvals a request from a resource's page will need. An extension of a lease is an Update.
// It has "" for an action that needs only the platform reviewers.
type Needs map[request.Action]string

// Needs works out who would be asked about the requests that have no form, and so no preview.
func (s *Service) Needs(a access.Actor, d ResourceDetail) (Needs, error) {
	main, err := s.source.Main()
	if err != nil {
		return nil, err
	}
	needs := Needs{}
	form, err := main.LastForm(d.ID, d.Slot)
	if err != nil || main.Catalog.Environment(d.ID.Environment) == nil {
		return needs, nil //nolint:nilerr // Nothing can be requested then, and the page says why.
	}
	var applied request.Content
	if !d.AppliedAt.IsZero() {
		applied = request.Holding(d.Applied)
	}
	inGit, _ := main.ReadSlot(d.Slot) // The request would say why it cannot be read.
	if !inGit.Present {
		inGit = applied
	}
	for _, action := range []request.Action{request.Update, request.Sync, request.Delete, request.Forget} {
		change := request.Change{
			Actions: []request.Action{action}, Resource: d.ID, Target: d.Slot.Target,
			Applied: applied, Values: inGit, InGit: inGit, Destroys: action.Ends(),
		}
		if action == request.Sync && !applied.Present { // A file that was added by hand becomes a new resource.
			change.Actions = []request.Action{request.Create}
		}
		demands := main.Catalog.Demands(form, change)
		needs[action] = demands.Needs()
		if slices.ContainsFunc(demands.Others, func(q request.Requirement) bool { return slices.Contains(a.Roles(), q.Role) }) {
			needs[action] += " If you make the request, your own approval does not count."
		}
	}
	return needs, nil
}
