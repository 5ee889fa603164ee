package requests

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// linker works out, for one submission, which outputs of other resources the values take.
type linker struct {
	*Validation
	store *store.Store
	actor access.Actor
	// had are the links that the resource has been applied with, and kept those that the form starts from.
	had, kept []request.Link
	// wired are set by a bundle.
	wired []request.Link
	// partSlots are those of the bundle's parts that are not stored yet.
	partSlots map[request.ResourceID]request.Slot
}

// readLinks tells the form which fields take another resource's output, and gives it each output that the team may have already.
func (vr validator) readLinks(ctx context.Context, a access.Actor, sub Submission, v *Validation) error {
	l := linker{Validation: v, store: vr.store, actor: a, had: v.Draft.Applied.Links(), kept: v.base.Links(), wired: sub.Wired}
	l.partSlots = sub.PartSlots
	if err := l.followTransfers(ctx); err != nil {
		return err
	}
	if v.Draft.Action.Ends() || v.Draft.Action.Traits().Moves {
		return nil
	}
	start := l.kept
	if v.Form.Start != nil && !v.Draft.Source.Drift {
		start = inEnvironment(v.startLinks, v.Draft.Resource.Environment)
	}
	chosen := v.Form.ChooseLinks(v.baseValues, start, sub.Answers)
	for _, link := range sub.Wired {
		chosen[link.Field] = forms.Linked{Link: link}
	}
	for field, linked := range chosen {
		if linked.Problem != "" {
			continue
		}
		var err error
		chosen[field], err = l.lookUp(ctx, linked.Link)
		if err != nil {
			return fmt.Errorf("look up what %s refers to: %w", field, err)
		}
	}
	v.Form.Linked, v.Form.WasLinked = chosen, l.kept
	if !sub.OnPage {
		return nil
	}
	return l.offerLinks(ctx, sub.Answers)
}

// followTransfers tells the draft where the resources are now that the last apply has linked to. Their present teams are the ones to ask.
func (l linker) followTransfers(ctx context.Context) error {
	for _, link := range l.had {
		target, err := l.store.Target(ctx, link.To)
		if err != nil {
			return err
		}
		if target.ID == link.To {
			continue
		}
		if l.Draft.Linking.Moved == nil {
			l.Draft.Linking.Moved = map[string]request.ResourceID{}
		}
		l.Draft.Linking.Moved[link.To.String()] = target.ID
	}
	return nil
}

// inEnvironment maps links to the resources of the same names in an environment.
func inEnvironment(links []request.Link, environment string) []request.Link {
	mapped := slices.Clone(links)
	for i := range mapped {
		mapped[i].To.Environment = environment
	}
	return mapped
}

// lookUp returns the link with its output, without one if that has to wait, or with the reason why the field cannot have it.
func (l linker) lookUp(ctx context.Context, link request.Link) (forms.Linked, error) {
	linked := forms.Linked{Link: link}
	if link.To.Environment != l.Draft.Resource.Environment {
		linked.Problem = "Choose a resource in " + l.Draft.Resource.Environment + ". A reference cannot lead to another environment."
		return linked, nil
	}
	target, err := l.store.Target(ctx, link.To)
	if err != nil {
		return linked, err
	}
	linked.To = target.ID
	granted := slices.Contains(l.Draft.Linking.Present(l.had), linked.Link)
	// A field that cannot change must not keep the others from changing. Only a sync asks for the new output itself.
	if granted && l.Form.IsLocked(link.Field) && !l.Draft.Action.Traits().AppliesGit {
		linked.Kept = true
		return linked, nil
	}
	if !granted {
		linked.Problem, err = l.whyNot(ctx, link, target)
		if linked.Problem != "" {
			linked.To = link.To
		}
		mustWait := target.Resource == nil || target.ID.Team != l.Draft.Resource.Team
		if linked.Problem != "" || mustWait || err != nil {
			return linked, err
		}
	}
	if target.Resource == nil {
		linked.Problem = l.whyMissing(link)
		return linked, nil
	}
	output, published := target.Resource.Output(link.Output)
	if !published {
		linked.Problem = request.WhyNoOutput(linked.Link)
	}
	linked.Value = output.Value
	return linked, nil
}

