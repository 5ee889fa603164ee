package offers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/portal/listing"
)

// shortCatalog is the most kinds that a person takes in at a glance.
const shortCatalog = 8

// otherCategory holds the kinds that name no category, where others do.
const otherCategory = "Other"

// Category is the kinds under one heading. Its Name is "" where the catalog has no headings.
type Category struct {
	Name  string
	Kinds []KindOffer
}

// IsLong reports that there are enough kinds for a search and for categories to help.
func (o Offer) IsLong() bool { return len(o.Kinds) > shortCatalog }

// Browse returns the kinds that have every word, by category, in the order of sutler.hcl. A short catalog is returned whole.
func (o Offer) Browse(words string) []Category {
	if !o.IsLong() {
		return []Category{{Kinds: o.Kinds}}
	}
	unnamed := Category{}
	if slices.ContainsFunc(o.Kinds, func(k KindOffer) bool { return k.Category != "" }) {
		unnamed.Name = otherCategory
	}
	var categories []Category
	matches := listing.Matcher(words)
	for _, kind := range o.Kinds {
		if !matches(kind.Name, kind.Title, kind.Description, kind.Category) {
			continue
		}
		if strings.EqualFold(cmp.Or(kind.Category, otherCategory), otherCategory) {
			unnamed.Kinds = append(unnamed.Kinds, kind)
			continue
		}
		i := slices.IndexFunc(categories, func(c Category) bool { return strings.EqualFold(c.Name, kind.Category) })
		if i < 0 {
			i = len(categories)
			categories = append(categories, Category{Name: kind.Category})
		}
		categories[i].Kinds = append(categories[i].Kinds, kind)
	}
	if len(unnamed.Kinds) > 0 {
		categories = append(categories, unnamed)
	}
	return categories
}
