package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Target is an account, a region or a cluster in an environment, with its own platform values and credentials.
type Target struct {
	Name string `hcl:"name,label"`
	// Title and Description present it on the form. Each may be "".
	Title       string `hcl:"title,optional"`
	Description string `hcl:"description,optional"`
	// Teams and Kinds limit what may be put there. They do not affect a resource that is there already.
	Teams Only `hcl:"teams,optional"`
	Kinds Only `hcl:"kinds,optional"`
	// Default makes it the target of a request that names none.
	Default bool `hcl:"default,optional"`
	// EarlierResources says that the resources which were made without a target are here, and not in the default target.
	EarlierResources bool `hcl:"earlier_resources,optional"`
	// EarlierKinds says the same of single kinds, whether or not Kinds has them.
	EarlierKinds Only `hcl:"earlier_kinds,optional"`
	// EarlierResourcesFrom confirms that what sutler.hcl now states to be here has counted as being in that other target until now.
	EarlierResourcesFrom string `hcl:"earlier_resources_from,optional"`

	Capacities []*Capacity `hcl:"capacity,block"`
	Prices     []*Price    `hcl:"price,block"`
}

// Label names the target for people: by its title, with the name that scripts and files use.
func (t *Target) Label() string {
	if t.Title == "" {
		return t.Name
	}
	return t.Title + " (" + t.Name + ")"
}

// Target returns the environment's target of that name, or nil.
func (e *Environment) Target(name string) *Target {
	return e.findTarget(func(t *Target) bool { return t.Name == name })
}

func (e *Environment) findTarget(matches func(*Target) bool) *Target {
	if i := slices.IndexFunc(e.Targets, matches); i >= 0 {
		return e.Targets[i]
	}
	return nil
}

// TargetsOf lists the targets that a new resource of the kind can be put in, whatever its team.
// A shared map is one root, and so has one at most.
func (e *Environment) TargetsOf(kind string) []*Target {
	_, shared := e.sharedTargets[kind]
	home := e.ImpliedTarget(kind)
	return slices.DeleteFunc(slices.Clone(e.Targets), func(t *Target) bool { return !t.Kinds.Allows(kind) || shared && t.Name != home })
}

// TargetsFor lists those of TargetsOf that allow the team.
func (e *Environment) TargetsFor(team, kind string) []*Target {
	return slices.DeleteFunc(e.TargetsOf(kind), func(t *Target) bool { return !t.Teams.Allows(team) })
}

// ImpliedTarget names the target of the kind's resources that record none themselves, or is "" if they have no target.
// Those are the entries of a shared map, and the resources from before the environment had targets.
func (e *Environment) ImpliedTarget(kind string) string {
	if stated := e.StatedTarget(kind); stated != "" {
		return stated
	}
	if t := e.findTarget(func(t *Target) bool { return t.Default && t.Kinds.Allows(kind) }); t != nil {
		return t.Name
	}
	return ""
}

// StatedTarget is ImpliedTarget where sutler.hcl says so in as many words, and "" where it only follows from the default.
func (e *Environment) StatedTarget(kind string) string {
	if name := e.sharedTargets[kind]; name != "" {
		return name
	}
	if t := e.findTarget(func(t *Target) bool { return slices.Contains(t.EarlierKinds, kind) }); t != nil {
		return t.Name
	}
	if t := e.findTarget(func(t *Target) bool { return t.EarlierResources && t.Kinds.Allows(kind) }); t != nil {
		return t.Name
	}
	return ""
}

// TargetName names the target that a resource is in, or is "" if it is in none. stored is its Slot.Target.
// The name may be that of a target which has been removed from sutler.hcl since.
func (s *Settings) TargetName(id request.ResourceID, stored string) string {
	e := s.Environment(id.Environment)
	if stored != "" || e == nil {
		return stored
	}
	return e.ImpliedTarget(id.Kind)
}

// TargetOf returns the target that TargetName names, or nil for a resource that is in none.
// It is an error if that target has been removed, since no other account may stand in for it.
func (s *Settings) TargetOf(id request.ResourceID, stored string) (*Target, error) {
	name := s.TargetName(id, stored)
	if name == "" {
		return nil, nil //nolint:nilnil // Having no target is no fault.
	}
	if e := s.Environment(id.Environment); e != nil && e.Target(name) != nil {
		return e.Target(name), nil
	}
	return nil, fmt.Errorf("the resource is in target %q, which environment %q in sutler.hcl does not have; put that target block back",
		name, id.Environment)
}

