package api

import (
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Guardrails are what the platform team's rules have made of a request.
type Guardrails struct {
	Policy    *Policy        `json:"policy,omitempty" doc:"Left out until there is a plan, and where the platform repo has no policies."`
	LosesData bool           `json:"loses_data" doc:"If true, a consent needs confirm."`
	Losses    []request.Loss `json:"losses,omitempty" doc:"The changes that the kind declares to lose data, besides what is destroyed."`
	Caution   string         `json:"caution,omitempty" doc:"Where the plan falls short of the title, such as a drift that is not all kept."`
	MayRemain bool           `json:"may_remain,omitempty" doc:"If true, something may exist that the state lacks, and so is not destroyed."`
	Advice    string         `json:"advice,omitempty" doc:"The kind's, for a plan that destroys something."`
	Rule      string         `json:"approved_by_rule,omitempty"`
	Unruled   string         `json:"not_by_rule,omitempty" doc:"Why a rule that is meant for such requests does not approve this one."`
	Cost      *request.Cost  `json:"cost,omitempty" doc:"An estimate for a month. Left out without prices."`
	Lease     *Lease         `json:"lease,omitempty" doc:"The one that it asks for, or extends."`
	ExpiresAt time.Time      `json:"expires_at,omitzero" doc:"When that lease ends."`
}

// Policy is the verdict on a plan.
type Policy struct {
	Denials  []string `json:"denials"`
	Warnings []string `json:"warnings"`
	Failure  string   `json:"failure,omitempty" doc:"Why there is no verdict."`
	WaivedBy string   `json:"waived_by,omitempty"`
}

// Lease is a grant with an end.
type Lease struct {
	ID        string            `json:"id"`
	Resource  string            `json:"resource" doc:"ENV/TEAM/KIND/NAME"`
	ExpiresAt time.Time         `json:"expires_at"`
	Raises    map[string]string `json:"raises,omitempty" doc:"What is taken back then, by field. Left out where the whole resource is deleted."`
}

func leaseOf(id request.ResourceID, l request.Lease) Lease {
	out := Lease{ID: string(l.ID), Resource: id.String(), ExpiresAt: l.Until.UTC(), Raises: map[string]string{}}
	for _, raise := range l.Raises {
		out.Raises[raise.Field] = raise.By
	}
	return out
}

func guardrailsOf(r *request.Request) Guardrails {
	var g Guardrails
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
