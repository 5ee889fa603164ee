package resourceviews

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/ui"
)

// Ledger is the view model of the ledger.
type Ledger struct {
	Pools, TeamPools []platform.Pool
	// Overdrawn are those of both lists of which more is held and asked for than there is.
	Overdrawn []platform.Pool
	Holdings  listing.Paged[resources.Holding]
	Leases    []Lease
	Spending  []resources.Spending
}

// Lease is a lease with the resource that has it.
type Lease struct {
	request.Lease
	Resource request.ResourceID
}

// heldOf names the capacity of a holding, and also the resource's kind if the capacity counts several.
func heldOf(h resources.Holding) string {
	if len(settings.CountedKinds(h.Part.Capacity)) == 1 {
		return h.Part.Title()
	}
	return h.Resource.Kind + " · " + h.Part.Title()
}

// unknownKinds lists the kinds whose faults leave any of the pools incomplete.
func (l Ledger) unknownKinds() []string {
	var kinds []string
	for _, pool := range slices.Concat(l.Pools, l.TeamPools) {
		kinds = append(kinds, pool.UnknownKinds...)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// untilWhen says for how long a resource holds its amount.
func untilWhen(h resources.Holding) string {
	if h.FromTeam != "" {
		return "Being transferred from team " + h.FromTeam
	}
	if h.Part.Held == 0 {
		return "Not allocated yet"
	}
	var parts []string
	for _, end := range h.Ends {
		if end.Amount == "" {
			parts = append(parts, "Until "+request.EndDate(end.Until))
		} else {
			parts = append(parts, end.Amount+" of these until "+request.EndDate(end.Until))
		}
	}
	return cmp.Or(strings.Join(parts, "; "), "No end date")
}

// byEnvironment lists what a team spends in each environment where it spends anything.
func byEnvironment(s resources.Spending) string {
	var parts []string
	for _, part := range s.ByEnvironment {
		if part.Amount > 0 {
			parts = append(parts, part.String()+" in "+part.Environment+".")
		}
	}
	return strings.Join(parts, " ")
}

// unpricedNote goes after an estimate that leaves resources out. It is "" for one that does not.
func unpricedNote(s resources.Spending) string {
	if s.Unpriced == 0 {
		return ""
	}
	return "This leaves out " + ui.Count(s.Unpriced, "resource") + " with no price."
}
