package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// TeamValues are the values that a team's block gives to the variables of modules, by where they hold.
type TeamValues map[Place]tfvars.Values

// Place is a target in an environment, a whole environment if Target is "", or everywhere if it is zero.
type Place struct{ Environment, Target string }

// In returns the values that hold in a place. A value for a narrower place replaces one for a wider place as a whole.
func (t TeamValues) In(place Place) tfvars.Values {
	values := tfvars.Values{}
	for _, layer := range []Place{{}, {Environment: place.Environment}, place} {
		maps.Copy(values, t[layer])
	}
	return values
}

// Names lists, in order, the variables that get a value in any place.
func (t TeamValues) Names() []string {
	var names []string
	for _, values := range t {
		names = slices.AppendSeq(names, maps.Keys(values))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// TeamValuesFor returns what the block of a resource's team gives it. storedTarget is the resource's Slot.Target.
func (s *Settings) TeamValuesFor(id request.ResourceID, storedTarget string) tfvars.Values {
	i := slices.IndexFunc(s.Teams, func(team Team) bool { return team.Name == id.Team })
	if i < 0 {
		return nil
	}
	return s.Teams[i].Values.In(Place{Environment: id.Environment, Target: s.TargetName(id, storedTarget)})
}

// valuesBlock holds everywhere.
type valuesBlock struct {
	Values hcl.Attributes `hcl:",remain"`
}

// valuesInBlock holds in one place, which is written as "prod" or "prod/eu".
type valuesInBlock struct {
	Place  string         `hcl:"place,label"`
	Values hcl.Attributes `hcl:",remain"`
}

// addTeamValues reads the values in a team's block, once the environments and their targets are declared.
func (p *parser) addTeamValues(block teamBlock) error {
	values := TeamValues{}
	var errs []error
	if block.Values != nil {
		if err := values.add(Place{}, block.Values.Values); err != nil {
			errs = append(errs, fmt.Errorf("values: %w", err))
		}
	}
	for _, in := range block.ValuesIn {
		if err := p.addValuesIn(values, in); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", label("values_in", in.Place), err))
		}
	}
	if i := slices.IndexFunc(p.Teams, func(team Team) bool { return team.Name == block.Name }); i >= 0 {
		p.Teams[i].Values = values
	}
	return errors.Join(errs...)
}

func (p *parser) addValuesIn(values TeamValues, block valuesInBlock) error {
	environment, target, hasTarget := strings.Cut(block.Place, "/")
	place := Place{Environment: request.CleanName(environment), Target: request.CleanName(target)}
	if !p.declared.has("environment", place.Environment) {
		return fmt.Errorf(`there is no %s; name an environment, such as "prod", or a target in one, such as "prod/eu"`,
			label("environment", place.Environment))
	}
	e := p.Environment(place.Environment) // It is nil if its own block has a fault.
	if hasTarget && e != nil && e.Target(place.Target) == nil {
		return fmt.Errorf("%s has no %s", label("environment", place.Environment), label("target", place.Target))
	}
	return values.add(place, block.Values)
}

func (t TeamValues) add(place Place, attributes hcl.Attributes) error {
	if t[place] != nil {
		return errors.New("it is declared twice")
	}
	t[place] = tfvars.Values{}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if forms.IsIdentity(name) {
			return fmt.Errorf("%s is set by Sutler for each resource; remove it here", name)
		}
		value, diags := attributes[name].Expr.Value(nil)
		if diags.HasErrors() {
			return diags
		}
		t[place][name] = value
	}
	return nil
}
