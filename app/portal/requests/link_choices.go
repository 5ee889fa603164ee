package requests

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/request"
)

// maxLinkChoices is the most resources that a reference field lists. With more, it lists those that match what has been typed.
const maxLinkChoices = 200

// offerLinks gives each reference field of a page's form the resources that it could take.
func (l linker) offerLinks(ctx context.Context, answers forms.Answers) error {
	typed, _ := answers.(forms.Typed)
	l.Form.Offers = map[string]forms.Offer{}
	for _, field := range l.Form.Fields {
		if field.Reference == nil {
			continue
		}
		offer, err := l.offer(ctx, *field.Reference, "")
		if words := strings.TrimSpace(typed[field.Name]); err == nil && offer.More && words != "" {
			offer, err = l.offer(ctx, *field.Reference, path.Base(words))
			offer.More = true
		}
		if err != nil {
			return fmt.Errorf("list the choices for %s: %w", field.Name, err)
		}
		l.Form.Offers[field.Name] = offer
	}
	return nil
}

// offer lists the resources that a reference could lead to, those of the request's own team first. It gives only their addresses.
func (l linker) offer(ctx context.Context, rule forms.Reference, partOfName string) (forms.Offer, error) {
	own := l.Draft.Resource
	like := request.ResourceID{Environment: own.Environment, Team: own.Team, Kind: rule.Kind}
	found, err := l.store.ResourcesLike(ctx, like, rule.AnyTeam(), request.CleanName(partOfName), maxLinkChoices+1)
	if err != nil {
		return forms.Offer{}, err
	}
	offer := forms.Offer{More: len(found) > maxLinkChoices}
	for _, resource := range found[:min(len(found), maxLinkChoices)] {
		id := resource.ID
		_, published := resource.Output(rule.Output)
		usable := id != own && published && l.main.Catalog.HasTeam(id.Team)
		if !usable || rule.SameTarget && l.targetOf(resource) != l.currentTarget() {
			continue
		}
		label := id.Name + " of team " + id.Team
		if id.Team != own.Team {
			label += ", which has to agree"
		}
		offer.Choices = append(offer.Choices, forms.Choice{Value: id.String(), Label: label})
	}
	return offer, nil
}
