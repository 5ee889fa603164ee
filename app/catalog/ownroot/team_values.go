package ownroot

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// TeamValues are what a team's block in sutler.hcl does to the variables of one module.
type TeamValues struct {
	// Set has the whole value of each variable that the block changes. It overrides the platform values.
	Set tfvars.Values
	// Shadowed names the maps that have an entry for the team in the platform values. The block's value is not used for those.
	Shadowed []string
}

// IsTeamEntry reports whether a team's value is its entry in a map that is keyed by team, and not the value of the whole variable.
// That is so where it fits only as an entry.
func IsTeamEntry(v *tfmodule.Variable, value cty.Value) bool {
	return v.Type.IsMapType() && !v.Secret && forms.Misfit(v, value) != "" && forms.Misfit(v.Element(), value) == ""
}

// WithTeamValues returns a slot from FormSlot with the values that the team's block gives, as far as the module declares them.
func (r *Root) WithTeamValues(slot forms.Slot, team string, given tfvars.Values) (forms.Slot, TeamValues, error) {
	result := TeamValues{Set: tfvars.Values{}}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		v, value := r.module.Variable(name), given[name]
		switch {
		case v == nil:
			// It is meant for another module.
		case forms.Misfit(v, value) == "":
			result.Set[name] = value
		case !IsTeamEntry(v, value):
			return slot, result, r.misfitError(team, v, value)
		case hasKey(slot.Platform[name], team):
			result.Shadowed = append(result.Shadowed, name)
		default:
			result.Set[name] = withEntry(v.OrDefault(slot.Platform[name]), team, value)
		}
	}
	platform := tfvars.Values{}
	maps.Copy(platform, slot.Platform)
	maps.Copy(platform, result.Set)
	slot.Platform = platform
	if b, isOwn := slot.Binding.(binding); isOwn {
		b.platform = platform
		slot.Binding = b
	}
	return slot, result, nil
}

func (r *Root) misfitError(team string, v *tfmodule.Variable, value cty.Value) error {
	reason := forms.Misfit(v, value)
	if v.Type.IsMapType() && !v.Secret {
		reason = "As the whole map: " + reason + " As the team's entry in it: " + forms.Misfit(v.Element(), value)
	}
	return fmt.Errorf("%s: team %q: the value of %s does not fit that variable in %s. %s", layout.Settings, team, v.Name, r.dir, reason)
}

// entriesOf returns the entries of a map or an object, and none for any other value, such as cty.NilVal.
func entriesOf(value cty.Value) map[string]cty.Value {
	if value.IsNull() || !ctyval.IsKeyed(value.Type()) {
		return nil
	}
	return value.AsValueMap()
}

func hasKey(value cty.Value, key string) bool {
	_, has := entriesOf(value)[key]
	return has
}

func withEntry(value cty.Value, key string, entry cty.Value) cty.Value {
	entries := map[string]cty.Value{}
	maps.Copy(entries, entriesOf(value))
	entries[key] = entry
	return cty.ObjectVal(entries)
}
