package platform

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Share is one resource's part of a capacity, within one group if the capacity has groups.
type Share struct {
	// Resource has no team if it is an entry that nobody has claimed.
	Resource request.ResourceID
	// FromTeam is "" unless this is what an open transfer would bring to Resource's team. It names the team that has it now.
	FromTeam string
	// Part has the Held and the Pending of that resource alone, and no Size.
	Part Pool

	held version
}

// Shares lists what each resource holds or has pending, in the order of their IDs.
// A resource that is being transferred is listed for both teams.
func (l Ledger) Shares() []Share {
	var shares []Share
	for _, h := range l.holders {
		shares = append(shares, l.sharesOf(h, h.id)...)
		if len(h.pending) > 0 && h.pending[0].id.Team != h.id.Team {
			shares = append(shares, l.sharesOf(h, h.pending[0].id)...)
		}
	}
	slices.SortStableFunc(shares, func(x, y Share) int { return cmp.Compare(x.Resource.String(), y.Resource.String()) })
	return shares
}

// sharesOf returns a resource's share under one of its addresses, in each group that it draws on.
func (l Ledger) sharesOf(h holder, address request.ResourceID) []Share {
	groups := slices.Collect(maps.Keys(h.holds.Amounts))
	for _, d := range h.awaits {
		groups = slices.AppendSeq(groups, maps.Keys(d.Amounts))
	}
	slices.Sort(groups)

	var shares []Share
	for _, group := range slices.Compact(groups) {
		own := Pool{Team: address.Team, Group: group}
		own.add(h)
		share := Share{
			Resource: address,
			Part:     Pool{Capacity: l.capacity, Environment: l.environment, Group: group, Held: own.Held, Pending: own.Pending},
			held:     h.held,
		}
		if address.Team != h.id.Team {
			share.FromTeam = h.id.Team
		}
		if own.Held+own.Pending > 0 {
			shares = append(shares, share)
		}
	}
	return shares
}

// ShareEnd says when some of a Share is given back.
type ShareEnd struct {
	Until time.Time
	// Amount is a quantity, such as "4" or "16Gi". It is "" where the whole resource is leased.
	Amount string
}

// EndsBy says what each of the resource's leases takes back of the share. The lease that ends soonest has to come first,
// since a lease on the number of replicas takes back less once a lease on the size of each has ended.
func (s Share) EndsBy(leases []request.Lease) []ShareEnd {
	if s.Part.Held == 0 {
		return nil
	}
	var ends []ShareEnd
	vars, left := s.held.vars, s.Part.Held
	for _, lease := range leases {
		if lease.Whole() {
			ends = append(ends, ShareEnd{Until: lease.Until})
			continue
		}
		vars = settings.WithoutRaises(vars, lease.Raises)
		after := s.Part.UseOf(s.Resource.Kind, vars).Of(s.Part.Group)
		if back := left - after; back > slack {
			ends = append(ends, ShareEnd{Until: lease.Until, Amount: cmp.Or(s.asAsked(lease), s.Part.Amount(back))})
		}
		left = after
	}
	return ends
}

// asAsked returns a lease's amount as its request wrote it, or "" if the capacity counts something other than that.
func (s Share) asAsked(lease request.Lease) string {
	counts := s.Part.CountsOf(s.Resource.Kind)
	i := slices.IndexFunc(lease.Raises, func(raise request.Raise) bool { return raise.Field == counts[0].Field })
	if len(counts) > 1 || !counts[0].AsWritten() || i < 0 {
		return ""
	}
	return lease.Raises[i].By
}
