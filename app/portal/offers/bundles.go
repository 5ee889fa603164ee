package offers

import (
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// BundleOffer is a bundle, and where a person may ask for it.
type BundleOffer struct {
	*catalog.Bundle
	// Places are those in which they may ask for every part. It is never empty, and is ordered by team.
	Places []Place
}

// Bundle returns the bundle of that name, or nil if it is not on offer.
func (o Offer) Bundle(name string) *BundleOffer {
	if i := slices.IndexFunc(o.Bundles, func(b BundleOffer) bool { return b.Name == name }); i >= 0 {
		return &o.Bundles[i]
	}
	return nil
}

// BrowseBundles lists the bundles that have all the words.
func (o Offer) BrowseBundles(words string) []BundleOffer {
	matches := listing.Matcher(words)
	return slices.DeleteFunc(slices.Clone(o.Bundles), func(b BundleOffer) bool { return !matches("bundle", b.Name, b.Label, b.Description) })
}

// canRecordWires is false for a part that takes another's output in a JSON map, which has no comments to record a reference in.
// The part's kind has to be on offer in the environment.
func canRecordWires(c *catalog.Catalog, part settings.Part, environment string) bool {
	shared := c.Kind(part.Kind).Shared[environment]
	return len(part.Wires) == 0 || shared == nil || shared.Entries.HasComments()
}

func offeredBundles(c *catalog.Catalog, kinds []KindOffer) (list []BundleOffer) {
	placesOf := map[string][]Place{}
	for _, kind := range kinds {
		placesOf[kind.Name] = kind.Places
	}
	for _, b := range c.Bundles {
		lacksPart := func(place Place) bool {
			isHere := func(other Place) bool {
				return other.Team == place.Team && other.Environment.Name == place.Environment.Name
			}
			return slices.ContainsFunc(b.Parts, func(part settings.Part) bool {
				return !slices.ContainsFunc(placesOf[part.Kind], isHere) || !canRecordWires(c, part, place.Environment.Name)
			})
		}
		places := slices.DeleteFunc(slices.Clone(placesOf[b.Parts[0].Kind]), lacksPart)
		if b.Broken == nil && len(places) > 0 {
			list = append(list, BundleOffer{Bundle: b, Places: places})
		}
	}
	return list
}
