package resources

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Spending estimates what a team's applied resources cost in a month.
type Spending struct {
	Team  string
	Total request.Money
	// ByEnvironment has the environments that have prices, in the order of sutler.hcl.
	ByEnvironment []EnvironmentCost
	// Unpriced counts the resources that are left out because they have no price.
	Unpriced int
}

// EnvironmentCost is one part of a Spending.
type EnvironmentCost struct {
	Environment string
	request.Money
}

// Spending estimates the cost of the resources that the actor may see, for one team or with "" for each. The team that
// spends most comes first. It returns nothing without prices.
func (s *Service) Spending(ctx context.Context, a access.Actor, team string) ([]Spending, error) {
	main, err := s.source.Main()
	if err != nil {
		return nil, err
	}
	prices := newPriceList(main)
	if len(prices.environments) == 0 {
		return nil, nil
	}
	all, err := s.store.Resources(ctx, store.ResourceFilter{Scope: listing.Scope(a), Search: listing.Search{Team: team}})
	if err != nil {
		return nil, fmt.Errorf("list the resources: %w", err)
	}
	byTeam := map[string]*Spending{}
	for _, r := range all {
		if byTeam[r.ID.Team] == nil {
			byTeam[r.ID.Team] = prices.nothingSpent(r.ID.Team)
		}
		prices.charge(byTeam[r.ID.Team], r)
	}
	var list []Spending
	for _, spending := range byTeam {
		list = append(list, *spending)
	}
	slices.SortFunc(list, func(x, y Spending) int {
		return cmp.Or(cmp.Compare(y.Total.Amount, x.Total.Amount), cmp.Compare(x.Team, y.Team))
	})
	return list, nil
}

// priceList prices resources by one commit of main.
type priceList struct {
	// environments are those that have prices.
	environments []settings.Environment
	forms        *platform.LastForms
}

func newPriceList(main *platform.Snapshot) priceList {
	priced := slices.DeleteFunc(slices.Clone(main.Catalog.Environments), func(e settings.Environment) bool { return !e.HasPrices() })
	return priceList{environments: priced, forms: main.LastForms()}
}

func (p priceList) nothingSpent(team string) *Spending {
	zero := request.Money{Currency: p.environments[0].Currency}
	spending := &Spending{Team: team, Total: zero}
	for _, environment := range p.environments {
		spending.ByEnvironment = append(spending.ByEnvironment, EnvironmentCost{Environment: environment.Name, Money: zero})
	}
	return spending
}

// charge adds a resource's monthly cost to its team's spending, or counts it as unpriced.
func (p priceList) charge(spending *Spending, r request.Resource) {
	i := slices.IndexFunc(p.environments, func(e settings.Environment) bool { return e.Name == r.ID.Environment })
	form := p.forms.Of(r.ID, r.Slot)
	if i < 0 || form == nil {
		spending.Unpriced++
		return
	}
	amount, known := form.Monthly(&p.environments[i], request.Holding(r.Applied))
	if !known {
		spending.Unpriced++
		return
	}
	spending.Total.Amount += amount
	spending.ByEnvironment[i].Amount += amount
}
