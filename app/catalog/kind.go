package catalog

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/healthcheck"
	"github.com/sutler-portal/sutler/app/catalog/internal/repofile"
	"github.com/sutler-portal/sutler/app/catalog/needs"
	"github.com/sutler-portal/sutler/app/catalog/ownroot"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/catalog/sharedroot"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/usage"
)

// Kind is something on offer: a root module, and how to present it.
type Kind struct {
	Name        string
	Title       string
	Description string
	Icon        string
	// Category is the heading that it stands under in a long catalog. It may be "".
	Category string
	// Teams and Environments limit who may ask for it, and where.
	Teams, Environments settings.Only
	// CredentialsHint says where a team gets its own credentials for it, in the platform team's words. It may be "".
	CredentialsHint string
	// Dir is the module's directory in the repo. It is "" for a kind whose resources are entries of shared maps.
	Dir string
	// Include names the files and folders that the module reads from elsewhere in the repo.
	Include []string
	// Shared holds the kind's shared maps by environment. It is nil for a kind with a Dir.
	Shared map[string]*sharedroot.Map
	// Usage is nil when the kind has no usage notes.
	Usage *usage.Template
	// Broken says why the kind cannot be used anywhere. It is meant for the platform team.
	Broken error

	settings   *settings.Settings
	definition forms.Definition
	// own is the root of a kind with a Dir, and outputHelp has the descriptions of its outputs.
	own        *ownroot.Root
	outputHelp map[string]string
	// takesTeamValues is true if any team's block sets one of own's variables.
	takesTeamValues bool
	// formFile and usageFile are where sutler.hcl says that those files are, or "".
	formFile, usageFile string
}

// slotRoot is a root module with a slot for each of a kind's resources in an environment. Each kind of slot has one such type.
type slotRoot interface {
	// SlotModule returns a module that has a variable for each value of a resource.
	SlotModule() *tfmodule.Module
	// FormSlot describes one resource's slot to its form. target is the one that the resource is in, or "".
	FormSlot(repo fs.FS, id request.ResourceID, at request.Slot, target string) (forms.Slot, error)
}

func newKind(all *settings.Settings, declared settings.Kind) *Kind {
	return &Kind{
		Name:            declared.Name,
		Title:           forms.Label(declared.Name),
		Category:        declared.Category,
		Teams:           declared.Teams,
		Environments:    declared.Environments,
		CredentialsHint: declared.CredentialsHint,
		Dir:             declared.Dir,
		Include:         declared.Include,
		Shared:          declared.Shared,
		settings:        all,
		formFile:        declared.FormFile,
		usageFile:       declared.UsageFile,
	}
}

// Fault says why the kind cannot be used in an environment, or is nil. It is meant for the platform team.
func (k *Kind) Fault(environment string) error {
	_, err := k.rootIn(environment)
	return err
}

// rootIn returns the root of the kind's resources in an environment, or why there is none that can be used.
func (k *Kind) rootIn(environment string) (slotRoot, error) {
	switch shared := k.Shared[environment]; {
	case k.Broken != nil:
		return nil, k.Broken
	case k.Shared == nil:
		return k.own, nil
	case shared == nil:
		return nil, fmt.Errorf("kind %q has no shared block for %q", k.Name, environment)
	case shared.Broken != nil:
		return nil, shared.Broken
	default:
		return shared, nil
	}
}

// allows reports whether the kind's own settings let that team have it in that environment.
func (k *Kind) allows(id request.ResourceID) bool {
	hasRoot := k.Shared == nil || k.Shared[id.Environment] != nil
	return hasRoot && k.Teams.Allows(id.Team) && k.Environments.Allows(id.Environment)
}

func (k *Kind) load(repo fs.FS) error {
	if err := k.loadDefinition(repo); err != nil {
		return err
	}
	if err := k.loadRoots(repo); err != nil {
		return err
	}
	return k.loadUsage(repo)
}

