package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
)

// Capacity is `sutler capacity`.
type Capacity struct {
	Output     `embed:""`
	Connection `embed:""`
}

// Run prints the ledger.
func (cmd Capacity) Run(ctx context.Context, t Terminal) error {
	ledger, err := ask[api.Ledger](ctx, t, cmd.Connection, call{path: "/ledger"})
	if err != nil {
		return err
	}
	return cmd.show(t, ledger, func(s *sheet) {
		poolTable.section(s, "Capacity", ledger.Capacity)
		for _, pool := range ledger.Capacity {
			if pool.Incomplete {
				s.note("Not fully counted", poolName(pool)+": a type of resource has an error, so nothing is free until the platform team fixes it.")
			}
		}
		if len(ledger.Holdings) > 0 {
			holdingTable.section(s, "Who uses it", ledger.Holdings)
		}
		leaseTable.section(s, "Temporary", ledger.Leases)
		if len(ledger.Costs) > 0 {
			costTable.section(s, "Estimated cost", ledger.Costs)
		}
	})
}

var poolTable = table[api.Pool]{
	header: "NAME,TOTAL,IN USE,REQUESTED,FREE",
	row: func(p api.Pool) []string {
		return []string{poolName(p), amount(p.Total, p.Unit), amount(p.Held, p.Unit), amount(p.Pending, p.Unit), amount(p.Free, p.Unit)}
	},
	empty: "The platform team has set no limits on capacity.",
}

var holdingTable = table[api.Holding]{
	header: "RESOURCE,CAPACITY,IN USE,REQUESTED",
	row: func(h api.Holding) []string {
		resource := h.Resource
		if h.FromTeam != "" {
			resource += " (transfer from team " + h.FromTeam + ")"
		}
		capacity := withTarget(strings.TrimSpace(h.Group+" "+h.Capacity), h.Target)
		return []string{resource, capacity, amount(h.Held, h.Unit), amount(h.Pending, h.Unit)}
	},
}

// withTarget marks the name of a capacity that covers only one target.
func withTarget(name, target string) string {
	if target == "" {
		return name
	}
	return name + " (" + target + ")"
}

var leaseTable = table[api.Lease]{
	header: "RESOURCE,ID,WHAT",
	row:    func(l api.Lease) []string { return []string{l.Resource, l.ID, leaseText(l)} },
	empty:  "Nothing has an end date.",
}

var costTable = table[api.TeamCost]{
	header: "TEAM,PER MONTH,RESOURCES WITHOUT A PRICE",
	row: func(c api.TeamCost) []string {
		return []string{c.Team, fmt.Sprintf("%.2f %s", c.Monthly, c.Currency), strconv.Itoa(c.Unpriced)}
	},
}
