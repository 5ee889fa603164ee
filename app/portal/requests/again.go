package requests

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

func canAskAgain(a access.Actor, r *request.Request) bool {
	dropped := r.Phase() == request.Rejected || r.Phase() == request.Cancelled
	if !dropped || r.Source.Expiry != "" || r.EndsAccess() || r.Address() != r.Resource {
		return false
	}
	traits := r.Action.Traits()
	if traits.ForOrphans && a.Can(access.TakeOver, r.Resource) {
		return true
	}
	if traits.Moves {
		return a.Can(access.Give, r.Resource)
	}
	return a.Can(access.Ask, r.Resource)
}

// AskAgain returns a submission that asks for what a rejected or cancelled request did, and the same answers as a form's text.
// Of a change it repeats only the changed fields, so that it does not undo what has been applied since. It repeats no secret, and
// names those that were given in the submission's SecretFields.
func (s *Service) AskAgain(ctx context.Context, a access.Actor, id request.ID) (Submission, forms.Typed, error) {
	d, err := s.Detail(ctx, a, id)
	if err != nil {
		return Submission{}, nil, err
	}
	if err := a.Check(access.Ask, d.Resource); err != nil {
		return Submission{}, nil, err
	}
	hasForm := d.Action.Begins() || d.Action == request.Update
	if !canAskAgain(a, &d.Request) || !hasForm {
		return Submission{}, nil, fault.Conflict("Only a rejected or cancelled request to create, import or change a resource can be made again.")
	}
	sub := Submission{Action: d.Action, Resource: d.Resource, Reason: d.Reason, Ticket: d.Ticket, OnPage: true}
	if d.Action.Begins() {
		sub.Target = d.Slot.Target
	}
	if lease := d.Current.Lease; lease != nil {
		sub.Until = input.DeadlineText(lease.Until)
	}
	if d.form == nil {
		return sub, nil, nil // The preview says why the kind has no form.
	}

	asked := request.Edit{Before: d.Original, After: d.Current.Values()}
	values, _ := tfvars.Parse("", []byte(asked.After.Text)) // Sutler wrote it.
	changed := valuediff.Changed(d.form, asked)
	d.form.Linked = map[string]forms.Linked{}
	for _, link := range asked.After.Links() {
		d.form.Linked[link.Field] = forms.Linked{Link: link}
	}
	inputs := slices.DeleteFunc(d.form.Inputs(values, nil), func(in forms.Input) bool {
		return !d.Action.Begins() && !slices.ContainsFunc(changed, func(row valuediff.Row) bool { return row.Field == in.Name })
	})
	typed := forms.Sent(inputs...)
	sub.Answers = typed
	for _, in := range inputs {
		if in.Secret && asked.After.Notes(request.SecretNote)[in.Name] != "" {
			sub.SecretFields = append(sub.SecretFields, in.Name)
		}
	}
	return sub, typed, nil
}

// OnlyRotates reports that the request asks for nothing but a rotation, which no form has a field for.
func (d *Detail) OnlyRotates() bool {
	if d.form == nil || d.Action != request.Update {
		return false
	}
	variable, _ := d.form.Rotations(nil)
	changed := valuediff.Changed(d.form, request.Edit{Before: d.Original, After: d.Current.Values()})
	return len(changed) == 1 && changed[0].Field == variable
}
