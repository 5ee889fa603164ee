package requests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// TargetField names the target in a problem.
const TargetField = "target"

// TargetChoice is the question of which target a new resource goes in.
type TargetChoice struct {
	// Options is empty if the resource gets no target, or has one already.
	Options []*settings.Target
	// Chosen is nil while the person has yet to choose, and for a resource without a target.
	Chosen *settings.Target
	// problem says why none is chosen. The form is then that of a stand-in, so that it can be filled in meanwhile.
	problem string
}

// settleTarget gives the draft's slot its target. typed is the one that the submission names, or "".
func (vr validator) settleTarget(ctx context.Context, typed string, v *Validation) (TargetChoice, error) {
	draft, name := &v.Draft, request.CleanName(typed)
	switch {
	case v.amended != nil && v.amended.CanRetarget() && (name == "" || name == v.currentTarget()):
		choice, err := v.keepTarget(name)
		choice.Options, _ = v.main.Catalog.TargetChoices(draft.Resource)
		return choice, err
	case v.amended != nil && v.amended.CanRetarget():
		return v.chooseTarget(name, "")
	case v.amended != nil || !draft.Action.Begins():
		return v.keepTarget(name)
	case v.base.Present: // Only a file that was added by hand has values before it is created.
		return v.adoptTarget(name)
	}
	preferred, err := vr.targetOfSource(ctx, v)
	if err != nil {
		return TargetChoice{}, err
	}
	return v.chooseTarget(name, preferred)
}

func (v *Validation) currentTarget() string {
	return v.main.Catalog.TargetName(v.Draft.Resource, v.Draft.Slot.Target)
}

// keepTarget is for a resource that is in its target already. A submission may name that one, and no other.
func (v *Validation) keepTarget(name string) (TargetChoice, error) {
	if current := v.currentTarget(); name != "" && name != current {
		return TargetChoice{}, request.ErrTargetFixed(current)
	}
	if err := v.main.CheckTarget(v.Draft.Resource, v.Draft.Slot); err != nil {
		return TargetChoice{}, errUnusable(err)
	}
	target, err := v.main.Catalog.TargetOf(v.Draft.Resource, v.Draft.Slot.Target)
	return TargetChoice{Chosen: target}, err
}

// adoptTarget is for a file that was added by hand. It is applied as it stands, so its comment decides.
// Without one, it goes where the earlier resources are.
func (v *Validation) adoptTarget(name string) (TargetChoice, error) {
	id, current := v.Draft.Resource, v.currentTarget()
	choices, needed := v.main.Catalog.TargetChoices(id)
	if needed && len(choices) == 0 {
		return TargetChoice{}, errNoTarget(id)
	}
	if needed && findTarget(choices, current) == nil {
		return TargetChoice{}, fault.Conflict("%s has to name a target that is open to team %s: %s. "+
			`Ask the platform team to start the file with a line such as "# sutler: target = %s".`,
			v.Draft.Slot.File, id.Team, targetNames(choices), choices[0].Name)
	}
	if !needed && current != "" {
		return TargetChoice{}, fault.Conflict("%s names a target, but this type of resource has none in %s. "+
			"Ask the platform team to remove that comment.", v.Draft.Slot.File, id.Environment)
	}
	if err := v.checkHome(); err != nil {
		return TargetChoice{}, err
	}
	v.Draft.Slot.Target = current
	return v.keepTarget(name)
}

// chooseTarget is for a new resource. Without a name it takes the preferred target, the default one, or the only one.
func (v *Validation) chooseTarget(name, preferred string) (TargetChoice, error) {
	id := v.Draft.Resource
	options, needed := v.main.Catalog.TargetChoices(id)
	switch {
	case !needed && name != "":
		return TargetChoice{}, fault.InvalidField(TargetField,
			"This type of resource has no targets in %s. Leave the target out.", id.Environment)
	case !needed:
		v.Draft.Slot.Target = "" // A file that has taken the name may record one.
		return TargetChoice{}, v.checkHome()
	case len(options) == 0:
		return TargetChoice{}, errNoTarget(id)
	}
	choice := TargetChoice{Options: options, Chosen: findTarget(options, name)}
	if name == "" {
		choice.Chosen = cmp.Or(findTarget(options, preferred), obviousTarget(options))
	}
	switch {
	case choice.Chosen == nil && name == "":
		choice.problem = "Choose the target that this goes in: " + targetNames(options) + "."
	case choice.Chosen == nil:
		choice.problem = fmt.Sprintf("Team %s cannot use the target %.40q for this in %s. Choose one of: %s.",
			id.Team, name, id.Environment, targetNames(options))
	}
	if v.Draft.Slot.Traits().SharesRoot {
		return choice, v.checkSharedTarget()
	}
	v.Draft.Slot.Target = cmp.Or(choice.Chosen, options[0]).Name
	return choice, nil
}

