package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/forms"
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
