package bundles

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// Layout is a submission taken apart into an ordinary one for each part.
type Layout struct {
	bundle.Details
	Description string
	Parts       []PartSubmission
	// Problems are those of the submission as a whole.
	Problems []fault.Problem
}

// PartSubmission is what is asked for of one part.
type PartSubmission struct {
	bundle.Part
	Submission requests.Submission
	// Set names the fields that the bundle sets, and that the requester is not asked for.
	Set []string
}

// layOut takes a submission apart. What the person can fix on the form is in the result, and an error means that there is no form.
func (s *Service) layOut(ctx context.Context, a access.Actor, sub Submission) (Layout, error) {
	main, err := s.source.Main()
	if err != nil {
		return Layout{}, err
	}
	var l Layout
	if sub.PromoteFrom == "" {
		l, err = layOutNew(a, main.Catalog, input.CleanResourceID(sub.Bundle))
	} else {
		l, err = s.layOutPromotion(ctx, a, main.Catalog, sub.PromoteFrom)
	}
	if err != nil {
		return Layout{}, err
	}
	l.addAnswers(sub)
	l.addTerms(main.Catalog, sub)
	return l, nil
}

func layOutNew(a access.Actor, c *catalog.Catalog, id request.ResourceID) (Layout, error) {
	if !a.InTeam(id.Team) {
		return Layout{}, fault.Forbidden("You can make requests only for a team that you belong to.")
	}
	declared := c.Bundle(id.Kind)
	if declared == nil {
		return Layout{}, errNoSuchBundle(c)
	}
	if declared.Broken != nil {
		return Layout{}, errUnusable()
	}
	l := Layout{Details: bundle.Details{Action: bundle.Create, Bundle: bundle.Bundle{ID: id, Label: declared.Label}}}
	l.Description = declared.Description
	if !request.ValidName(id.Name) {
		l.complain("name", request.NameRule)
	}
	for _, part := range declared.Parts {
		if err := l.addNewPart(part); err != nil {
			return Layout{}, err
		}
	}
	return l, nil
}

func (l *Layout) addNewPart(declared settings.Part) error {
	id, idErr := declared.Resource(l.Bundle.ID)
	start, defaultsErr := declared.Defaults(l.Bundle.ID)
	values, valuesErr := declared.Values(l.Bundle.ID)
	if idErr != nil || defaultsErr != nil || valuesErr != nil {
		return errUnusable()
	}
	maps.Copy(start, values)
	part := bundle.Part{Name: declared.Name, Label: declared.Label, Resource: id, After: declared.After}
	l.Bundle.Parts = append(l.Bundle.Parts, part)
	sub := requests.Submission{Action: request.Create, Resource: id, Start: start}
	for _, wire := range declared.Wires {
		sub.Wired = append(sub.Wired, request.Link{Field: wire.Field, To: l.Bundle.Part(wire.Part).Resource, Output: wire.Output})
	}
	l.Parts = append(l.Parts, PartSubmission{Part: part, Submission: sub, Set: declared.SetFields()})
	return nil
}

// addAnswers hands each part its answers. It refuses those that no part asks for.
func (l *Layout) addAnswers(sub Submission) {
	var names []string
	for i, part := range l.Parts {
		names = append(names, part.Name)
		answers := sub.Answers[part.Name]
		if answers == nil {
			answers = forms.Typed{}
		}
		l.Parts[i].Submission.Answers = answers
		l.Parts[i].Submission.SecretFields = sub.SecretFields[part.Name]
		for _, field := range answers.Names() {
			if slices.Contains(part.Set, field) {
				l.Problems = append(l.Problems,
					fault.Problem{Field: part.Name + "." + field, InValues: true, Message: "The bundle sets this. Leave it out."})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sub.Answers)) {
		if !slices.Contains(names, name) {
			message := fmt.Sprintf("There is no such part. This bundle has: %s.", strings.Join(names, ", "))
			l.Problems = append(l.Problems, fault.Problem{Field: fmt.Sprintf("%.40s", name), InValues: true, Message: message})
			return
		}
	}
}

// addTerms gives each part what is the same for all. The end date and the target are only for the parts that are new.
func (l *Layout) addTerms(c *catalog.Catalog, sub Submission) {
	creates, takesTarget := false, false
	for i := range l.Parts {
		part := &l.Parts[i].Submission
		part.Reason, part.Ticket, part.OnPage = sub.Reason, sub.Ticket, sub.OnPage
		if !part.Action.Begins() {
			continue
		}
		part.Until, creates = sub.Until, true
		offered := c.TargetsOnOffer(part.Resource)
		if slices.Contains(offered, request.CleanName(sub.Target)) {
			part.Target, takesTarget = sub.Target, true
		}
		// A form still sends the target that was chosen for another environment.
		if own := sub.Targets[l.Parts[i].Name]; own != "" && (!sub.OnPage || slices.Contains(offered, own)) {
			part.Target = own
		}
	}
	if strings.TrimSpace(sub.Until) != "" && !creates {
		l.complain("expires_at", "Only new parts can have an end date, and all of them exist already.")
	}
	if strings.TrimSpace(sub.Target) != "" && !takesTarget {
		l.complain(requests.TargetField, "No new part can go in that target. The catalog lists the targets of each kind.")
	}
	for _, name := range slices.Sorted(maps.Keys(sub.Targets)) {
		if l.Bundle.Part(name) == nil {
			l.complain("targets", fmt.Sprintf("There is no part %.40q.", name))
			return
		}
	}
}

func (l *Layout) complain(field, message string) {
	l.Problems = append(l.Problems, fault.Problem{Field: field, Message: message})
}

func errNoSuchBundle(c *catalog.Catalog) error {
	var names []string
	for _, b := range c.Bundles {
		names = append(names, b.Name)
	}
	if len(names) == 0 {
		return fault.InvalidField("bundle", "The platform team offers no bundles.")
	}
	return fault.InvalidField("bundle", "Choose one of: %s.", strings.Join(names, ", "))
}

func errUnusable() error {
	return fault.Conflict("This bundle cannot be requested at the moment. The platform team has to fix its block in sutler.hcl.")
}
