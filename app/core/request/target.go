package request

import (
	"strings"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// CanRetarget reports whether an amendment may still choose another target. Once anything has been merged or applied, objects may
// exist in the first one.
func (r *Request) CanRetarget() bool {
	addedByHand := r.Current.Edit.Before.Present
	return r.Action.Begins() && !r.NeedsRepair() && !addedByHand && !r.Slot.Traits().SharesRoot
}

// ErrTargetFixed refuses to move a resource out of its target, which is "" if it has none.
func ErrTargetFixed(target string) error {
	if target == "" {
		return fault.InvalidField("target", "This resource has no target, and cannot be moved into one. Leave the target out.")
	}
	return fault.InvalidField("target",
		"This resource is in the target %s, and cannot be moved. Leave the target out, or request a new resource in the other target.", target)
}

// retarget puts the request's resource in the target that an amendment has chosen.
func (r Rework) retarget(target string) error {
	if target != r.Slot.Target && !r.CanRetarget() {
		return ErrTargetFixed(r.Slot.Target)
	}
	r.Slot.Target = target
	return nil
}

// changesValues reports whether a draft changes more of the current revision's edit than the comment that records its target.
func (r Rework) changesValues(d Draft) bool {
	edit := d.Edit
	if d.Slot.Target != r.Slot.Target {
		edit.After.Text = strings.Replace(edit.After.Text, "target = "+d.Slot.Target, "target = "+r.Slot.Target, 1)
	}
	return edit != r.Current.Edit
}

// targetSuffix follows the environment's name in a title.
func (p Placement) targetSuffix() string {
	if p.Target == "" {
		return ""
	}
	return " (" + p.Target + ")"
}
