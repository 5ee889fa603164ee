package forgewatch

import (
	"context"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// readApplyComments takes `sutler apply` for a press on Apply. A comment from before the plan was shown, or before its last approval,
// is not about this plan.
func (w *Watcher) readApplyComments(ctx context.Context, j *step.Job) (step.Result, error) {
	r := j.Request
	awaitsApply := r.Review().CanOrderApply() == nil
	if !awaitsApply || r.Current.Plan.Posted.IsZero() {
		return step.Continue, nil
	}
	var answered request.Answer
	if r.Current.Answer != nil {
		answered = *r.Current.Answer
	}
	commands, err := j.Forge.Reviews().Commands(ctx, r.OpenMR().Number, "apply", answered.Comment)
	if err != nil {
		return step.Continue, err
	}
	last := answered
	for _, c := range commands {
		if !c.Created.After(r.Current.Plan.Posted) || c.Created.Before(r.Review().ReadySince().Truncate(time.Second)) {
			continue
		}
		answer, err := w.Actions.Run(ctx, c, func(a access.Actor) error { return w.pressApply(ctx, a, r, c.Argument) })
		if answer == "" {
			return step.Moved, err
		}
		last = request.Answer{Comment: c.ID, Text: answer}
	}
	if last == answered {
		return step.Continue, nil
	}
	return step.Saved(j.Save(ctx, step.Untouched, func(r *request.Request) { r.Review().Answered(last) }))
}

// pressApply words its refusals for the forge. confirm is the resource's name, where the plan loses data.
func (w *Watcher) pressApply(ctx context.Context, a access.Actor, r *request.Request, confirm string) error {
	_, err := w.Actions.Apply(ctx, a, r.ID, request.Consent{Seal: r.Seal().String(), Confirm: confirm})
	switch {
	case fault.Is(err, fault.KindConflict): // Its words may be a person's.
		return fault.Conflict("The request has changed. Its page says how.")
	case fault.Is(err, fault.KindInvalid):
		return fault.Conflict("%s Confirm with `sutler apply %s`.", r.Current.Plan.Warning(), r.Resource.Name)
	}
	return err
}
