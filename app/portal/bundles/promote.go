package bundles

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// layOutPromotion promotes each part that exists as the part's own page would.
func (s *Service) layOutPromotion(ctx context.Context, a access.Actor, c *catalog.Catalog, from request.BatchID) (Layout, error) {
	source, err := s.standing(ctx, a, from)
	if err != nil {
		return Layout{}, err
	}
	l := Layout{Details: bundle.Details{Action: bundle.Promote, Bundle: source.Bundle, From: from}}
	environment := ""
	for _, part := range source.Existing() {
		sub, err := s.requests.NewPromotion(ctx, a, part.Resource)
		if err != nil {
			return Layout{}, inPart(part, err)
		}
		if environment != "" && sub.Resource.Environment != environment {
			return Layout{}, fault.Conflict("The parts would go to different environments, because %s and %s do not offer them all. "+
				"Promote each part from its own page.", environment, sub.Resource.Environment)
		}
		environment = sub.Resource.Environment
		part.Resource = sub.Resource
		l.Parts = append(l.Parts, PartSubmission{Part: part, Submission: sub})
	}
	l.Bundle = source.In(environment)
	for i := range l.Parts {
		part := &l.Parts[i]
		part.Submission.Start = valuesByEnvironment(c, source.ID, environment, part.Name)
		applied := source.Resources[source.Part(part.Name).Resource].Applied
		l.wireToNewParts(part, request.Holding(applied).Links())
	}
	return l, nil
}

// wireToNewParts keeps a part's links to the parts that the promotion has yet to create. An ordinary promotion maps the others.
func (l *Layout) wireToNewParts(part *PartSubmission, links []request.Link) {
	for _, link := range links {
		link.To.Environment = l.Bundle.ID.Environment
		isNew := func(other PartSubmission) bool { return other.Resource == link.To && other.Submission.Action.Begins() }
		if slices.ContainsFunc(l.Parts, isNew) {
			part.Submission.Wired = append(part.Submission.Wired, link)
			part.Set = append(part.Set, link.Field)
		}
	}
}

// valuesByEnvironment returns those of a part's values in sutler.hcl that differ in the other environment, as they are there.
func valuesByEnvironment(c *catalog.Catalog, from request.ResourceID, environment, part string) tfvars.Values {
	declared := c.Bundle(from.Kind)
	if declared == nil || declared.Part(part) == nil {
		return nil
	}
	to := from
	to.Environment = environment
	before, _ := declared.Part(part).Values(from) // Without them, the part is promoted as it is.
	after, _ := declared.Part(part).Values(to)
	for field, value := range before {
		if other, set := after[field]; set && tfvars.Same(value, other) {
			delete(after, field)
		}
	}
	return after
}

// standing returns what exists of the bundle that a request is for, to someone who may ask for its parts.
// It refuses if that is nothing.
func (s *Service) standing(ctx context.Context, a access.Actor, id request.BatchID) (bundle.Standing, error) {
	q, err := s.Get(ctx, a, id)
	if err != nil {
		return bundle.Standing{}, err
	}
	for _, r := range q.Members {
		if err := a.CheckOn(access.Ask, r); err != nil {
			return bundle.Standing{}, err
		}
	}
	standing, err := s.store.StandingBundle(ctx, q.Bundle)
	if err != nil {
		return bundle.Standing{}, err
	}
	if !q.Closed() && q.Action != bundle.Delete && q.Action != bundle.Extend {
		return bundle.Standing{}, fault.Conflict("This request is not finished. %s", q.WaitingFor())
	}
	if len(standing.Resources) == 0 {
		return bundle.Standing{}, fault.Conflict("No part of this bundle exists in %s.", q.Bundle.ID.Environment)
	}
	return standing, nil
}
