package portal

import (
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Offer is the catalog as one person sees it: only what they may ask for.
type Offer struct {
	Kinds []KindOffer
	// Notices are faults in the platform repo. Only the platform team gets them.
	Notices []string
	// Contact is whom to ask for more.
	Contact string
}

// KindOffer is a kind, and where a person may ask for it.
type KindOffer struct {
	*catalog.Kind
	// Places is never empty, and is ordered by team.
	Places []Place
}

// Place is a team in an environment.
type Place struct {
	Team        string
	Environment catalog.Environment
}

func (o KindOffer) environmentNames() (names []string) {
	for _, place := range o.Places {
		names = append(names, place.Environment.Name)
	}
	return names
}

// Offer lists what can be asked for.
func (p *Portal) Offer(a access.Actor) (Offer, error) {
	main, err := p.Source.Main()
	if err != nil {
		return Offer{}, err
	}
	offer := Offer{Kinds: offered(a, main.Catalog), Contact: contact(main.Catalog)}
	if !a.Platform() {
		return offer, nil
	}
	if p.ForgeFailure != nil {
		if err := p.ForgeFailure(); err != nil {
			offer.Notices = append(offer.Notices, "Sutler cannot read the forge, so requests wait. `sutler doctor` helps an admin find out why: "+err.Error())
		}
	}
	if main.Broken != nil {
		offer.Notices = append(offer.Notices, "Until this is mended, nothing can be requested or planned, and roles are those of the last good sutler.hcl: "+main.Broken.Error())
	}
	offer.Notices = slices.Concat(offer.Notices, main.Catalog.Faults(), main.Catalog.Notices)
	return offer, nil
}

// Forms returns the form of each kind on offer, for each place. One that the platform team has yet to mend is left out.
func (p *Portal) Forms(a access.Actor) (forms []*catalog.Form, err error) {
	main, err := p.Source.Main()
	if err != nil {
		return nil, err
	}
	for _, offer := range offered(a, main.Catalog) {
		for _, place := range offer.Places {
			id := request.ResourceID{Environment: place.Environment.Name, Team: place.Team, Kind: offer.Name}
			if form, err := main.Form(id, main.Unplaced(id).Slot); err == nil {
				forms = append(forms, form)
			}
		}
	}
	return forms, nil
}

func offered(a access.Actor, c *catalog.Catalog) (offers []KindOffer) {
	for _, kind := range c.Kinds {
		offer := KindOffer{Kind: kind}
		for _, team := range a.Teams {
			for _, environment := range c.Environments {
				if kind.Fault(environment.Name) == nil && a.Can(access.Ask, request.ResourceID{Environment: environment.Name, Team: team, Kind: kind.Name}) {
					offer.Places = append(offer.Places, Place{team, environment})
				}
			}
		}
		if len(offer.Places) > 0 {
			offers = append(offers, offer)
		}
	}
	return offers
}
