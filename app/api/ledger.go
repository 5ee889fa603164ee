package api

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// Ledger is what has been given out, as far as the caller may see it.
type Ledger struct {
	Capacity []Pool     `json:"capacity"`
	Holdings []Holding  `json:"holdings" doc:"How much of each capacity each resource has. It lists only the resources that you can see."`
	Leases   []Lease    `json:"leases"`
	Costs    []TeamCost `json:"costs" doc:"Each team's estimated cost for a month. It is empty if there are no prices."`
}

// Pool is one total of a capacity.
type Pool struct {
	Name        string  `json:"name"`
	Environment string  `json:"environment"`
	Target      string  `json:"target,omitempty" doc:"The target, if this capacity covers only that account, region or cluster."`
	Team        string  `json:"team,omitempty" doc:"The team, if this is one team's share of the capacity."`
	Group       string  `json:"group,omitempty" doc:"The value of a field, such as a GPU type, if this total is only for that value."`
	Unit        string  `json:"unit,omitempty"`
	Total       float64 `json:"total"`
	Held        float64 `json:"held" doc:"How much the resources that exist have."`
	Pending     float64 `json:"pending" doc:"How much open requests would add."`
	Free        float64 `json:"free" doc:"How much is left. It is negative if more is in use or requested than the total allows."`
	Incomplete  bool    `json:"incomplete,omitempty" doc:"True if a kind has an error, so that more may be in use than is counted. Nothing is free until it is fixed."`
}

// Holding is how much of one capacity one resource has.
type Holding struct {
	Capacity    string       `json:"capacity" doc:"The capacity's name."`
	Environment string       `json:"environment"`
	Target      string       `json:"target,omitempty" doc:"The target, if this capacity covers only that account, region or cluster."`
	Group       string       `json:"group,omitempty" doc:"The value of a field, such as a GPU type, if the capacity is divided by that."`
	Unit        string       `json:"unit,omitempty"`
	Team        string       `json:"team" doc:"It is empty for an entry in a shared file that no team owns."`
	Resource    string       `json:"resource" doc:"The resource's address, ENV/TEAM/KIND/NAME."`
	FromTeam    string       `json:"from_team,omitempty" doc:"The team that has the resource now, if this is what an open transfer would bring. It is pending only for the receiving team's own limit."`
	Held        float64      `json:"held" doc:"How much the resource has now."`
	Pending     float64      `json:"pending" doc:"How much its open request would add."`
	Ends        []HoldingEnd `json:"ends" doc:"When temporary amounts are given back, the earliest first."`
}

// HoldingEnd says when a part of a Holding is given back.
type HoldingEnd struct {
	ExpiresAt time.Time `json:"expires_at"`
	Amount    string    `json:"amount,omitempty" doc:"It is left out if the whole resource is temporary."`
}

// TeamCost is the estimate for a team's applied resources.
type TeamCost struct {
	Team          string             `json:"team"`
	Monthly       float64            `json:"monthly"`
	Currency      string             `json:"currency"`
	ByEnvironment map[string]float64 `json:"by_environment"`
	Unpriced      int                `json:"unpriced" doc:"How many resources are not counted because they have no price."`
}

// Extension asks for a later end.
type Extension struct {
	ExpiresAt string `json:"expires_at,omitempty" doc:"The new end date. If you leave it out, the lease is extended by the length of time that was first requested."`
}

type extensionInput struct {
	ResourcePath
	Lease string `path:"lease"`
	Body  *Extension
}

func (s *server) ledgerRoutes() {
	route(s, get("get-ledger", "/ledger", "Read the capacity in use, what is temporary, and each team's estimated cost"), s.ledger)
	extend := post("extend", resourcePath+"/leases/{lease}/extend", "Request a later end date for something temporary")
	route(s, withStatus(http.StatusCreated, extend), s.extend)
}

func (s *server) extend(ctx context.Context, a access.Actor, in *extensionInput) (*requestOutput, error) {
	body := cmp.Or(in.Body, &Extension{})
	lease := request.ID(request.CleanName(in.Lease))
	return s.answerFor(a)(s.portal.Bundles.ExtendResource(ctx, a, request.ResourceID(in.ResourcePath), lease, body.ExpiresAt))
}

func (s *server) ledger(ctx context.Context, a access.Actor, _ *struct{}) (*withBody[Ledger], error) {
	l, err := s.portal.Resources.Ledger(ctx, a)
	if err != nil {
		return nil, err
	}
	out := Ledger{Capacity: []Pool{}, Holdings: []Holding{}, Leases: []Lease{}, Costs: []TeamCost{}}
	for _, p := range slices.Concat(l.Pools, l.TeamPools) {
		out.Capacity = append(out.Capacity, poolOf(p))
	}
	for _, holding := range l.Holdings {
		out.Holdings = append(out.Holdings, holdingOf(holding))
	}
	for _, leased := range l.Leases {
		out.Leases = append(out.Leases, leaseOf(leased.Resource, leased.Lease))
	}
	for _, spending := range l.Spending {
		out.Costs = append(out.Costs, teamCostOf(spending))
	}
	return &withBody[Ledger]{out}, nil
}

func poolOf(p platform.Pool) Pool {
	return Pool{
		Name: p.Name, Environment: p.Environment, Target: p.Target, Team: p.Team, Group: p.Group, Unit: p.Unit,
		Total: p.Size, Held: p.Held, Pending: p.Pending, Free: p.Free(), Incomplete: p.Incomplete(),
	}
}

func holdingOf(h resources.Holding) Holding {
	out := Holding{
		Capacity:    h.Part.Name,
		Environment: h.Part.Environment,
		Target:      h.Part.Target,
		Group:       h.Part.Group,
		Unit:        h.Part.Unit,
		Team:        h.Resource.Team,
		Resource:    h.Resource.String(),
		FromTeam:    h.FromTeam,
		Held:        h.Part.Held,
		Pending:     h.Part.Pending,
		Ends:        []HoldingEnd{},
	}
	for _, end := range h.Ends {
		out.Ends = append(out.Ends, HoldingEnd{ExpiresAt: end.Until.UTC(), Amount: end.Amount})
	}
	return out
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
