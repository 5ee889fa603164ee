package mergerequest

import "github.com/sutler-portal/sutler/app/reconcile/step"

// targetNotes tell a reviewer which account the change is for. There is none for a resource without a target.
func targetNotes(j *step.Job) []string {
	target := j.Request.Slot.Target
	if main, err := j.Source.Main(); err == nil { // Without main, the stored target is all that is known.
		target = main.Catalog.TargetName(j.Request.Resource, target)
	}
	if target == "" {
		return nil
	}
	return []string{"**Target:** `" + target + "`."}
}
