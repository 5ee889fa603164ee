package doctor

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/platform"
)

// Files finds what in a platform repo would break a form. It runs no engine.
func (r *Report) Files(ctx context.Context, files fs.FS) {
	repo := platform.Read(files)
	if repo.Broken != nil {
		r.Fail("platform repo", repo.Broken.Error(), "")
		return
	}
	c := repo.Catalog
	r.OK("platform repo", "Read sutler.hcl, with %s.", english.Plural(len(c.Kinds), "kind", ""))
	r.kinds(c)
	r.teams(repo)
	r.strandedFiles(repo)
	r.capacities(repo)
	r.policies(ctx, repo)
	r.targetValueFiles(repo)
	for _, kind := range c.Kinds {
		for _, environment := range c.Environments {
			i := slices.IndexFunc(c.Teams, func(team settings.Team) bool {
				return !c.Withholds(request.ResourceID{Environment: environment.Name, Team: team.Name, Kind: kind.Name})
			})
			if i < 0 || kind.Fault(environment.Name) != nil {
				continue
			}
			id := request.ResourceID{Environment: environment.Name, Team: c.Teams[i].Name, Kind: kind.Name, Name: sampleName}
			for _, target := range targetNames(&environment, kind.Name) {
				offering{Report: r, repo: repo, id: id, target: target}.check()
			}
		}
	}
}

// offering is one kind in one environment and target, with a resource that could be asked for.
type offering struct {
	*Report
	repo *platform.Snapshot
	id   request.ResourceID
	// target is "" where no target covers the kind.
	target string
}

func (o offering) place() string { return config.Subject{ResourceID: o.id, Target: o.target}.Place() }

func (o offering) fail(finding, advice string) {
	o.Fail("kind "+o.id.Kind, "In "+o.place()+": "+finding, advice)
}

func (o offering) warn(finding, advice string) {
	o.Warn("kind "+o.id.Kind, "In "+o.place()+": "+finding, advice)
}

func (o offering) check() {
	faultsBefore := o.faults
	place := o.repo.PlaceIn(o.id, o.target)
	root, err := o.repo.Root(o.id, place.Slot, place.Root)
	if err != nil {
		o.fail(err.Error(), "")
		return
	}
	o.differences(root)
	o.unstableValues(root)
	form := root.Form
	for _, name := range form.Unsupplied() {
		o.warn("Nothing in the repo sets the variable "+name+".", "Set it in a var file, or as TF_VAR_"+name+" in the server's credentials.")
	}
	for _, name := range form.Unanswerable() {
		o.fail("Every entry needs "+name+", which the form does not ask for.",
			"Remove it from the `platform` list in the form's file, or make it optional.")
	}
	o.presets(form)
	var resources int
	if form.Shared == nil {
		resources = o.ownFiles()
	} else {
		resources = o.entries(root)
	}
	if o.faults == faultsBefore {
		o.OK("kind "+o.id.Kind, "In %s: a form with %s, and %s.",
			o.place(), english.Plural(len(form.Fields), "field", ""), english.Plural(resources, "resource", ""))
	}
}

// differences reports what would make a run by Sutler differ from one in a checkout.
func (o offering) differences(root *platform.Root) {
	differences, err := root.Differences()
	if err != nil {
		o.fail(err.Error(), "")
	}
	for _, finding := range differences.Certain {
		o.fail(finding, "")
	}
	for _, finding := range differences.Possible {
		o.warn(finding, "")
	}
}

// unstableValues warns of what may differ between two plans, and so void an approval.
func (o offering) unstableValues(root *platform.Root) {
	for _, name := range root.Code.Files() {
		for _, finding := range plan.Unstable(name, root.Files[name].Content) {
			o.warn(finding, plan.UnstableAdvice)
		}
	}
}

