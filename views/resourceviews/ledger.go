package resourceviews

import (
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/ui"
)

// Ledger is the view model of the ledger.
type Ledger struct {
	Pools, TeamPools []platform.Pool
	Leases           []Lease
	Spending         []resources.Spending
}

// Lease is a lease with the resource that has it.
type Lease struct {
	request.Lease
	Resource request.ResourceID
}

// byEnvironment lists what a team spends in each environment.
func byEnvironment(s resources.Spending) string {
	var parts []string
	for _, part := range s.ByEnvironment {
		parts = append(parts, part.String()+" in "+part.Environment)
	}
	return strings.Join(parts, ", ")
}

// unpricedNote goes after an estimate that leaves resources out. It is "" for one that does not.
func unpricedNote(s resources.Spending) string {
	if s.Unpriced == 0 {
		return ""
	}
	return ", without " + ui.Count(s.Unpriced, "resource") + " with no price"
}
