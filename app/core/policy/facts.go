package policy

import (
	"encoding/json"
	"fmt"

	"github.com/open-policy-agent/opa/v1/util"
)

const factsKey = "sutler"

// Facts is what a plan does not say. Policies read it as data.sutler, so the JSON names are public.
type Facts struct {
	Request     RequestFacts     `json:"request"`
	Team        TeamFacts        `json:"team"`
	Environment EnvironmentFacts `json:"environment"`
}

// RequestFacts describes the request that the plan is for.
type RequestFacts struct {
	ID        string `json:"id"`
	Action    string `json:"action"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Reason    string `json:"reason"`
	Ticket    string `json:"ticket"`
	Requester string `json:"requester"`
	Reverts   bool   `json:"reverts"`
	// Target is the one that the resource is in, or "".
	Target string `json:"target"`
	// FromTeam and ToTeam are "" unless the plan is for a transfer.
	FromTeam string `json:"from_team"`
	ToTeam   string `json:"to_team"`
	// Values is a JSON object. Nil is an empty one.
	Values json.RawMessage `json:"values"`
	// Capacity is how much those values take of each capacity, by its name.
	Capacity map[string]float64 `json:"capacity"`
}

// TeamFacts describes the team that has the resource once the plan is applied. For a transfer, that is the receiving team.
type TeamFacts struct {
	Name   string   `json:"name"`
	Groups []string `json:"groups"`
}

// EnvironmentFacts describes the environment that would change.
type EnvironmentFacts struct {
	Name      string `json:"name"`
	Approvals int    `json:"approvals"`
}

// value returns the facts as OPA's store takes them. What is empty is never null: count(null) is undefined, and its rule
// would not fire.
func (f Facts) value() (any, error) {
	if len(f.Request.Values) == 0 {
		f.Request.Values = json.RawMessage("{}")
	}
	if f.Request.Capacity == nil {
		f.Request.Capacity = map[string]float64{}
	}
	if f.Team.Groups == nil {
		f.Team.Groups = []string{}
	}
	var value any = f
	if err := util.RoundTrip(&value); err != nil {
		return nil, fmt.Errorf("encode the request for the policies: %w", err)
	}
	return value, nil
}
