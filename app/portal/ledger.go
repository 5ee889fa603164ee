package portal

import (
	"cmp"
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// pools returns what the resource would draw on with these values. refusal is nil if there is enough.
func (p *Portal) pools(ctx context.Context, main *platform.Snapshot, id request.ResourceID, values request.Content) (pools []platform.Pool, refusal, err error) {
	if len(main.Capacities(id)) == 0 {
		return nil, nil, nil
	}
	books, err := p.Store.Books(ctx, id)
	pools, refusal = main.Ask(id, values, books)
	return pools, refusal, err
}

// admissions ask again as the draft is stored, since another request may have taken the last of a capacity meanwhile.
func (p *Portal) admissions(d request.Draft) ([]store.Admission, error) {
	main, err := p.Source.Main()
	if err != nil || len(main.Capacities(d.Resource)) == 0 {
		return nil, err
	}
	return []store.Admission{func(books request.Books) error {
		_, refusal := main.Ask(d.Resource, d.Edit.After, books)
		return refusal
	}}, nil
}

// Ledger is what has been given out, as far as one person may see it.
type Ledger struct {
	// Pools are those of whole environments, and TeamPools those of teams that use any, or that the person is in.
	Pools, TeamPools []platform.Pool
	Leases           []store.Leased
	// Spending has the dearest team first. It is empty without prices.
	Spending []Spending
}

// Spending estimates what a team's applied resources cost in a month.
type Spending struct {
	Team  string
	Total request.Money
	// ByEnvironment has those that have prices, in the order of sutler.hcl.
	ByEnvironment []EnvironmentCost
	// Unpriced counts the resources that are left out for want of a price.
	Unpriced int
}

// EnvironmentCost is one part of a Spending.
type EnvironmentCost struct {
	Environment string
	request.Money
}

// Ledger returns the capacities, leases and costs of the teams that the actor knows.
func (p *Portal) Ledger(ctx context.Context, a access.Actor) (l Ledger, err error) {
	main, err := p.Source.Main()
	facets, facetsErr := p.Facets(a)
	if err := cmp.Or(err, facetsErr); err != nil {
		return l, err
	}
	for _, environment := range facets.Environments {
		for _, kind := range facets.Kinds {
			if err := p.addPools(ctx, a, main, request.ResourceID{Environment: environment, Kind: kind}, facets.Teams, &l); err != nil {
				return l, err
			}
		}
	}
	if l.Leases, err = p.Store.LeasesIn(ctx, scope(a)); err == nil {
		l.Spending, err = p.spending(ctx, a, main, "")
	}
	return l, err
}

func (p *Portal) addPools(ctx context.Context, a access.Actor, main *platform.Snapshot, id request.ResourceID, teams []string, l *Ledger) error {
	if len(main.Capacities(id)) == 0 {
		return nil
	}
	books, err := p.Store.Books(ctx, id)
	for _, ledger := range main.Ledgers(id, books) {
		for _, pool := range ledger.Pools(teams...) {
			if id.Team = pool.Team; pool.Team == "" {
				l.Pools = append(l.Pools, pool)
			} else if a.Can(access.See, id) && (a.InTeam(pool.Team) || pool.Held+pool.Pending > 0) {
				l.TeamPools = append(l.TeamPools, pool)
			}
		}
	}
	return err
}

// spending is for one team, or with "" for all that the actor sees.
func (p *Portal) spending(ctx context.Context, a access.Actor, main *platform.Snapshot, team string) (list []Spending, err error) {
	priced := slices.DeleteFunc(slices.Clone(main.Catalog.Environments), func(e catalog.Environment) bool { return len(e.Prices) == 0 })
	if len(priced) == 0 {
		return nil, nil
	}
	resources, err := p.Store.Resources(ctx, store.ResourceFilter{Scope: scope(a), Search: store.Search{Team: team}})
	teams, forms := map[string]*Spending{}, map[request.ResourceID]*catalog.Form{}
	for _, r := range resources {
		s := teams[r.ID.Team]
		if s == nil {
			s = &Spending{Team: r.ID.Team, Total: request.Money{Currency: priced[0].Currency}}
			for _, e := range priced {
				s.ByEnvironment = append(s.ByEnvironment, EnvironmentCost{e.Name, s.Total})
			}
			teams[s.Team] = s
		}
		like := request.ResourceID{Environment: r.ID.Environment, Team: r.ID.Team, Kind: r.ID.Kind}
		if _, seen := forms[like]; !seen {
			forms[like], _ = main.LastForm(like) // A kind that is broken has no estimate.
		}
		i := slices.IndexFunc(priced, func(e catalog.Environment) bool { return e.Name == r.ID.Environment })
		amount, known := 0.0, false
		if i >= 0 && forms[like] != nil {
			amount, known = forms[like].Monthly(&priced[i], request.Holding(r.Applied))
		}
		if !known {
			s.Unpriced++
			continue
		}
		s.Total.Amount, s.ByEnvironment[i].Amount = s.Total.Amount+amount, s.ByEnvironment[i].Amount+amount
	}
	for _, s := range teams {
		list = append(list, *s)
	}
	slices.SortFunc(list, func(x, y Spending) int {
		return cmp.Or(cmp.Compare(y.Total.Amount, x.Total.Amount), cmp.Compare(x.Team, y.Team))
	})
	return list, err
}
