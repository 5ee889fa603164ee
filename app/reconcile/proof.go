package reconcile

import (
	"context"
	"fmt"
	"strings"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
)

// weigh adds to a plan what it loses, and where it falls short of what was asked for.
func (j *job) weigh(ctx context.Context, root *platform.Root, parsed plan.Parsed, p *request.Plan) error {
	p.Losses = j.losses(root, parsed)
	if p.Total().Destroy > 0 {
		p.Advice = root.Form.Kind.DestroyAdvice()
	}
	if j.r.Keeps() {
		p.NotKept = nameChanges(parsed.Changes)
	}
	remains, err := j.mayRemain(ctx, root, parsed, p.Run)
	if err != nil {
		return fmt.Errorf("compare the state with what should be in it: %w", err)
	}
	p.MayRemain = remains
	return nil
}

// losses goes by the values only where the plan changes something, and for a keep by those that the real thing has by now.
func (j *job) losses(root *platform.Root, parsed plan.Parsed) []request.Loss {
	if len(parsed.Changes)+len(parsed.Also.Changes) == 0 {
		return nil
	}
	old := platform.Values(j.r.Applied)
	if j.r.Keeps() && old != nil {
		old = root.Form.Drifted(old, undoing(j.ownChanges(root, parsed.Outside)))
	}
	return root.Form.Losses(old, platform.Values(j.r.Current.Edit.After), parsed.Edits)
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
