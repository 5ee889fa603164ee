package catalog

import (
	"maps"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/ownroot"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// linkTeams finds out which of the module's variables the teams' blocks are about. A map in which any block gives an entry is kept
// off every team's form, or a team without an entry could write its own.
func (k *Kind) linkTeams() {
	if k.own == nil {
		return // The root of a shared map serves all teams at once.
	}
	for _, team := range k.settings.Teams {
		for _, values := range team.Values {
			for name, value := range values {
				v := k.own.SlotModule().Variable(name)
				if v == nil {
					continue
				}
				k.takesTeamValues = true
				if ownroot.IsTeamEntry(v, value) {
					k.definition.KeepOffForm(name)
				}
			}
		}
	}
}

// TakesTeamValues reports whether any team's block gives a value to a variable of the kind's module.
func (k *Kind) TakesTeamValues() bool { return k.takesTeamValues }

// withTeamValues adds to a resource's slot what the block of its own team gives.
func (k *Kind) withTeamValues(slot forms.Slot, id request.ResourceID, at request.Slot) (forms.Slot, ownroot.TeamValues, error) {
	if !k.takesTeamValues {
		return slot, ownroot.TeamValues{}, nil
	}
	return k.own.WithTeamValues(slot, id.Team, k.settings.TeamValuesFor(id, at.Target))
}

// ServerValues returns the values that no var file in git can override: the resource's identity, and those of its team's block.
func (f *Form) ServerValues() tfvars.Values {
	values := tfvars.Values{}
	maps.Copy(values, f.Team.Set)
	maps.Copy(values, f.Identity)
	return values
}

// ModuleVariables lists, in order, the variables of all kinds that have a module of their own.
// complete is false if one of those modules cannot be read.
func (c *Catalog) ModuleVariables() (names []string, complete bool) {
	complete = true
	for _, kind := range c.Kinds {
		if kind.own == nil {
			complete = complete && kind.Shared != nil
			continue
		}
		for _, v := range kind.own.SlotModule().Variables {
			names = append(names, v.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), complete
}

// NamesChangingWithTeam lists the labels of the unique names that a transfer would change. It is nil for a kind with shared maps.
func (k *Kind) NamesChangingWithTeam() []string {
	if k.own == nil || k.Broken != nil {
		return nil
	}
	return k.definition.NamesChangingWithTeam(k.own.SlotModule())
}
