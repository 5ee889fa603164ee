package forms

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/healthcheck"
	"github.com/sutler-portal/sutler/app/catalog/internal/repofile"
	"github.com/sutler-portal/sutler/app/catalog/needs"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Definition is a kind's form.hcl. The zero Definition is that of a kind without one.
type Definition struct {
	// kind is the kind's name, and fileName the file's, for messages.
	kind, fileName string
	file           formFile
	credentials    needs.Credentials
}

// formFile is form.hcl as it is written.
type formFile struct {
	Title       string `hcl:"title,optional"`
	Description string `hcl:"description,optional"`
	Icon        string `hcl:"icon,optional"`
	// Platform lists variables that are never asked for, whether or not the platform team sets them.
	Platform      []string            `hcl:"platform,optional"`
	HiddenOutputs []string            `hcl:"hidden_outputs,optional"`
	Unique        []uniqueBlock       `hcl:"unique,block"`
	Fields        []fieldBlock        `hcl:"field,block"`
	Presets       []PresetBlock       `hcl:"preset,block"`
	Consequences  []consequenceBlock  `hcl:"consequence,block"`
	Imports       []importBlock       `hcl:"import,block"`
	Lookup        *lookupBlock        `hcl:"dns_lookup,block"`
	Health        []healthcheck.Block `hcl:"health,block"`
	Losses        []lossBlock         `hcl:"data_loss,block"`
	DestroyAdvice string              `hcl:"destroy_advice,optional"`
	// AccessObjects are the resource types that only grant access, and that a transfer may therefore replace.
	AccessObjects []string `hcl:"access_objects,optional"`
	// SecretOutputs are the sensitive outputs that the team may reveal. RotateWith names the variable that a rotation counts up.
	SecretOutputs []string `hcl:"secret_outputs,optional"`
	RotateWith    string   `hcl:"rotate_with,optional"`
	// NeedsCredentials is read by package needs, which reports the line of a bad entry.
	NeedsCredentials *hcl.Attribute `hcl:"needs_credentials,optional"`
}

type uniqueBlock struct {
	Scope string         `hcl:"scope,label"`
	Name  *hcl.Attribute `hcl:"name"`
}

type fieldBlock struct {
	// Name is a variable's, or the path to an attribute inside one, as in "rules.days".
	Name        string         `hcl:"name,label"`
	Label       string         `hcl:"label,optional"`
	Help        string         `hcl:"help,optional"`
	Unit        string         `hcl:"unit,optional"`
	Placeholder string         `hcl:"placeholder,optional"`
	Multiline   bool           `hcl:"multiline,optional"`
	Folded      bool           `hcl:"folded,optional"`
	Choices     []Choice       `hcl:"choice,block"`
	Tidy        *hcl.Attribute `hcl:"tidy,optional"`
	When        *hcl.Attribute `hcl:"when,optional"`
	Fixed       bool           `hcl:"fixed,optional"`
	Secret      bool           `hcl:"secret,optional"`
	Limits      []Limit        `hcl:"limit,block"`
	Reference   *Reference     `hcl:"reference,block"`
}

// PresetBlock is a set of answers with a name.
type PresetBlock struct {
	Name        string    `hcl:"name,label"`
	Description string    `hcl:"description,optional"`
	Values      cty.Value `hcl:"values"`
}

func (p PresetBlock) values() tfvars.Values { return p.Values.AsValueMap() }

// Sets reports whether the preset has a value for a field.
func (p PresetBlock) Sets(field string) bool { return p.values()[field] != cty.NilVal }

// ParseDefinition decodes a kind's form.hcl. With an error it returns as much as it could decode, so that a broken kind still
// hides its outputs.
func ParseDefinition(kind, fileName string, src []byte) (Definition, error) {
	d := Definition{kind: kind, fileName: fileName}
	err := repofile.Decode(fileName, src, &d.file)
	if err != nil {
		return d, err
	}
	d.credentials, err = needs.Parse(d.file.NeedsCredentials)
	return d, err
}

// NeedsCredentials returns the variables without which no plan or apply starts.
func (d *Definition) NeedsCredentials() needs.Credentials { return d.credentials }

// Heading returns the words and the icon that present the kind. Each may be "".
func (d *Definition) Heading() (title, description, icon string) {
	return d.file.Title, d.file.Description, d.file.Icon
}

// Importable reports whether it says how to take over something that exists.
func (d *Definition) Importable() bool { return len(d.file.Imports) > 0 }

// DestroyAdvice is what it tells whoever is about to destroy or replace something, or "".
func (d *Definition) DestroyAdvice() string { return strings.TrimSpace(d.file.DestroyAdvice) }

// Hides reports whether an output is kept from the resource's team.
func (d *Definition) Hides(output string) bool { return slices.Contains(d.file.HiddenOutputs, output) }

// Probes works out the health checks of a resource with those outputs. It reports false if they lack one that is needed.
func (d *Definition) Probes(outputs []request.Output) (probes []healthcheck.Probe, complete bool) {
	values := map[string]cty.Value{}
	for _, output := range outputs {
		if value, err := readJSON(output.Value); err == nil {
			values[output.Name] = value
		}
	}
	return healthcheck.Probes(d.file.Health, values)
}

// OnlyGrantsAccess reports whether form.hcl lists the resource type under access_objects.
func (d *Definition) OnlyGrantsAccess(resourceType string) bool {
	isIt := func(listed string) bool { return strings.EqualFold(strings.TrimSpace(listed), resourceType) }
	return slices.ContainsFunc(d.file.AccessObjects, isIt)
}
