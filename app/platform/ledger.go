package platform

import (
	"maps"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Ledger is one capacity, worked out afresh from the values of every kind that it counts.
// So it cannot drift from them, and a new total counts what was there before it.
type Ledger struct {
	capacity    *settings.Capacity
	environment string
	forms       *LastForms
	holders     []holder
}

// holder is one resource's part of a capacity.
type holder struct {
	*record
	holds draw
	// awaits has a draw for each of the record's pending versions.
	awaits []draw
}

// earlier is what the holder awaits, apart from the newest values.
func (h holder) earlier() []draw { return h.awaits[min(1, len(h.awaits)):] }

// draw is what one version of a resource takes of a capacity, and for which team.
type draw struct {
	settings.Use
	team string
}

// Capacities lists those that a resource draws on: its environment's, and then its target's.
func (s *Snapshot) Capacities(id request.ResourceID, slot request.Slot) []*settings.Capacity {
	environment := s.Catalog.Environment(id.Environment)
	if environment == nil {
		return nil
	}
	place := s.placeOf(id, slot)
	return slices.DeleteFunc(environment.AllCapacities(), func(c *settings.Capacity) bool { return !place.countsIn(c, id.Kind) })
}

// Ledgers returns one for each of those capacities of an environment. usage has to cover every kind that they count.
// A shared map's entries count before any team has them.
func (s *Snapshot) Ledgers(environment string, capacities []*settings.Capacity, usage request.CapacityUsage) []Ledger {
	forms := s.LastForms()
	records := forms.records(environment, settings.CountedKinds(capacities...), usage)
	ledgers := make([]Ledger, len(capacities))
	for i, c := range capacities {
		l := Ledger{capacity: c, environment: environment, forms: forms}
		for _, r := range records {
			h := holder{record: r, holds: l.drawOf(r.id.Kind, r.held)}
			for _, v := range r.pending {
				h.awaits = append(h.awaits, l.drawOf(r.id.Kind, v))
			}
			l.holders = append(l.holders, h)
		}
		ledgers[i] = l
	}
	return ledgers
}

// Capacity returns what the ledger is of.
func (l Ledger) Capacity() *settings.Capacity { return l.capacity }

func (l Ledger) drawOf(kind string, v version) draw {
	if !v.exists || !v.countsIn(l.capacity, kind) {
		return draw{team: v.id.Team}
	}
	return draw{team: v.id.Team, Use: l.capacity.UseOf(kind, v.vars)}
}

// Pools lists the pool that everyone shares, and those of the groups and of these teams, as far as they have totals.
func (l Ledger) Pools(teams ...string) []Pool {
	return l.pools(nil, slices.Sorted(maps.Keys(l.capacity.Totals)), teams)
}

// pools leaves out the newest values that the resource asking, which may be nil, has pending.
func (l Ledger) pools(asking *record, groups, teams []string) (pools []Pool) {
	c := l.capacity
	if c.Total != nil {
		pools = append(pools, Pool{Size: *c.Total})
	}
	for _, group := range groups {
		pools = append(pools, Pool{Group: group, Size: c.Totals[group]})
	}
	for _, team := range teams {
		if total, has := c.TeamTotal(team); has {
			pools = append(pools, Pool{Team: team, Size: total})
		}
	}
	for i := range pools {
		p := &pools[i]
		p.Capacity, p.Environment = c, l.environment
		for _, h := range l.holders {
			if h.record == asking {
				h.awaits = h.earlier()
			}
			p.add(h)
		}
	}
	return pools
}

// add counts what a resource holds of the pool, and what its open request would add to that.
func (p *Pool) add(h holder) {
	held := p.most(h.holds)
	p.Held += held
	p.Pending += max(p.most(h.awaits...)-held, 0)

	isUnknown := func(d draw) bool { return d.Unknown && p.isFor(d.team) }
	unknown := isUnknown(h.holds) || slices.ContainsFunc(h.awaits, isUnknown)
	if unknown && !slices.Contains(p.UnknownKinds, h.id.Kind) {
		p.UnknownKinds = append(p.UnknownKinds, h.id.Kind)
	}
}
