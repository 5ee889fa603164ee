package requestviews

import (
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/ui"
)

// hasPolicyMessages reports whether the policies have run, and have denied or warned of anything.
func hasPolicyMessages(p *request.Policy) bool { return !p.Clean() && p.Failure == "" }

// waivers names those who can waive the denials that hold the request. It is empty without such a hold.
func (v Detail) waivers() []string {
	if !v.HeldFor(request.HoldPolicy) {
		return nil
	}
	return slices.Concat(v.Waivers.Groups, v.Waivers.Emails)
}

// policyLook is how the verdict of the policies looks in the checklist.
func (v Detail) policyLook(p *request.Policy) (tone ui.Tone, icon string) {
	switch {
	case p == nil:
		return ui.Plain, "minus"
	case p.Clean():
		return ui.Good, "check"
	case v.HeldFor(request.HoldPolicy):
		return ui.Bad, "alert"
	}
	return ui.Wait, "alert"
}
