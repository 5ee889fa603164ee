package doctor

import (
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/platform"
)

// capacities warns of each kind that may hand out what a capacity limits, without being counted.
func (r *Report) capacities(repo *platform.Snapshot) {
	for _, u := range repo.Catalog.Uncounted(repo.Files) {
		r.Warn("kind "+u.Kind, uncountedFinding(u), uncountedAdvice(u))
	}
}

func uncountedFinding(u catalog.Uncounted) string {
	place := u.Environment
	if u.Capacity.Target != "" {
		place += ", target " + u.Capacity.Target
	}
	sign := "It has the variable " + u.Field
	if u.Twin != "" {
		sign = "It has the same module as kind " + u.Twin
	}
	return fmt.Sprintf("In %s: %s, and the capacity %q does not count it. So teams may be able to get more than that capacity allows.",
		place, sign, u.Capacity.Name)
}

func uncountedAdvice(u catalog.Uncounted) string {
	add := fmt.Sprintf("add counts %q { field = %q }", u.Kind, u.Field)
	if c := u.Capacity; c.Kind != "" {
		add = fmt.Sprintf("replace kind and field with counts %q { field = %q }, and ", c.Counts[0].Kind, c.Field) + add
	}
	return fmt.Sprintf("In that capacity block, %s. If the amount is for each replica, also set times to the variable with their number. "+
		"If the kind is left out on purpose, add ignores = [%q] instead.", add, u.Kind)
}
