package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// checkReferences refuses a reference block that no resource could ever meet. A shared map that cannot record links is taken off offer.
func (c *Catalog) checkReferences(k *Kind) error {
	blocks := k.definition.References()
	for _, field := range slices.Sorted(maps.Keys(blocks)) {
		if err := c.checkReference(blocks[field]); err != nil {
			return fmt.Errorf("the reference of field %q: %w", field, err)
		}
	}
	for _, shared := range k.Shared {
		if len(blocks) > 0 && shared.Broken == nil && !shared.Entries.HasComments() {
			shared.Broken = errors.New("a reference is recorded in a comment, and " + shared.File + " is JSON, which has none; keep the map in HCL")
		}
	}
	return nil
}

func (c *Catalog) checkReference(r forms.Reference) error {
	other := c.Kind(r.Kind)
	switch {
	case other == nil:
		return fmt.Errorf("sutler.hcl has no kind %q", r.Kind)
	case other.definition.Hides(r.Output):
		return fmt.Errorf("the output %q of kind %q is in hidden_outputs", r.Output, r.Kind)
	case other.own == nil: // The outputs of an entry are known only once it is applied.
		return nil
	}
	module := other.own.SlotModule()
	if _, declared := module.Outputs[r.Output]; !declared {
		return fmt.Errorf("kind %q has no output %q", r.Kind, r.Output)
	}
	if module.SensitiveOutputs[r.Output] {
		return fmt.Errorf("the output %q of kind %q is sensitive, and a reference's value is written to git", r.Output, r.Kind)
	}
	return nil
}

// ownerRequirements asks each other team whose resource the values use. Such a team agrees to the values as a whole, since they say
// what the use is. So it is asked again when they change, though not when only a linked output does. It is also asked before
// Sutler stops managing the use, since it could not end that afterwards.
func (c *Catalog) ownerRequirements(f *Form, change request.Change) []request.Requirement {
	if change.Destroys && !change.Forgets {
		return nil
	}
	links, granted := change.Linking.Present(change.Values.Links()), change.Linking.Present(change.Applied.Links())
	asked, applied := f.Effective(parsed(change.Values)), f.Effective(parsed(change.Applied))
	for _, link := range links {
		delete(asked, link.Field)
		delete(applied, link.Field)
	}
	sameUse := change.Receiver == "" && !change.Forgets && slices.Equal(links, granted) && tfvars.Equal(asked, applied)
	if sameUse {
		return nil
	}
	isNew := map[string]bool{}
	for _, link := range links {
		if team := link.To.Team; team != change.Resource.Team && team != change.Receiver {
			isNew[team] = isNew[team] || !slices.Contains(granted, link)
		}
	}
	var list []request.Requirement
	for _, team := range slices.Sorted(maps.Keys(isNew)) {
		if !isNew[team] && !c.HasTeam(team) { // Nobody is left to ask.
			continue
		}
		list = append(list, request.OwnerRequirement(team, c.speakersOf(team), isNew[team]))
	}
	return list
}
