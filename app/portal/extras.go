package portal

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
)

// addExtras tells the form of a change what its request would apply besides the values, as far as that is known without a plan.
func (p *Portal) addExtras(ctx context.Context, a access.Actor, main *platform.Snapshot, w Wish, v *Preview) error {
	if v.Draft.Action != request.Update {
		return nil
	}
	checked, err := p.checked(ctx, a, main, v.Draft.Resource)
	if err != nil {
		return err
	}
	inGit := v.Draft.Edit.Before
	if w.Amends != "" {
		amended, err := p.find(ctx, w.Amends)
		if err != nil {
			return err
		}
		if amended.NeedsRepair() { // What git holds now is the request's own edit.
			inGit = amended.Original
		}
	}
	v.Extras = main.Extras(p.Keys, checked.Resource, inGit)
	if v.Draft.Source.Drift {
		return nil // That form shows the drift, and says how much of it is kept.
	}
	if len(p.status(a, main, checked, nil).Drift.Changes) > 0 {
		v.Extras = append(v.Extras, request.ExtraDrift)
	}
	return nil
}