func (k *Kind) loadDefinition(repo fs.FS) error {
	name, src, err := k.readFile(repo, k.formFile, "form.hcl")
	if err != nil {
		return err
	}
	k.definition, err = forms.ParseDefinition(k.Name, name, src)
	if err != nil {
		return err
	}
	title, description, icon := k.definition.Heading()
	k.Title, k.Description, k.Icon = cmp.Or(title, k.Title), description, icon
	return nil
}

// loadRoots reads the kind's Terraform code, and checks form.hcl against it. A fault in a shared map breaks only that map.
func (k *Kind) loadRoots(repo fs.FS) error {
	if k.Shared == nil {
		return k.loadOwnRoot(repo)
	}
	for _, shared := range k.Shared {
		if shared.Broken == nil {
			shared.Broken = k.loadSharedRoot(repo, shared)
		}
	}
	return nil
}

func (k *Kind) loadOwnRoot(repo fs.FS) error {
	module, err := tfmodule.Load(repo, k.Dir)
	if err != nil {
		return err
	}
	k.outputHelp = module.Outputs
	k.own, err = ownroot.New(repo, k.Dir, module)
	if err != nil {
		return err
	}
	return k.definition.Validate(k.own.SlotModule())
}

func (k *Kind) loadSharedRoot(repo fs.FS, shared *sharedroot.Map) error {
	if err := shared.Load(repo); err != nil {
		return err
	}
	if k.definition.UsesSecrets() {
		return fmt.Errorf("kind %q is a shared map, which cannot have secret fields, secret_outputs or rotate_with: "+
			"its state and its plans are shared with other teams. Give the kind a module of its own", k.Name)
	}
	return k.definition.Validate(shared.SlotModule())
}

func (k *Kind) loadUsage(repo fs.FS) error {
	name, src, err := k.readFile(repo, k.usageFile, "USAGE.md.tmpl")
	if err != nil || src == nil {
		return err
	}
	k.Usage, err = usage.Parse(name, string(src))
	return err
}

// readFile reads the file that sutler.hcl names, or else the one of the usual name beside the module. src is nil if there is none.
func (k *Kind) readFile(repo fs.FS, named, usual string) (name string, src []byte, err error) {
	if named != "" {
		src, err = fs.ReadFile(repo, named)
		return named, src, err
	}
	if k.Dir == "" {
		return usual, nil, nil
	}
	name = path.Join(k.Dir, usual)
	src, err = repofile.ReadOptional(repo, name)
	return name, src, err
}

// Importable reports whether form.hcl says how to take over something that exists.
func (k *Kind) Importable() bool { return k.definition.Importable() }

// NeedsCredentials returns the variables without which no plan or apply of the kind starts.
func (k *Kind) NeedsCredentials() needs.Credentials { return k.definition.NeedsCredentials() }

// DestroyAdvice is what the kind tells whoever is about to destroy or replace something, or "".
func (k *Kind) DestroyAdvice() string { return k.definition.DestroyAdvice() }

// Publishable returns the outputs without those that form.hcl hides.
func (k *Kind) Publishable(outputs []request.Output) []request.Output {
	return slices.DeleteFunc(slices.Clone(outputs), func(o request.Output) bool { return k.definition.Hides(o.Name) })
}

// SecretOutputs names the sensitive outputs that a resource's team may reveal.
func (k *Kind) SecretOutputs() []string { return k.definition.SecretOutputs() }

// Rotates reports whether a team can ask for new values of the secret outputs.
func (k *Kind) Rotates() bool { return k.definition.RotationVariable() != "" }

// UsesSecrets reports whether the kind takes secrets from requesters, or gives secrets to them.
func (k *Kind) UsesSecrets() bool { return k.definition.UsesSecrets() }

// OutputHelp returns an output's description, if the module has one.
func (k *Kind) OutputHelp(name string) string { return k.outputHelp[name] }

// Probes works out the kind's health checks for a resource with those outputs. It reports false if they lack one that is needed.
func (k *Kind) Probes(outputs []request.Output) (probes []healthcheck.Probe, complete bool) {
	return k.definition.Probes(outputs)
}
