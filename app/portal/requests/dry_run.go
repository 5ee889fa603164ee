package requests

import (
	"context"
	"errors"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

// DryRun is the preview of a new request with any action, and what Submit would say to it.
type DryRun struct {
	Preview
	// Obstacles are why Submit would refuse it. The first is the error that Submit would return.
	Obstacles []error
	// Edit is what would be written. For a new resource it leaves out what the slot holds now, which may be another team's.
	Edit request.Edit
	// Values has a row for each field as it would be afterwards.
	Values []valuediff.Row
}

// DryRun checks a new request as Submit does. It stores nothing, reserves nothing, and adds nothing to the audit log.
func (s *Service) DryRun(ctx context.Context, a access.Actor, sub Submission) (DryRun, error) {
	preview, err := s.Preview(ctx, a, sub)
	if err != nil {
		return DryRun{}, err
	}
	run := DryRun{Preview: preview, Edit: preview.Draft.Edit}
	run.addObstacles()
	switch traits := sub.Action.Traits(); {
	case traits.Begins:
		run.Edit.Before = request.Content{}
	case traits.AppliesGit:
		run.Edit.After = run.Edit.Before
		run.Changed = valuediff.Changed(run.Form, request.Edit{Before: run.Draft.Applied, After: run.Edit.Before})
		run.Rule = "" // A file that was added by hand is previewed as a new resource, but no rule approves what was written by hand.
		run.addRequirements(a)
	case traits.Ends:
		run.Changed, run.Consequences = nil, nil // They describe a resource that goes on.
		if traits.Destroys {
			run.Cost = run.Form.Cost(run.environment(), run.Draft.Applied, request.Content{})
		}
	}
	if run.Edit.After.Present {
		run.Values = valuediff.All(run.Form, request.Edit{After: run.Edit.After})
	}
	return run, nil
}

// addObstacles adds what is wrong with the submission, and also a taken name or a full capacity, which Submit would name only later.
func (run *DryRun) addObstacles() {
	if run.Unready == nil {
		return
	}
	run.Obstacles = []error{run.Unready}
	if run.Refusal != nil && !errors.Is(run.Unready, run.Refusal) {
		run.Obstacles = append(run.Obstacles, run.Refusal)
	}
}
