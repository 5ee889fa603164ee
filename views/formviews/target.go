package formviews

import (
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// asksForTarget reports whether there is a choice of target to make.
func (v *Form) asksForTarget() bool { return len(v.Targets.Options) > 1 }

// IsAboutTarget tells a problem with the target from one with a module's variable of that name.
func IsAboutTarget(p fault.Problem) bool { return p.Field == requests.TargetField && !p.InValues }

// targetProblem is what is wrong with the choice of target, or "".
func (v *Form) targetProblem() string {
	for _, p := range v.Shown {
		if IsAboutTarget(p) {
			return p.Message
		}
	}
	return ""
}

// targetLayout is all that the choice of target looks like.
func (v *Form) targetLayout() (words []string) {
	for _, target := range v.Targets.Options {
		words = append(words, v.Draft.Resource.Environment, target.Name)
	}
	return words
}
