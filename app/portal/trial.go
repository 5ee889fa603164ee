package portal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Trial is a merge request that was written by hand, with the roots that the actor may read.
type Trial struct {
	store.Trial
	// Hidden counts the other roots.
	Hidden int
	// Barred says why the actor cannot release it, or is nil.
	Barred error
	// StepUp is an environment whose rule for signing in is all that bars them, or "".
	StepUp string
}

// RootsPage has those first that change, or could not be planned.
func (t Trial) RootsPage(page int) Paged[store.TrialRoot] {
	var loud, quiet []store.TrialRoot
	for _, root := range t.Roots {
		if root.Outcome != nil && slices.ContainsFunc(root.Outcome.Fates, func(fate store.Fate) bool { return fate != store.Unchanged }) {
			loud = append(loud, root)
		} else {
			quiet = append(quiet, root)
		}
	}
	return paged(append(loud, quiet...), page)
}

func checkPlatform(a access.Actor) error {
	if !a.Platform() {
		return fault.Forbidden("Merge requests that were written by hand are for the platform team.")
	}
	return nil
}

// Trials lists the open ones that affect anything.
func (p *Portal) Trials(ctx context.Context, a access.Actor) (list []Trial, err error) {
	if err := checkPlatform(a); err != nil {
		return nil, err
	}
	numbers, err := p.Store.OpenTrials(ctx)
	for _, number := range numbers {
		t, err := p.Trial(ctx, a, number)
		if err != nil {
			return nil, err
		}
		if len(t.Roots)+t.Hidden > 0 || t.Problem != "" {
			list = append(list, t)
		}
	}
	return list, err
}

// Trial returns one.
func (p *Portal) Trial(ctx context.Context, a access.Actor, number int) (t Trial, err error) {
	if err := checkPlatform(a); err != nil {
		return t, err
	}
	if t.Trial, err = p.Store.Trial(ctx, number); err != nil {
		return t, hide(err)
	}
	all := len(t.Roots)
	t.StepUp, t.Barred = p.checkRelease(a, t.Trial)
	t.Roots = slices.DeleteFunc(t.Roots, func(root store.TrialRoot) bool {
		return slices.ContainsFunc(root.Resources, func(id request.ResourceID) bool { return !a.SeesWholeRoot(id) })
	})
	t.Hidden = all - len(t.Roots)
	return t, nil
}

// checkRelease asks for what an approval of each resource would, since the code gets the credentials of each.
func (p *Portal) checkRelease(a access.Actor, t store.Trial) (stepUp string, err error) {
	for _, root := range t.Roots {
		for _, id := range root.Resources {
			if !a.Can(access.Review, id) {
				return "", fault.Forbidden("Only a platform reviewer of all that it affects can release it.")
			}
			if weak := a.CheckSignIn(id.Environment, p.Now()); weak != nil {
				stepUp, err = id.Environment, weak
			}
		}
	}
	switch {
	case t.State != forge.Open:
		return "", fault.Conflict("This merge request is %s.", t.State)
	case len(t.Roots) == 0:
		return "", fault.Conflict("There is nothing to plan.")
	case t.Planning():
		return "", fault.Conflict("This commit is being planned already.")
	}
	return stepUp, err
}

// ReleaseTrial has the commit planned that the reviewer has read, and no other.
func (p *Portal) ReleaseTrial(ctx context.Context, a access.Actor, number int, commit string) error {
	t, err := p.Trial(ctx, a, number)
	moved := fault.Conflict("That is not the merge request's newest commit. Read that one, and release it.")
	if err = cmp.Or(err, t.Barred); err == nil && request.CleanName(commit) != t.Head {
		err = moved
	}
	if err == nil {
		detail := fmt.Sprintf("Commit %s of merge request #%d, for %d resources.", t.Head, number, t.Resources())
		if err = p.Store.ReleaseTrial(ctx, t.Trial, p.act(a), audit.New(p.act(a), audit.PlanByHand, audit.OK, detail)); errors.Is(err, store.ErrNotFound) {
			err = moved
		}
	}
	return p.refused(ctx, a, audit.PlanByHand, err, nil)
}
