package portal

import (
	"context"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// Wish is what a requester has filled in, not yet checked.
type Wish struct {
	// Amends names the request to amend. Action and Resource are then that request's.
	Amends   request.ID
	Action   request.Action
	Resource request.ResourceID
	// Source fills the form in, and Answers go over that.
	Source  request.Source
	Answers catalog.Answers
	Reason  string
	Ticket  string
	// Until is when what is asked for is to end, as typed, or "".
	Until string
	// Confirm is the resource's name, typed to end it.
	Confirm string
	// Key makes submitting safe to repeat.
	Key string
	// Seen is the Preview.Basis that the answers were based on, if any.
	Seen string
	// Amended is the state of the request that an amendment was written for. It is left out of the JSON of a Wish,
	// whose digest is stored with an idempotency key and so must not change.
	Amended request.Seen `json:"-"`
}

// Preview is what a wish would do.
type Preview struct {
	Draft        request.Draft
	Form         *catalog.Form
	Rules        request.Rules
	Deletion     catalog.Deletion
	Consequences []catalog.Consequence
	// Changed are the fields that it changes, and Apart those in which it differs from the environment that it is promoted from.
	Changed, Apart []ValueRow
	// Meanwhile are the fields that someone else has changed since the form was opened.
	Meanwhile []ValueRow
	// Drift would undo the drift that the form is to keep.
	Drift []plan.Change
	// Losses are those that the values alone show.
	Losses []request.Loss
	Pools  []platform.Pool
	// Cost is nil without prices.
	Cost *request.Cost
	// Leases are those that the resource has already.
	Leases []request.Lease
	// Rule names the one that would approve the values, if the plan gives no cause for a review.
	Rule string
	// Freeze is nil unless applies are frozen there.
	Freeze *store.Freeze
	// Extras are what the request would apply besides these values.
	Extras []request.Extra
	// LeftOut are the leases of the values that a promotion or a roll back starts from. What they added is not filled in.
	LeftOut []request.Lease
	// Base holds the values that the form starts from. Basis names what it was opened on, so that a later change is noticed.
	Base  tfvars.Values
	Basis string
	// Problems are what is wrong with the answers, and Obstacle what stands in the way even of
	// right ones, such as a name that is taken.
	Problems []fault.Problem
	Obstacle error
	// Feedback is the request for changes that an amendment answers, or nil.
	Feedback *request.Saying
	// Blamed are the engine's errors about the values that an amendment starts from.
	Blamed []fault.Problem
	// Idle names the fields whose condition does not hold.
	Idle []string
}

// Preview checks a wish and renders its file. It changes nothing.
func (p *Portal) Preview(ctx context.Context, a access.Actor, w Wish) (Preview, error) {
	main, err := p.Source.Main()
	if err != nil {
		return Preview{}, err
	}
	draft, base, err := p.locate(ctx, a, main, w)
	if err != nil {
		return Preview{}, err
	}
	v := Preview{Draft: draft}
	if v.Form, err = main.Form(draft.Resource, draft.Slot); err != nil {
		return Preview{}, errUnusable(err)
	}
	v.Form.Existing = !draft.Action.Begins()
	v.Form.Cancel = ctx.Done()
	if err := p.addFeedback(ctx, a, w.Amends, &v); err != nil {
		return Preview{}, err
	}
	environment := main.Catalog.Environment(draft.Resource.Environment)
	v.Rules, v.Deletion = environment.Rules, environment.Deletion
	values, err := baseValues(v.Form, draft.Slot, base)
	if err == nil {
		err = p.fillFromSource(ctx, a, main, &v, values)
	}
	if err == nil {
		v.Freeze, err = p.Store.FreezeOn(ctx, environment.Name, draft.Root)
	}
	if err != nil {
		return Preview{}, err
	}

	verdict := v.Form.Check(values, w.Answers)
	if err := ctx.Err(); err != nil {
		return Preview{}, err
	}
	v.Base = v.Form.Filled(values)
	v.Problems, v.Draft.Names, v.Consequences, v.Idle = verdict.Problems, verdict.Names, verdict.Consequences, verdict.Idle
	if draft.Action.Ends() {
		v.Problems, v.Draft.Removed = nil, base // Values that the module no longer takes are no reason to keep it.
	} else if v.Draft.Edit.After, err = v.Form.Render(base, verdict.Values); err != nil {
		return Preview{}, err
	}
	if !draft.Action.Begins() {
		v.Changed = changedRows(v.Form, request.Edit{Before: base, After: v.Draft.Edit.After})
	}
	if draft.Source.Environment != "" {
		v.Apart = changedRows(v.Form, request.Edit{Before: request.Holding(v.Form.Start.Text()), After: v.Draft.Edit.After})
	}
	if err := p.addGuardrails(ctx, main, w, &v, verdict.Values); err != nil {
		return Preview{}, err
	}
	if err := p.addExtras(ctx, a, main, w, &v); err != nil {
		return Preview{}, err
	}
	stale, err := p.addBasis(ctx, main, w, base, &v)
	if err != nil {
		return Preview{}, err
	}
	if stale {
		v.Obstacle = errStaleForm()
		return v, nil
	}
	if err := p.findObstacle(ctx, w, v.Draft); fault.Is(err, fault.KindConflict) {
		v.Obstacle = err
	} else if err != nil {
		return Preview{}, err
	}
	return v, nil
}

// baseValues is nil for a new resource.
func baseValues(form *catalog.Form, slot request.Slot, base request.Content) (tfvars.Values, error) {
	if !base.Present {
		return nil, nil
	}
	values, err := tfvars.Parse(slot.File, []byte(base.Text))
	if err != nil {
		return nil, errUnreadable(err)
	}
	for name := range values {
		if form.IsSecret(name) {
			// A request keeps the whole file and shows it in diffs.
			return nil, fault.Conflict("%s holds the secret %s. The platform team has to move it to the server's credentials first.", slot.File, name)
		}
	}
	return values, nil
}
