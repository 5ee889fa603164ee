package reconcile

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Buttons is as much of the portal as a comment reaches. So a comment is under the same rules as the button, and in the same audit log.
type Buttons interface {
	// Commenter returns the user whom sutler.hcl ties to a login on the forge, or a fault.
	Commenter(ctx context.Context, login string) (access.Actor, error)
	Apply(ctx context.Context, a access.Actor, id request.ID, c request.Consent) (request.Request, error)
	ReleaseTrial(ctx context.Context, a access.Actor, number int, commit string) error
}

// obey returns Sutler's answer to a command that is refused, or "".
func (w *Worker) obey(ctx context.Context, c hosted.Command, do func(access.Actor) error) (answer string, err error) {
	a, err := w.Buttons.Commenter(ctx, c.Author)
	if err == nil {
		err = do(a)
	}
	switch {
	case err == nil || fault.Is(err, fault.KindInternal) || fault.Is(err, fault.KindUnavailable):
		return "", err
	case fault.Is(err, fault.KindNotFound):
		return "Only a platform reviewer can do that.", nil
	}
	return strings.Replace(fault.From(err).Message, "An API token", "A comment", 1), nil // Neither can show a sign-in.
}

// heedApplyComments takes `sutler apply` for a press on Apply. A comment from before the plan was shown, or before its last approval, is not
// about this plan. The next word confirms the name, where the plan loses data.
func (w *Worker) heedApplyComments(ctx context.Context, r request.Request) error {
	if w.Hosted == nil || w.Buttons == nil || r.Phase() != request.Approved || r.MayLand() || r.Current.Plan.Posted.IsZero() {
		return nil
	}
	plan, answered := r.Current.Plan, request.Answer{}
	if r.Current.Answer != nil {
		answered = *r.Current.Answer
	}
	commands, err := w.Hosted.Commands(ctx, r.OpenMR().Number, "apply", answered.Comment)
	last := answered
	for _, c := range commands {
		if !c.Created.After(plan.Posted) || c.Created.Before(r.ReadySince().Truncate(time.Second)) {
			continue
		}
		answer, err := w.obey(ctx, c, func(a access.Actor) error {
			_, err := w.Buttons.Apply(ctx, a, r.ID, request.Consent{Seal: r.Seal().String(), Confirm: c.Argument})
			if fault.Is(err, fault.KindConflict) { // Its words may be a person's.
				return fault.Conflict("The request has changed. Its page says how.")
			} else if fault.Is(err, fault.KindInvalid) {
				return fault.Conflict("%s Confirm with `sutler apply %s`.", plan.Warning(), r.Resource.Name)
			}
			return err
		})
		if answer == "" {
			return cmp.Or(err, errOvertaken)
		}
		last = request.Answer{Comment: c.ID, Text: answer}
	}
	if last == answered {
		return err
	}
	return w.overtake(ctx, r, func(r *request.Request) { r.Answered(last) })
}

// heedPlanComments takes `sutler plan` for a release. It has to name the commit, unless the merge request has had only one head, which
// Sutler's comment named before it was written. So a push that the reviewer has missed is not released.
func (w *Worker) heedPlanComments(ctx context.Context, t store.Trial) error {
	if w.Buttons == nil {
		return nil
	}
	commands, err := w.Hosted.Commands(ctx, t.Number, "plan", t.Heeded)
	for _, c := range commands {
		answer, err := w.obey(ctx, c, func(a access.Actor) error {
			if len(c.Argument) >= shortestCommit && strings.HasPrefix(t.Head, c.Argument) || c.Argument == "" && !t.Pushed && !t.Posted.IsZero() && c.Created.After(t.Posted) {
				return w.Buttons.ReleaseTrial(ctx, a, t.Number, t.Head)
			}
			return fault.Conflict("That comment may be about another commit than the newest. Read this one, then comment `sutler plan %.12s`.", t.Head)
		})
		if err == nil {
			err = w.Store.ChangeTrial(ctx, t, func(t *store.Trial) { t.Heeded, t.Answer = c.ID, answer })
		}
		if err != nil {
			return err
		}
	}
	return err
}

// shortestCommit is long enough that nobody can quickly make another commit with the same start.
const shortestCommit = 12