// checkSharedTarget is for a new entry of a shared map, which goes wherever its root is.
func (v *Validation) checkSharedTarget() error {
	if err := v.main.CheckTarget(v.Draft.Resource, v.Draft.Slot); err != nil {
		return errUnusable(err)
	}
	return nil
}

// checkHome is for a new resource that names no target. It may not go elsewhere than the earlier ones that name none.
func (v *Validation) checkHome() error {
	if err := v.main.CheckHome(v.Draft.Resource, v.Draft.Slot); err != nil {
		return errUnusable(err)
	}
	return nil
}

// complain adds the problem of a target that has yet to be chosen, and takes the stand-in out of the draft.
func (c TargetChoice) complain(v *Validation) {
	if c.problem == "" {
		return
	}
	v.Problems = slices.Insert(slices.Clone(v.Problems), 0, fault.Problem{Field: TargetField, Message: c.problem})
	v.validValues = false // What they cost, and whether they fit, depends on the target.
	if v.Draft.Slot.Target != "" {
		v.Draft.Slot.Target = ""
		v.Draft.Edit.After.Text = layout.WithPlacement(v.Draft.Edit.After.Text, v.Draft.Slot.Placement)
	}
}

// targetOfSource names the target of the resource that a promotion starts from, or is "". A promotion stays in the target of the
// same name where it can, since that is usually the same region.
func (vr validator) targetOfSource(ctx context.Context, v *Validation) (string, error) {
	from := v.Draft.Resource
	from.Environment = v.Draft.Source.Environment
	if !from.Valid() {
		return "", nil
	}
	source, err := vr.store.Resource(ctx, from)
	if errors.Is(err, store.ErrNotFound) {
		return "", nil // prefillPromotion says so.
	}
	if err != nil {
		return "", fmt.Errorf("read resource %s: %w", from, err)
	}
	return v.main.Catalog.TargetName(from, source.Slot.Target), nil
}

// obviousTarget returns the only option or the default one, or nil.
func obviousTarget(options []*settings.Target) *settings.Target {
	for _, target := range options {
		if target.Default || len(options) == 1 {
			return target
		}
	}
	return nil
}

func findTarget(options []*settings.Target, name string) *settings.Target {
	if i := slices.IndexFunc(options, func(t *settings.Target) bool { return t.Name == name }); i >= 0 {
		return options[i]
	}
	return nil
}

func targetNames(options []*settings.Target) string {
	var names []string
	for _, target := range options {
		names = append(names, target.Label())
	}
	return strings.Join(names, ", ")
}

func errNoTarget(id request.ResourceID) error {
	return fault.Forbidden("No target in %s is open to team %s for this type of resource. Ask the platform team to allow one.",
		id.Environment, id.Team)
}

// TargetLabel names the target that the request's resource is in for people, or is "".
func (d *Detail) TargetLabel() string {
	if d.form == nil || d.form.Target == nil {
		return d.Slot.Target
	}
	return d.form.Target.Label()
}

// checkPromotionOrder refuses a promotion that skips an environment or goes backwards, if sutler.hcl declares an order.
func (v *Validation) checkPromotionOrder(from request.ResourceID) error {
	c, to := v.main.Catalog, v.Draft.Resource.Environment
	next := c.NextEnvironment(from)
	if !c.DeclaresPromotionOrder() || next == to {
		return nil
	}
	order := "The order of promotion is " + strings.Join(c.PromotionOrder(), ", ") + "."
	if next == "" {
		return fault.InvalidField("promote_from", "%s There is nowhere to promote this to from %s.", order, from.Environment)
	}
	return fault.InvalidField("promote_from", "%s From %s, this can be promoted only to %s.", order, from.Environment, next)
}
