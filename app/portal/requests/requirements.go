package requests

import (
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Requirement is a tally with the groups and people who can add to it.
type Requirement struct {
	request.Tally
	Holders settings.Members
	// Problem says why sutler.hcl leaves nobody who could meet it, or is "".
	Problem string
	// OwnRole is true in a preview if the person who fills the form in is one of those asked. Their own approval will not count.
	OwnRole bool
}

// withHolders adds to each tally whom sutler.hcl names for it. authors wrote the request, and so cannot approve it.
func withHolders(c *catalog.Catalog, id request.ResourceID, tallies []request.Tally, authors []request.Person) []Requirement {
	var list []Requirement
	for _, t := range tallies {
		list = append(list, Requirement{Tally: t, Holders: c.HoldersOf(t.Role, id)})
	}
	for i, outcome := range bestOutcome(list, authors) {
		if outcome.Missing() > 0 && list[i].Missing() > 0 {
			list[i].Problem = list[i].whyUnmeetable(authors)
		}
	}
	return list
}

// bestOutcome says how far each requirement would be met if everyone approved who may.
func bestOutcome(list []Requirement, authors []request.Person) []request.Tally {
	var tallies []request.Tally
	holders := map[string]settings.Members{}
	for _, q := range list {
		tallies = append(tallies, request.Tally{Requirement: q.Requirement, Rule: q.Rule})
		others := slices.DeleteFunc(slices.Clone(q.Holders.Emails), func(email string) bool { return hasAddress(authors, email) })
		holders[q.Role] = settings.Members{Groups: q.Holders.Groups, Emails: others}
	}
	return request.BestOutcome(tallies, settings.PossibleApprovers(holders))
}

func hasAddress(people []request.Person, email string) bool {
	return slices.ContainsFunc(people, func(p request.Person) bool { return settings.CleanEmail(p.Email) == email })
}

func (q Requirement) whyUnmeetable(authors []request.Person) string {
	switch {
	case q.Holders.Empty():
		return "Nobody can give this approval, because nobody is named as one of " + q.Who + ". Ask an admin to name them in sutler.hcl."
	case slices.ContainsFunc(q.Holders.Emails, func(email string) bool { return hasAddress(authors, email) }):
		return "Too few people can give this approval, because nobody can approve a request that they wrote or edited. " +
			"Someone else in the team can make the request instead, or an admin can name more people in sutler.hcl."
	}
	return "Too few people can give this approval, because each person can approve only once. " +
		"Ask an admin to name more people in sutler.hcl."
}

// requirementsOf returns those of a request's current revision. A closed request has no problem to fix.
func requirementsOf(c *catalog.Catalog, r *request.Request) []Requirement {
	list := withHolders(c, r.Resource, r.Review().Tallies(), r.AuthorPeople())
	if r.Closed != nil {
		for i := range list {
			list[i].Problem = ""
		}
	}
	return list
}

// addRequirements says who would be asked, if the preview's rule approves what it can. The actor fills the form in.
func (p *Preview) addRequirements(a access.Actor) {
	authors := []request.Person{a.Person}
	if a.Service != nil {
		authors = append(authors, a.Service.Maker)
	}
	if p.amended != nil {
		authors = append(authors, p.amended.AuthorPeople()...)
	}
	tallies := p.Draft.Demands.Expected(p.Rule, p.replacedBy(p.Rule))
	p.Requirements = withHolders(p.main.Catalog, p.Draft.Resource, tallies, authors)
	roles := a.RolesOn(p.Draft.Resource)
	for i, q := range p.Requirements {
		p.Requirements[i].OwnRole = slices.Contains(roles, q.Role)
	}
}
