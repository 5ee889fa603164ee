package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/core/usage"
)

// Kind is something on offer: a root module, and how to present it.
type Kind struct {
	Name        string
	Title       string
	Description string
	Icon        string
	// Teams and Environments limit who may ask for it, and where.
	Teams, Environments Only
	// CredentialsHint says where a team gets its own credentials for it, in the platform team's words. It may be "".
	CredentialsHint string
	// Dir is the module's directory in the repo. It is "" for a kind whose resources are entries of shared maps.
	Dir string
	// Include names the files and folders that the module reads from elsewhere in the repo.
	Include []string
	// Shared holds those maps, by environment.
	Shared map[string]*Shared
	// Usage is nil when the kind has no usage notes.
	Usage *usage.Template
	// Broken says why the kind cannot be used anywhere. It is meant for the platform team.
	Broken error

	module *module
	form   formFile
	// autoValues are what the var files in the module's own folder set.
	autoValues tfvars.Values
	// formPath and usagePath are where sutler.hcl says that those files are, or "".
	formPath, usagePath string
}

// Fault says why the kind cannot be used in an environment, or is nil. It is meant for the platform team.
func (k *Kind) Fault(environment string) error {
	switch shared := k.Shared[environment]; {
	case k.Broken != nil || k.Shared == nil:
		return k.Broken
	case shared == nil:
		return fmt.Errorf("kind %q has no shared block for %q", k.Name, environment)
	default:
		return shared.Broken
	}
}

func (k *Kind) load(repo fs.FS) (err error) {
	form, src, err := k.read(repo, k.formPath, "form.hcl")
	if err == nil {
		err = decodeFile(form, src, &k.form)
	}
	if err != nil {
		return err
	}
	k.Title, k.Description, k.Icon = cmp.Or(k.form.Title, k.Title), k.form.Description, k.form.Icon
	for _, shared := range k.Shared {
		if shared.Broken == nil {
			shared.Broken = shared.load(repo)
		}
		if shared.Broken == nil {
			shared.Broken = k.form.vet(form, shared.entry)
		}
	}
	if k.Shared == nil {
		if k.module, err = loadModule(repo, k.Dir); err != nil {
			return err
		}
		if err := k.loadAutoValues(repo); err != nil {
			return err
		}
		if err := k.form.vet(form, k.module); err != nil {
			return err
		}
	}
	notes, src, err := k.read(repo, k.usagePath, "USAGE.md.tmpl")
	if err == nil && src != nil {
		k.Usage, err = usage.Parse(notes, string(src))
	}
	return err
}

// read returns the file that sutler.hcl names, or else the one of the usual name beside the module, if there is one.
func (k *Kind) read(repo fs.FS, named, usual string) (name string, src []byte, err error) {
	switch {
	case named != "":
		src, err = fs.ReadFile(repo, named)
		return named, src, err
	case k.Dir == "":
		return usual, nil, nil
	}
	name = path.Join(k.Dir, usual)
	src, err = readOptional(repo, name)
	return name, src, err
}

// vetLimits refuses a limit for an environment that there is not, which would hold nobody.
func (k *Kind) vetLimits(c *Catalog) error {
	for _, block := range k.form.Fields {
		for _, limit := range block.Limits {
			if c.Environment(limit.Label) == nil {
				return fmt.Errorf("field %q has a limit for %q, and sutler.hcl has no such environment", block.Name, limit.Label)
			}
		}
	}
	return nil
}

// Publishable leaves out the outputs that form.hcl hides.
func (k *Kind) Publishable(outputs []request.Output) []request.Output {
	return slices.DeleteFunc(slices.Clone(outputs), func(o request.Output) bool {
		return slices.Contains(k.form.HiddenOutputs, o.Name)
	})
}

// OutputHelp returns an output's description, if the module has one.
func (k *Kind) OutputHelp(name string) string {
	if k.module == nil {
		return ""
	}
	return k.module.outputs[name]
}

// readOptional returns nil for a file that is not there.
func readOptional(repo fs.FS, file string) ([]byte, error) {
	src, err := fs.ReadFile(repo, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return src, err
}

// identity is the values that the server sets wherever a module declares them.
func identity(id request.ResourceID) map[string]cty.Value {
	return map[string]cty.Value{
		"name": cty.StringVal(id.Name), "team": cty.StringVal(id.Team), "environment": cty.StringVal(id.Environment),
	}
}

func isIdentity(name string) bool { return name == "name" || name == "team" || name == "environment" }

// within joins a path to the directory that it is relative to, whichever way its slashes lean.
func within(dir, name string) string {
	return path.Join(dir, strings.ReplaceAll(strings.TrimSpace(name), `\`, "/"))
}
