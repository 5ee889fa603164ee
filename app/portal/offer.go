package portal

import (
	"slices"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/catalog"
)

// Offer is the catalog as one person sees it.
type Offer struct {
	Kinds        []*catalog.Kind
	Environments []catalog.Environment
	// Teams are those that the person may ask for.
	Teams []string
	// Notices are faults in the platform repo. Only the platform team gets them.
	Notices []string
}

// Offer lists what can be asked for.
func (p *Portal) Offer(a access.Actor) (Offer, error) {
	main, err := p.Source.Main()
	if err != nil || len(a.Teams) == 0 && !a.Platform() {
		return Offer{}, err
	}
	offer := Offer{Environments: main.Catalog.Environments, Teams: a.Teams}
	var notices []string
	if main.Broken != nil {
		notices = append(notices, "Nothing can be requested or planned until this is mended: "+main.Broken.Error())
	}
	for _, kind := range main.Catalog.Kinds {
		if kind.Broken == nil {
			offer.Kinds = append(offer.Kinds, kind)
		} else {
			notices = append(notices, "Kind "+kind.Name+" is not on offer: "+kind.Broken.Error())
		}
	}
	if a.Platform() {
		offer.Notices = slices.Concat(notices, main.Catalog.Notices)
	}
	return offer, nil
}
