package catalog

import (
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/request"
)

// TargetChoices lists the targets that id's team may put a new resource of that kind in, in the order of sutler.hcl.
// needed is false if no target covers the kind there or has its earlier resources, so that the resource gets none.
func (c *Catalog) TargetChoices(id request.ResourceID) (choices []*settings.Target, needed bool) {
	environment := c.Environment(id.Environment)
	if environment == nil {
		return nil, false
	}
	return environment.TargetsFor(id.Team, id.Kind), len(environment.TargetsOf(id.Kind)) > 0 || environment.ImpliedTarget(id.Kind) != ""
}

// TargetsOnOffer names the targets of TargetChoices, the default one first. It has only "" where a resource gets no target,
// and is empty where no target allows the team.
func (c *Catalog) TargetsOnOffer(id request.ResourceID) []string {
	choices, needed := c.TargetChoices(id)
	if !needed {
		return []string{""}
	}
	var names []string
	for _, target := range choices {
		if target.Default {
			names = slices.Insert(names, 0, target.Name)
		} else {
			names = append(names, target.Name)
		}
	}
	return names
}

// OffersNew reports whether id's team can have a new resource of that kind in that environment.
func (c *Catalog) OffersNew(id request.ResourceID) bool {
	return !c.Withholds(id) && len(c.TargetsOnOffer(id)) > 0
}

// NextEnvironment returns the environment that a resource is promoted to, or "". That is the first after its own, in the
// order of promotion, that does not withhold the kind from its team. Targets play no part, so closing one never skips an environment.
func (c *Catalog) NextEnvironment(id request.ResourceID) string {
	for _, name := range c.EnvironmentsAfter(id.Environment) {
		id.Environment = name
		if !c.Withholds(id) {
			return name
		}
	}
	return ""
}

// TargetName names the target that the form's resource is in, or is "".
func (f *Form) TargetName() string {
	if f.Target == nil {
		return ""
	}
	return f.Target.Name
}