// whyNot says why the resource cannot begin to use the target, or is "". It says nothing of a resource that the team may not choose.
func (l linker) whyNot(ctx context.Context, link request.Link, target store.Target) (string, error) {
	own, rule := l.Draft.Resource, l.referenceOf(link.Field)
	isWired := slices.Contains(l.wired, link)
	anyTeam := rule != nil && rule.AnyTeam()
	// A part of a bundle that is edited keeps its links to the other parts, which may not exist yet.
	mayWait := isWired || l.amended != nil && target.Coming() && slices.Contains(l.kept, link) && link.To.Team == own.Team
	switch {
	case l.Form.Shared != nil && !l.Form.Shared.Entries.HasComments():
		return "The file of this type of resource is JSON, which cannot record a reference. Ask the platform team to keep it in HCL.", nil
	case rule != nil && !isWired && !slices.Contains(l.kept, link) && link.To.Kind != rule.Kind:
		return fmt.Sprintf("Choose a resource of the type %s. This one is of the type %s.", rule.Kind, link.To.Kind), nil
	case link.To.Team != own.Team && !anyTeam:
		return "Choose one of team " + own.Team + "'s own resources.", nil
	case target.ID.Team != own.Team && !anyTeam:
		return link.To.String() + " has been given to another team. Choose one of team " + own.Team + "'s own resources.", nil
	case target.ID.Team == own.Team && !l.actor.Can(access.See, target.ID):
		return "You cannot read " + link.To.String() + ", so you cannot use its outputs.", nil
	case target.ID == own:
		return request.WhyCycle(own, own), nil
	case target.Resource == nil && mayWait:
		return l.whyNotComing(rule, target), nil
	case target.Resource == nil:
		return l.whyMissing(link), nil
	case !l.main.Catalog.HasTeam(target.ID.Team):
		return "The team of " + link.To.String() + " is gone, so nobody can agree to share it. Choose another resource.", nil
	case target.Leaving():
		return request.WhyLeaving(target.ID), nil
	case rule != nil && rule.SameTarget && l.targetOf(*target.Resource) != l.currentTarget():
		return whyOtherTarget(target.ID), nil
	}
	if _, published := target.Resource.Output(link.Output); !published {
		return request.WhyNoOutput(link), nil
	}
	cycle, err := l.store.Reaches(ctx, target.ID, own)
	if cycle {
		return request.WhyCycle(own, target.ID), err
	}
	return "", err
}

// whyNotComing is whyNot for another part of the same bundle, which does not exist yet.
func (l linker) whyNotComing(rule *forms.Reference, target store.Target) string {
	slot, known := l.partSlots[target.ID]
	if !known && target.Open != nil {
		slot, known = target.Open.Slot, true
	}
	if known && rule != nil && rule.SameTarget && l.main.Catalog.TargetName(target.ID, slot.Target) != l.currentTarget() {
		return whyOtherTarget(target.ID)
	}
	return ""
}

func whyOtherTarget(id request.ResourceID) string {
	return id.String() + " is in another target than this resource. Both have to be in the same one."
}

func (l linker) targetOf(resource request.Resource) string {
	return l.main.Catalog.TargetName(resource.ID, resource.Slot.Target)
}

// referenceOf is nil for a field without a reference block. A bundle can link such a field too.
func (l linker) referenceOf(name string) *forms.Reference {
	for _, field := range l.Form.Fields {
		if field.Name == name {
			return field.Reference
		}
	}
	return nil
}

func (l linker) whyMissing(link request.Link) string {
	if from := l.Draft.Source.Environment; from != "" && slices.Contains(inEnvironment(l.startLinks, link.To.Environment), link) {
		return fmt.Sprintf("In %s this uses %s, and there is no %s yet. Promote that first, or choose another resource.",
			from, link.To.Name, link.To)
	}
	return "There is no resource " + link.To.String() + ". Check its spelling, or wait until it has been created."
}

// recordLinks notes the links in the rendered values. A field that does not apply keeps its link only with its old value.
func (v *Validation) recordLinks() {
	var links []request.Link
	linking := request.Linking{Moved: v.Draft.Linking.Moved}
	for _, link := range v.base.Links() {
		if _, stays := v.verdict.Values[link.Field]; stays && slices.Contains(v.verdict.Idle, link.Field) {
			links = append(links, link)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(v.Form.Linked)) {
		linked := v.Form.Linked[field]
		if linked.Problem != "" || slices.Contains(v.verdict.Idle, field) {
			continue
		}
		links = append(links, linked.Link)
		if linked.Kept {
			continue
		}
		if linked.Value == nil {
			linking.Pending = append(linking.Pending, linked.Link)
			continue
		}
		if linking.Taken == nil {
			linking.Taken = map[string]json.RawMessage{}
		}
		linking.Taken[field] = linked.Value
	}
	slices.SortFunc(links, func(a, b request.Link) int { return strings.Compare(a.Field, b.Field) })
	if !slices.Equal(links, v.Draft.Edit.After.Links()) {
		v.Draft.Edit.After = v.Draft.Edit.After.WithLinks(links)
	}
	v.Draft.Linking = linking
}

// takesNewOutputs reports that a link gives other values than git holds. A sync then has to write those, like an update.
func (v *Validation) takesNewOutputs() bool {
	inGit, asked := v.Draft.Edit.Before, v.Draft.Edit.After
	if len(v.Draft.Linking.Pending) > 0 || !slices.Equal(inGit.Links(), asked.Links()) {
		return true
	}
	before, after := platform.Values(inGit), platform.Values(asked)
	return slices.ContainsFunc(asked.Links(), func(link request.Link) bool {
		was, had := before[link.Field]
		is, has := after[link.Field]
		return had != has || has && !tfvars.Same(was, is)
	})
}

// checkUnused refuses to end a resource that others use, apart from those that are to go along with it.
func (vr validator) checkUnused(ctx context.Context, sub Submission, v *Validation) error {
	if !v.Draft.Action.Ends() {
		return nil
	}
	users, err := vr.store.Users(ctx, v.Draft.Resource)
	if err != nil {
		return err
	}
	staying := slices.DeleteFunc(request.UserIDs(users), func(id request.ResourceID) bool { return slices.Contains(sub.LeavingWith, id) })
	if len(staying) > 0 {
		return request.ErrInUse(v.Draft.Resource, staying)
	}
	return nil
}
