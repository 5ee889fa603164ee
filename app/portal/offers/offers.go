// Package offers shows the catalog as one person sees it: the kinds that they may ask for, and where.
package offers

import (
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
)

// Service answers what is on offer.
type Service struct {
	source       *platform.Source
	forgeFailure func() error
}

// New returns the service. forgeFailure, which may be nil, says why the forge cannot be read just now.
func New(source *platform.Source, forgeFailure func() error) *Service {
	return &Service{source: source, forgeFailure: forgeFailure}
}

// Offer is all that a person may ask for.
type Offer struct {
	Kinds   []KindOffer
	Bundles []BundleOffer
	// Closed is true while sutler.hcl is broken, so that no request would be accepted.
	Closed bool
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
	Environment settings.Environment
}

// Offer lists what the actor may ask for.
func (s *Service) Offer(a access.Actor) (Offer, error) {
	main, err := s.source.Main()
	if err != nil {
		return Offer{}, err
	}
	offer := Offer{Kinds: offered(a, main.Catalog), Closed: main.Broken != nil, Contact: contact(main.Catalog)}
	offer.Bundles = offeredBundles(main.Catalog, offer.Kinds)
	if a.HasPlatformRole() {
		offer.Notices = s.platformFaults(main)
	}
	return offer, nil
}

func (s *Service) platformFaults(main *platform.Snapshot) []string {
	var faults []string
	if s.forgeFailure != nil {
		if err := s.forgeFailure(); err != nil {
			const effect = "Sutler cannot reach the git server, so requests have to wait. An admin can run `sutler doctor` to find out why. "
			faults = append(faults, effect+"The error: "+err.Error())
		}
	}
	if main.Broken != nil {
		const effect = "sutler.hcl has an error. Until it is fixed, nothing can be requested or planned, " +
			"and people keep the roles from its last valid version. The error: "
		faults = append(faults, effect+main.Broken.Error())
	}
	return slices.Concat(faults, main.Catalog.Faults(), main.Catalog.Notices)
}

func contact(c *catalog.Catalog) string {
	switch {
	case c.Contact != "":
		return c.Contact
	case len(c.Admins.Emails) > 0:
		return strings.Join(c.Admins.Emails, " or ")
	case len(c.Admins.Groups) > 0:
		return "someone in the group " + strings.Join(c.Admins.Groups, " or ")
	}
	return "your platform team"
}

// Forms returns the form of each kind on offer, for each place and each of its targets, the default one first.
// One that the platform team has yet to fix is left out.
func (s *Service) Forms(a access.Actor) ([]*catalog.Form, error) {
	main, err := s.source.Main()
	if err != nil {
		return nil, err
	}
	var forms []*catalog.Form
	for _, offer := range offered(a, main.Catalog) {
		for _, place := range offer.Places {
			id := request.ResourceID{Environment: place.Environment.Name, Team: place.Team, Kind: offer.Name}
			for _, target := range main.Catalog.TargetsOnOffer(id) {
				if form, err := main.Form(id, main.PlaceIn(id, target).Slot); err == nil {
					forms = append(forms, form)
				}
			}
		}
	}
	return forms, nil
}

func offered(a access.Actor, c *catalog.Catalog) []KindOffer {
	var list []KindOffer
	for _, kind := range c.Kinds {
		offer := KindOffer{Kind: kind}
		for _, team := range a.Teams {
			for _, environment := range c.Environments {
				id := request.ResourceID{Environment: environment.Name, Team: team, Kind: kind.Name}
				if kind.Fault(environment.Name) == nil && a.Can(access.Ask, id) && c.OffersNew(id) {
					offer.Places = append(offer.Places, Place{Team: team, Environment: environment})
				}
			}
		}
		if len(offer.Places) > 0 {
			list = append(list, offer)
		}
	}
	return list
}

// Names returns the environments and the kinds in which the actor may ask for anything, each sorted.
func Names(a access.Actor, c *catalog.Catalog) (environments, kinds []string) {
	for _, offer := range offered(a, c) {
		kinds = append(kinds, offer.Name)
		for _, place := range offer.Places {
			environments = append(environments, place.Environment.Name)
		}
	}
	slices.Sort(environments)
	slices.Sort(kinds)
	return slices.Compact(environments), slices.Compact(kinds)
}

// NextEnvironment returns the environment that the actor can promote a resource to, or "".
func NextEnvironment(a access.Actor, c *catalog.Catalog, id request.ResourceID) string {
	id.Environment = c.NextEnvironment(id)
	if id.Environment == "" || !a.Can(access.Ask, id) {
		return ""
	}
	return id.Environment
}
