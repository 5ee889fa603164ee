package resources

import (
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Needs says whose approvals a request from a resource's page will need. It has "" for one that needs only the platform reviewers.
type Needs struct {
	ByAction map[request.Action]string
	// ToExtend goes by the ID of the lease.
	ToExtend map[request.ID]string
}

// Needs works out who would be asked about the requests that have no form, and so no preview.
func (s *Service) Needs(a access.Actor, d ResourceDetail) (Needs, error) {
	main, err := s.source.Main()
	if err != nil {
		return Needs{}, err
	}
	needs := Needs{ByAction: map[request.Action]string{}, ToExtend: map[request.ID]string{}}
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
	sentence := func(change request.Change) string {
		demands := main.Catalog.Demands(form, change)
		if slices.ContainsFunc(demands.Others, func(q request.Requirement) bool { return slices.Contains(a.Roles(), q.Role) }) {
			return demands.Needs() + " If you make the request, your own approval does not count."
		}
		return demands.Needs()
	}
	sync := request.Draft{Action: request.Sync, Resource: d.ID, Slot: d.Slot, Applied: applied}
	sync.Edit = request.Edit{Before: inGit, After: inGit}
	for _, lease := range d.Leases {
		extension := sync
		extension.Action, extension.Source, extension.Lease = request.Update, request.Source{Extension: true}, &lease
		needs.ToExtend[lease.ID] = sentence(extension.Change())
	}
	for _, action := range []request.Action{request.Delete, request.Forget} {
		removal := sync
		removal.Action, removal.Edit.After, removal.Removed = action, request.Content{}, inGit
		needs.ByAction[action] = sentence(removal.Change())
	}
	if !applied.Present { // A file that was added by hand becomes a new resource.
		sync.Action = request.Create
	}
	needs.ByAction[request.Sync] = sentence(sync.Change())
	return needs, nil
}
