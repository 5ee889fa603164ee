package requests

import (
	"context"
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

// Preview is a validation with what the form shows beside it. Nothing that it adds decides whether a submission is accepted.
type Preview struct {
	Validation
	// Base holds the values that the form starts from.
	Base tfvars.Values
	// InactiveFields names the fields whose condition does not hold.
	InactiveFields []string
	// Changed are the fields that the submission changes.
	Changed []valuediff.Row
	// DiffersFromSource are the fields in which a promotion differs from the environment that it comes from.
	DiffersFromSource []valuediff.Row

	Consequences []forms.Consequence
	// Losses are the losses of data that the values alone show.
	Losses []request.Loss
	// Cost is nil without prices.
	Cost *request.Cost
	// Extras are what the request would apply besides these values.
	Extras []request.Extra
	// Leases are those that the resource has already.
	Leases []request.Lease

	// Rules are the environment's rules for approving and applying.
	Rules request.Rules
	// Rule names the approval rule that would approve the values, if the plan gives no cause for a review.
	Rule string
	// Requirements are those that the request would have, if that rule approves it.
	Requirements []Requirement
	// Freeze is nil unless applies are frozen there.
	Freeze *store.Freeze

	// Unready is why Submit would refuse the submission as it is, or nil.
	Unready error

	// Feedback is the request for changes that an amendment answers, or nil.
	Feedback *request.Remark
	// EngineProblems are the engine's errors about the values that an amendment starts from.
	EngineProblems []fault.Problem
}

// Preview says what a submission would do. It changes nothing.
func (s *Service) Preview(ctx context.Context, a access.Actor, sub Submission) (Preview, error) {
	v, err := s.validator.validate(ctx, a, sub)
	if err != nil {
		return Preview{}, err
	}
	p := Preview{
		Validation:     *v,
		Base:           v.Form.Filled(v.baseValues),
		InactiveFields: v.verdict.Idle,
		Consequences:   v.verdict.Consequences,
		Rules:          v.environment().Rules,
	}
	_, p.Unready = buildDraft(sub, v)
	p.addDiffs()
	p.addEstimates()
	p.addRequirements(a)
	id, action := v.Draft.Resource, v.Draft.Action
	p.Freeze, err = s.freezeOn(ctx, id, v.Draft.Root)
	if err != nil {
		return Preview{}, err
	}
	if !action.Begins() && !action.Ends() {
		p.Leases, err = leasesOf(ctx, s.store, id)
		if err != nil {
			return Preview{}, err
		}
	}
	p.Extras, err = s.extras(ctx, a, v)
	if err != nil {
		return Preview{}, err
	}
	if err := s.addFeedback(ctx, a, &p); err != nil {
		return Preview{}, err
	}
	return p, nil
}

func (p *Preview) addDiffs() {
	after := p.Draft.Edit.After
	if !p.Draft.Action.Begins() {
		p.Changed = valuediff.Changed(p.Form, request.Edit{Before: p.base, After: after})
	}
	if p.Draft.Source.Environment != "" {
		p.DiffersFromSource = valuediff.Changed(p.Form, request.Edit{Before: request.Holding(p.Form.Start.Text()), After: after})
	}
}

// addEstimates adds what valid values let one tell without a plan: the losses, the cost, and the rule that would approve them.
func (p *Preview) addEstimates() {
	if !p.validValues {
		return
	}
	existing := platform.Values(p.Draft.Applied)
	if p.Draft.Source.Drift { // The real thing has the values that the form starts from already.
		existing = p.Form.Start
	}
	p.Losses = p.Form.Losses(existing, p.verdict.Values, nil)
	p.Cost = p.Form.Cost(p.environment(), p.Draft.Applied, p.Draft.Edit.After)
	rule, whyNot := p.Form.RuleFor(p.environment(), p.Draft.Action, p.verdict.Values)
	if whyNot == "" && len(p.Losses) == 0 && p.Draft.Demands.AnyReplaced(p.replacedBy(rule)) {
		p.Rule = rule
	}
}

func (p *Preview) replacedBy(rule string) []string {
	return p.environment().ReplacedBy(rule, p.Draft.Resource, p.Draft.Action)
}

// extras returns what an update would apply besides its values, as far as that is known without a plan.
func (s *Service) extras(ctx context.Context, a access.Actor, v *Validation) ([]request.Extra, error) {
	if !v.Draft.Action.Traits().ComparesWithLastApply {
		return nil, nil
	}
	checked, err := lookup.Checked(ctx, s.store, a, v.main, v.Draft.Resource)
	if err != nil {
		return nil, err
	}
	extras := v.main.Extras(s.keys, checked.Resource, v.valuesBefore())
	if v.Draft.Source.Drift {
		return extras, nil // That form shows the drift, and says how much of it is kept.
	}
	if len(resources.StatusOf(a, v.main, s.keys, checked, nil).Drift.Changes) > 0 {
		extras = append(extras, request.ExtraDrift)
	}
	return extras, nil
}

// addFeedback gives an amendment's form the reviewer's request for changes, and the engine's errors about its fields.
func (s *Service) addFeedback(ctx context.Context, a access.Actor, p *Preview) error {
	if p.amended == nil {
		return nil
	}
	if p.amended.HeldFor(request.HoldChangesRequested) {
		p.Feedback = p.amended.Thread.Handover
	}
	diagnostics, err := s.diagnostics(ctx, a, p.amended)
	if err != nil {
		return err
	}
	for _, diagnostic := range diagnostics {
		if diagnostic.Field != "" {
			p.EngineProblems = append(p.EngineProblems, fault.Problem{Field: diagnostic.Field, InValues: true, Message: diagnostic.Explanation()})
		}
	}
	return nil
}

// freezeOn returns the freeze that holds for a resource's root, or nil.
func (s *Service) freezeOn(ctx context.Context, id request.ResourceID, root request.RootID) (*store.Freeze, error) {
	freeze, err := s.store.FreezeOn(ctx, id.Environment, root)
	if err != nil {
		return nil, fmt.Errorf("look for a freeze on %s: %w", root, err)
	}
	return freeze, nil
}
