package api

import (
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Guardrails are what the platform team's rules have made of a request.
type Guardrails struct {
	Policy    *Policy        `json:"policy,omitempty" doc:"What the platform team's policies say about the plan. It is left out if there is no plan yet, or no policy."`
	LosesData bool           `json:"loses_data" doc:"True if the plan loses data. A reviewer then has to send the resource's name as confirm."`
	Losses    []request.Loss `json:"losses,omitempty" doc:"Changes that lose data although they destroy nothing, such as a shorter retention."`
	Caution   string         `json:"caution,omitempty" doc:"A warning that the plan does less than the request's title says."`
	MayRemain bool           `json:"may_remain,omitempty" doc:"True if something may exist that Sutler has no record of. That would not be deleted."`
	Advice    string         `json:"advice,omitempty" doc:"The platform team's advice for a plan that destroys something."`
	Rule      string         `json:"approved_by_rule,omitempty" doc:"The rule that approved the request. requirements says whose approvals it stands in for."`
	Unruled   string         `json:"not_by_rule,omitempty" doc:"Why a rule that is meant for such requests does not approve this one."`
	Cost      *request.Cost  `json:"cost,omitempty" doc:"The estimated cost for a month. It is left out if there are no prices."`
	Lease     *Lease         `json:"lease,omitempty" doc:"What the request makes temporary, or extends."`
	ExpiresAt time.Time      `json:"expires_at,omitzero" doc:"The end date of that lease."`

	Requirements []Requirement `json:"requirements" doc:"Whose approvals the request needs, and how many it has. The one named approvals is always among them."`
}

// Policy is the verdict on a plan.
type Policy struct {
	Denials  []string `json:"denials"`
	Warnings []string `json:"warnings"`
	Failure  string   `json:"failure,omitempty" doc:"Why the policies could not be checked."`
	WaivedBy string   `json:"waived_by,omitempty"`
}

// Lease is a grant with an end.
type Lease struct {
	ID        string            `json:"id"`
	Resource  string            `json:"resource" doc:"The resource's address, ENV/TEAM/KIND/NAME."`
	ExpiresAt time.Time         `json:"expires_at"`
	Raises    map[string]string `json:"raises,omitempty" doc:"The amounts that are removed at the end date, by field. It is left out if the whole resource is temporary."`
}

func leaseOf(id request.ResourceID, l request.Lease) Lease {
	out := Lease{ID: string(l.ID), Resource: id.String(), ExpiresAt: l.Until.UTC(), Raises: map[string]string{}}
	for _, raise := range l.Raises {
		out.Raises[raise.Field] = raise.By
	}
	return out
}

func guardrailsOf(r *request.Request) Guardrails {
	g := Guardrails{Requirements: requirementsOf(r)}
	rev := r.Current
	if rev.Lease != nil {
		g.Lease = new(leaseOf(r.Resource, *rev.Lease))
		g.ExpiresAt = rev.Lease.Until.UTC()
	}
	p := rev.Plan
	if p == nil {
		return g
	}
	g.LosesData = p.LosesData()
	g.Losses = p.Losses
	g.Caution = r.Wording().Caution().String()
	g.MayRemain = r.MayRemain()
	g.Advice = p.Advice
	g.Unruled = p.WhyNoRule
	g.Cost = p.Cost
	if rev.ApprovedByRule() {
		g.Rule = rev.Approvals[0].Rule
	}
	if p.Policy != nil {
		g.Policy = &Policy{Denials: orEmpty(p.Policy.Denials), Warnings: orEmpty(p.Policy.Warnings), Failure: p.Policy.Failure}
	}
	if rev.Waived() {
		g.Policy.WaivedBy = rev.Waiver.By.Name
	}
	return g
}