// presets only warns of what a preset breaks: a limit may rightly keep one out of an environment.
func (o offering) presets(form *catalog.Form) {
	for _, preset := range form.Presets() {
		for _, p := range form.Check(nil, forms.Preset{Name: preset.Name, Answers: forms.JSON{}}).Problems {
			if preset.Sets(p.Field) {
				o.warn(fmt.Sprintf("The form does not accept its preset %q. %s", preset.Name, fault.Invalid(p)), "")
			}
		}
	}
}

// entries checks each entry of a shared map, and returns how many there are.
func (o offering) entries(root *platform.Root) int {
	shared := root.Form.Shared
	if root.BuiltInState() && len(shared.Entries.Keys) > 0 {
		o.warn(shared.Dir+" has no backend block, so Sutler would start from an empty state, and plan to create every entry again.",
			"Add the backend that holds its state to the root module.")
	}
	for _, message := range shared.FailedRules() {
		o.fail("The root fails its own rule at "+message, "")
	}
	for _, key := range shared.Entries.Keys {
		values, err := shared.Entries.Entry(key)
		if err != nil {
			o.fail(err.Error(), "")
			continue
		}
		for _, misfit := range root.Form.ValueFaults(values) {
			o.fail(fmt.Sprintf("%s:%d: %q: %s", shared.File, shared.Entries.Line(key), key, misfit), "")
		}
		for _, field := range root.Form.Fields {
			if _, set := values[field.Name]; field.Required && !set {
				o.fail(fmt.Sprintf("%s:%d: %q lacks %s.", shared.File, shared.Entries.Line(key), key, field.Name), "")
			}
		}
	}
	if _, err := root.WithValues(request.Holding("")); err != nil {
		o.fail(err.Error(), "")
	}
	return len(shared.Entries.Keys)
}

// ownFiles checks the var file of each existing resource in the target, and returns how many there are.
func (o offering) ownFiles() (count int) {
	pattern := o.id
	pattern.Team, pattern.Name = "*", "*"
	names, _ := fs.Glob(o.repo.Files, layout.Slot(pattern).File) // The other parts are valid names.
	for _, name := range names {
		id := o.id
		id.Team, id.Name = path.Base(path.Dir(path.Dir(name))), strings.TrimSuffix(path.Base(name), ".tfvars")
		at := o.repo.PlaceNew(id).Slot
		target := o.repo.Catalog.TargetName(id, at.Target)
		if target == o.target {
			count++
		} else if !o.checksStrays(target) {
			continue
		}
		if target == "" && o.target != "" {
			o.Warn(targetsTopic, name+" is in no target, so it gets no target's values or credentials.",
				"If it is in one, set default = true or earlier_resources = true in that target's block.")
		}
		if _, removed := o.repo.Catalog.TargetOf(id, at.Target); removed != nil && id.Valid() {
			continue // strandedFiles reports the target once, for all of its files.
		}
		if id.Valid() && !o.repo.Catalog.HasTeam(id.Team) {
			continue // Its rules may fail only because the team's values are gone. strandedFiles names the cause.
		}
		if err := o.ownFile(id, name); err != nil {
			o.fail(err.Error(), "")
		}
	}
	return count
}

// checksStrays reports whether this offering also checks the files in that target. The first does for a target that has no offering.
func (o offering) checksStrays(target string) bool {
	offered := targetNames(o.repo.Catalog.Environment(o.id.Environment), o.id.Kind)
	return o.target == offered[0] && !slices.Contains(offered, target)
}

func (o offering) ownFile(id request.ResourceID, name string) error {
	src, err := fs.ReadFile(o.repo.Files, name)
	if err != nil {
		return err
	}
	file, err := tfvars.Read(name, string(src))
	if err != nil {
		return err
	}
	form, err := o.repo.Form(id, o.repo.PlaceNew(id).Slot)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if misfits := form.ValueFaults(file.Values); len(misfits) > 0 {
		return fmt.Errorf("%s: %s", name, strings.Join(misfits, " "))
	}
	form.Existing = true
	if err := fault.Invalid(form.Check(file.Values, forms.JSON{}).Problems...); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
