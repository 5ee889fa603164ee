package assess

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/platform/slot"
)

// addLosses adds to a plan what it loses, and where it falls short of what was asked for.
func (a assessor) addLosses(ctx context.Context, p *request.Plan) error {
	p.Losses = a.losses()
	if p.Total().Destroy > 0 {
		p.Advice = a.root.Form.Kind.DestroyAdvice()
	}
	if a.Request.KeepsDrift() {
		p.NotKept = nameChanges(a.parsed.Changes)
	}
	remains, err := a.mayRemain(ctx)
	if err != nil {
		return fmt.Errorf("compare the state with what should be in it: %w", err)
	}
	p.MayRemain = remains
	return nil
}

// losses lists the changes that the kind declares to lose data. A request that keeps a drift is compared with the values
// that the real thing has by now, and not with those that were last applied.
func (a assessor) losses() []request.Loss {
	if len(a.parsed.Changes)+len(a.parsed.Unrelated.Changes) == 0 {
		return nil
	}
	old := platform.Values(a.Request.Applied)
	if a.Request.KeepsDrift() && old != nil {
		old = a.root.Form.ValuesKeepingDrift(old, undoing(slot.OwnChanges(a.made, a.parsed.Drift)))
	}
	return a.root.Form.Losses(old, platform.Values(a.Request.Current.Edit.After), a.parsed.Edits)
}

// undoing turns what a refresh found into the changes that would take it back.
func undoing(outside []plan.Change) []plan.Change {
	var changes []plan.Change
	for _, change := range outside {
		change.Attributes = slices.Clone(change.Attributes)
		for i, attr := range change.Attributes {
			change.Attributes[i].Before, change.Attributes[i].After = attr.After, attr.Before
		}
		changes = append(changes, change)
	}
	return changes
}

// maxNotKept keeps a caution to a few lines. The plan has the rest.
const maxNotKept = 8

// nameChanges names the attributes that a plan changes, or the whole object where it does more than update it.
func nameChanges(changes []plan.Change) []string {
	var names []string
	for _, change := range changes {
		var paths []string
		for _, attr := range change.Attributes {
			if attr.After != plan.Unknown {
				paths = append(paths, attr.Path)
			}
		}
		if change.Verb != plan.Update || len(paths) == 0 {
			names = append(names, fmt.Sprintf("%s (%s)", change.Address, change.Verb))
			continue
		}
		names = append(names, strings.Join(shortened(paths), ", ")+" of "+change.Address)
	}
	return shortened(names)
}

func shortened(names []string) []string {
	if len(names) <= maxNotKept {
		return names
	}
	return append(names[:maxNotKept:maxNotKept], fmt.Sprintf("and %d more", len(names)-maxNotKept))
}
