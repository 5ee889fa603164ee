package api

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// Ledger is what has been given out, as far as the caller may see it.
type Ledger struct {
	Capacity []Pool     `json:"capacity"`
	Leases   []Lease    `json:"leases"`
	Costs    []TeamCost `json:"costs" doc:"Estimates for a month. Empty without prices."`
}

// Pool is one total of a capacity.
type Pool struct {
	Name        string  `json:"name"`
	Environment string  `json:"environment"`
	Team        string  `json:"team,omitempty" doc:"Only in a team's own total."`
	Group       string  `json:"group,omitempty" doc:"Only in the total for one value of a field, such as a GPU type."`
	Unit        string  `json:"unit,omitempty"`
	Total       float64 `json:"total"`
	Held        float64 `json:"held" doc:"Applied."`
	Pending     float64 `json:"pending" doc:"What open requests add."`
	Free        float64 `json:"free" doc:"Below 0 where the total was lowered under what is held."`
}

// TeamCost is the estimate for a team's applied resources.
type TeamCost struct {
	Team          string             `json:"team"`
	Monthly       float64            `json:"monthly"`
	Currency      string             `json:"currency"`
	ByEnvironment map[string]float64 `json:"by_environment"`
	Unpriced      int                `json:"unpriced" doc:"Resources that are left out for want of a price."`
}

// Extension asks for a later end.
type Extension struct {
	ExpiresAt string `json:"expires_at,omitempty" doc:"The default adds as long as the lease was first asked for."`
}

type extensionInput struct {
	ResourcePath
	Lease string `path:"lease"`
	Body  *Extension
}

func (s *server) ledgerRoutes() {
	route(s, get("get-ledger", "/ledger", "Read the capacities, the leases and each team's estimated cost"), s.ledger)
	extend := post("extend", resourcePath+"/leases/{lease}/extend", "Ask for a later end of a lease")
	route(s, withStatus(http.StatusCreated, extend), s.extend)
}

func (s *server) extend(ctx context.Context, a access.Actor, in *extensionInput) (*requestOutput, error) {
	body := cmp.Or(in.Body, &Extension{})
	lease := request.ID(request.CleanName(in.Lease))
	return s.answer(s.portal.Requests.Extend(ctx, a, request.ResourceID(in.ResourcePath), lease, body.ExpiresAt))
}

func (s *server) ledger(ctx context.Context, a access.Actor, _ *struct{}) (*withBody[Ledger], error) {
	l, err := s.portal.Resources.Ledger(ctx, a)
	if err != nil {
		return nil, err
	}
	out := Ledger{Capacity: []Pool{}, Leases: []Lease{}, Costs: []TeamCost{}}
	for _, p := range slices.Concat(l.Pools, l.TeamPools) {
		out.Capacity = append(out.Capacity, Pool{
			Name: p.Name, Environment: p.Environment, Team: p.Team, Group: p.Group, Unit: p.Unit,
			Total: p.Size, Held: p.Held, Pending: p.Pending, Free: p.Free(),
		})
	}
	for _, leased := range l.Leases {
		out.Leases = append(out.Leases, leaseOf(leased.Resource, leased.Lease))
	}
	for _, spending := range l.Spending {
		out.Costs = append(out.Costs, teamCostOf(spending))
	}
	return &withBody[Ledger]{out}, nil
}

func teamCostOf(spending resources.Spending) TeamCost {
	cost := TeamCost{
		Team:          spending.Team,
		Monthly:       roundToCents(spending.Total.Amount),
		Currency:      spending.Total.Currency,
		ByEnvironment: map[string]float64{},
		Unpriced:      spending.Unpriced,
	}
	for _, part := range spending.ByEnvironment {
		cost.ByEnvironment[part.Environment] = roundToCents(part.Amount)
	}
	return cost
}

func roundToCents(amount float64) float64 { return math.Round(amount*100) / 100 }