// WhyNotInTarget says in a sentence why id's team may not have that resource in its target, or is "" if it may.
// stored is the resource's Slot.Target.
func (s *Settings) WhyNotInTarget(id request.ResourceID, stored string) string {
	target, err := s.TargetOf(id, stored)
	switch {
	case err != nil:
		return fmt.Sprintf("The environment %s no longer has the target %s. Ask the platform team to put it back.", id.Environment, stored)
	case target != nil && !target.Teams.Allows(id.Team):
		return fmt.Sprintf("The target %s in %s is not open to team %s. Ask the platform team to allow it.", target.Name, id.Environment, id.Team)
	}
	return ""
}

// HasTargets reports whether any environment has a target.
func (s *Settings) HasTargets() bool {
	return slices.ContainsFunc(s.Environments, func(e Environment) bool { return len(e.Targets) > 0 })
}

// normalizeTargets checks an environment's targets, once the teams and the kinds are declared.
func (p *parser) normalizeTargets(e *Environment) error {
	var errs []error
	for _, t := range e.Targets {
		if err := p.normalizeTarget(e, t); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", label("target", t.Name), err))
		}
	}
	return errors.Join(
		errors.Join(errs...),
		e.checkOnePerKind("default", func(t *Target) bool { return t.Default }),
		e.checkOnePerKind("earlier_resources", func(t *Target) bool { return t.EarlierResources }),
		e.checkEarlierKinds(),
		p.linkSharedTargets(e),
	)
}

func (p *parser) normalizeTarget(e *Environment, t *Target) error {
	switch {
	case !request.ValidName(t.Name):
		return fmt.Errorf("choose another name. %s", request.NameRule)
	case e.Target(t.Name) != t:
		return errors.New("it is declared twice")
	}
	t.Title, t.Description = strings.TrimSpace(t.Title), strings.TrimSpace(t.Description)
	t.EarlierResourcesFrom = request.CleanName(t.EarlierResourcesFrom)
	return errors.Join(p.declared.resolve("team", t.Teams), p.declared.resolve("kind", t.Kinds), p.declared.resolve("kind", t.EarlierKinds))
}

// checkEarlierKinds refuses a kind that is in the earlier_kinds of two targets.
func (e *Environment) checkEarlierKinds() error {
	namedBy := map[string]string{}
	for _, t := range e.Targets {
		for _, kind := range t.EarlierKinds {
			if other, named := namedBy[kind]; named && other != t.Name {
				return fmt.Errorf("targets %q and %q both have %q in earlier_kinds; remove it from one of the two", other, t.Name, kind)
			}
			namedBy[kind] = t.Name
		}
	}
	return nil
}

// checkOnePerKind refuses two targets that both have a setting and have a kind in common.
func (e *Environment) checkOnePerKind(setting string, has func(*Target) bool) error {
	for i, first := range e.Targets {
		for _, second := range e.Targets[i+1:] {
			overlap := first.Kinds == nil || second.Kinds == nil || slices.ContainsFunc(first.Kinds, second.Kinds.Allows)
			if has(first) && has(second) && overlap {
				return fmt.Errorf("targets %q and %q both set %s; remove one of the two, or give the targets different kinds",
					first.Name, second.Name, setting)
			}
		}
	}
	return nil
}

// linkSharedTargets tells an environment which kinds are shared maps there, and which target each of those names.
func (p *parser) linkSharedTargets(e *Environment) error {
	e.sharedTargets = map[string]string{}
	targetOfRoot := map[request.RootID]string{}
	var errs []error
	for _, kind := range p.kinds {
		shared := kind.Shared[e.Name]
		if shared == nil {
			continue
		}
		e.sharedTargets[kind.Name] = shared.Target
		implied := e.ImpliedTarget(kind.Name)
		sibling, hasSibling := targetOfRoot[shared.Root()]
		targetOfRoot[shared.Root()] = implied
		switch target := e.Target(implied); {
		case implied != "" && target == nil:
			errs = append(errs, fmt.Errorf("the shared block of kind %q names target %q, which this environment does not have", kind.Name, implied))
		case target != nil && !target.Kinds.Allows(kind.Name):
			errs = append(errs, fmt.Errorf("the shared block of kind %q names target %q; add the kind to that target's kinds", kind.Name, implied))
		case hasSibling && sibling != implied:
			errs = append(errs, fmt.Errorf("kind %q shares %s with a kind in another target; give both shared blocks the same target",
				kind.Name, shared.Dir))
		}
	}
	return errors.Join(errs...)
}
