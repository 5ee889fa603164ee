package doctor

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

const targetsTopic = "targets"

// targetNames names the targets that a kind can be put in. It has only "" where there is none.
func targetNames(environment *settings.Environment, kind string) []string {
	var names []string
	for _, target := range environment.TargetsOf(kind) {
		names = append(names, target.Name)
	}
	if names == nil {
		return []string{""}
	}
	return names
}

// offeredIn reports whether id's team could ask for it in that target, which may be "".
func offeredIn(c *catalog.Catalog, id request.ResourceID, target string) bool {
	return !c.Withholds(id) && slices.Contains(c.TargetsOnOffer(id), target)
}

// subjectOf puts a sample in the first target that it could be asked for in.
func (t DryRun) subjectOf(id request.ResourceID) config.Subject {
	subject := config.Subject{ResourceID: id}
	if targets := t.Main.Catalog.TargetsOnOffer(id); len(targets) > 0 {
		subject.Target = targets[0]
	}
	return subject
}

// subjectsWithOwnState returns a sample whose state would be in the environment's backend for each target, and one without a target.
func (t DryRun) subjectsWithOwnState(environment *settings.Environment) (subjects []config.Subject) {
	targets := []string{""}
	for _, target := range environment.Targets {
		targets = append(targets, target.Name)
	}
	for _, target := range targets {
		id, offered := t.sample(func(id request.ResourceID) bool {
			return id.Environment == environment.Name && t.hasOwnState(id) && offeredIn(t.Main.Catalog, id, target)
		})
		if offered {
			subjects = append(subjects, config.Subject{ResourceID: id, Target: target})
		}
	}
	return subjects
}

// targetValueFiles warns of each file that is named like a target's values, and that nothing reads.
func (r *Report) targetValueFiles(repo *platform.Snapshot) {
	for _, environment := range repo.Catalog.Environments {
		names, _ := fs.Glob(repo.Files, layout.TargetValues(environment.Name, "*", "*")) // The other parts are valid names.
		for _, name := range names {
			kindName, target, _ := layout.ParseTargetValues(environment.Name, name)
			kind := repo.Catalog.Kind(kindName)
			if len(environment.Targets) == 0 || kind == nil || kind.Shared != nil || environment.Target(target) != nil {
				continue
			}
			r.Warn(targetsTopic, fmt.Sprintf("%s is not used, because %s has no target %q.", name, environment.Name, target),
				"Rename the file after one of the environment's targets, or remove it.")
		}
	}
}

// TargetCredentials finds credentials blocks for a target that does not exist, and targets that seem to have been left without any.
func (r *Report) TargetCredentials(c *catalog.Catalog, worker Worker) {
	for _, block := range worker.Credentials {
		target, within := request.CleanName(block.Target), request.CleanName(block.Environment)
		exists := slices.ContainsFunc(c.Environments, func(e settings.Environment) bool {
			return (within == "" || within == e.Name) && e.Target(target) != nil
		})
		if target == "" || exists {
			continue
		}
		lack := "no environment has such a target"
		if within != "" {
			lack = within + " has no such target"
		}
		r.Fail(credentialsTopic, fmt.Sprintf("A credentials block is for the target %q, and so is never used: %s.", target, lack),
			"Fix its target or its environment in the file that SUTLER_CONFIG names, or add the target to sutler.hcl.")
	}
	for _, environment := range c.Environments {
		if worker.serves(environment.Name) {
			r.unnamedTargets(&environment, worker.Credentials)
		}
	}
}

// unnamedTargets warns where only some of an environment's targets have a block. The others then run with whatever is left.
func (r *Report) unnamedTargets(environment *settings.Environment, credentials config.Credentials) {
	var unnamed []string
	for _, target := range environment.Targets {
		if !credentials.NamesTarget(environment.Name, target.Name) {
			unnamed = append(unnamed, target.Name)
		}
	}
	if len(unnamed) == 0 || len(unnamed) == len(environment.Targets) {
		return
	}
	r.Warn(credentialsTopic, fmt.Sprintf("In %s, no credentials block names the %s %s. Runs there get only the blocks that name no target.",
		environment.Name, english.PluralWord(len(unnamed), "target", ""), english.WordSeries(unnamed, "and")),
		fmt.Sprintf("Unless that is what you want, add a block with environment = %q and target = %q.", environment.Name, unnamed[0]))
}

// ResourceTargets finds the resources that cannot be planned because their target is in doubt.
// checkStranded reports those whose target or kind is gone.
func (r *Report) ResourceTargets(ctx context.Context, db *store.Store, main *platform.Snapshot) {
	resources, err := db.Resources(ctx, store.ResourceFilter{Scope: store.Scope{All: true}})
	if err != nil {
		r.Fail("database", err.Error(), "Check SUTLER_DATABASE_URL.")
		return
	}
	var faults []string
	affected := map[string][]request.ResourceID{}
	for _, resource := range resources {
		_, removed := main.Catalog.TargetOf(resource.ID, resource.Slot.Target)
		err := main.CheckTarget(resource.ID, resource.Slot)
		if err == nil || removed != nil || main.Catalog.Kind(resource.ID.Kind) == nil {
			continue
		}
		if affected[err.Error()] == nil {
			faults = append(faults, err.Error())
		}
		affected[err.Error()] = append(affected[err.Error()], resource.ID)
	}
	for _, fault := range faults {
		who := affected[fault][0].String()
		if more := len(affected[fault]) - 1; more > 0 {
			who += " and " + english.Plural(more, "other resource", "")
		}
		r.Fail(targetsTopic, "Sutler cannot plan "+who+": "+fault+".", "")
	}
}

// inTarget ends a phrase with the target, if there is one.
func inTarget(target string) string {
	if target == "" {
		return ""
	}
	return " in the target " + target
}
