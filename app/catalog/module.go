package catalog

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/bounded"
)

// module is as much of a root module as Sutler needs.
type module struct {
	variables []*variable
	locals    map[string]hcl.Expression
	// outputs maps each output to its description.
	outputs map[string]string
	// files are its source files, as OpenTofu picks them.
	files []string
	// calls include those that an override file replaces.
	calls []call
	// blocks are its resources and module calls, by address.
	blocks map[string]block
	// backend is the type of its backend, "cloud", or "".
	backend  string
	versions []string
	// reach names something in it, other than a call, that would call out of the host without any provider, or is "".
	reach string
}

// call is a module block with a source. Its dir is "" unless that source is a plain path in the repo.
type call struct {
	name, dir string
	source    hcl.Expression
	arguments map[string]hcl.Expression
}

// block is a resource or a module call. Only a call has arguments, and only one inside the repo has a dir.
type block struct {
	forEach   hcl.Expression
	arguments map[string]hcl.Expression
	dir       string
}

// feeds are what decides which instances there are.
func (b block) feeds() []hcl.Expression {
	if b.forEach != nil {
		return []hcl.Expression{b.forEach}
	}
	return slices.Collect(maps.Values(b.arguments))
}

type objectBlock struct {
	Type    string         `hcl:"type,label"`
	Name    string         `hcl:"name,label"`
	ForEach *hcl.Attribute `hcl:"for_each,optional"`
	Rest    hcl.Body       `hcl:",remain"`
}

type bareBlock struct {
	Rest hcl.Body `hcl:",remain"`
}

type terraformBlock struct {
	RequiredVersion *hcl.Attribute `hcl:"required_version,optional"`
	Backends        []struct {
		Type string   `hcl:"type,label"`
		Rest hcl.Body `hcl:",remain"`
	} `hcl:"backend,block"`
	Cloud      []bareBlock `hcl:"cloud,block"`
	Encryption []bareBlock `hcl:"encryption,block"`
	Rest       hcl.Body    `hcl:",remain"`
}

type callBlock struct {
	Name    string         `hcl:"name,label"`
	Source  *hcl.Attribute `hcl:"source,optional"`
	ForEach *hcl.Attribute `hcl:"for_each,optional"`
	Rest    hcl.Body       `hcl:",remain"`
}

type moduleFile struct {
	Variables []variableBlock `hcl:"variable,block"`
	Locals    []struct {
		Values hcl.Attributes `hcl:",remain"`
	} `hcl:"locals,block"`
	Outputs []struct {
		Name        string   `hcl:"name,label"`
		Description string   `hcl:"description,optional"`
		Rest        hcl.Body `hcl:",remain"`
	} `hcl:"output,block"`
	Checks []struct {
		Name string        `hcl:"name,label"`
		Data []objectBlock `hcl:"data,block"`
		Rest hcl.Body      `hcl:",remain"`
	} `hcl:"check,block"`
	Calls     []callBlock      `hcl:"module,block"`
	Resources []objectBlock    `hcl:"resource,block"`
	Data      []objectBlock    `hcl:"data,block"`
	Terraform []terraformBlock `hcl:"terraform,block"`
	Rest      hcl.Body         `hcl:",remain"`
}

func loadModule(repo fs.FS, dir string) (*module, error) {
	files, err := moduleFiles(repo, dir)
	if err != nil {
		return nil, err
	}
	m := &module{files: files, locals: map[string]hcl.Expression{}, outputs: map[string]string{}, blocks: map[string]block{}}
	for _, name := range files {
		src, err := fs.ReadFile(repo, name)
		if err != nil {
			return nil, err
		}
		if diags := m.read(name, src); diags.HasErrors() {
			return nil, diags
		}
	}
	for _, v := range m.variables {
		if err := v.checkDefault(); err != nil {
			return nil, fmt.Errorf("the default of variable %q in %s does not fit it: %w", v.name, dir, err)
		}
	}
	return m, nil
}

// IsModule reports whether dir holds Terraform code.
func IsModule(repo fs.FS, dir string) bool {
	_, err := moduleFiles(repo, dir)
	return err == nil
}

// moduleFiles lists a module's source in the order that the engine reads it: overrides last. As in OpenTofu, a .tofu file
// takes the place of the .tf file of the same name.
func moduleFiles(repo fs.FS, dir string) ([]string, error) {
	entries, err := fs.ReadDir(repo, dir)
	if err != nil {
		return nil, fmt.Errorf("read module %s: %w", dir, err)
	}
	var files, overrides []string
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".json")
		ext := path.Ext(name)
		stem := strings.TrimSuffix(name, ext)
		replaced := func(other fs.DirEntry) bool { return other.Name() == stem+".tofu"+entry.Name()[len(name):] }
		switch {
		case ext != ".tf" && ext != ".tofu" || entry.IsDir() || strings.HasPrefix(stem, "."):
		case ext == ".tf" && slices.ContainsFunc(entries, replaced):
		case stem == "override" || strings.HasSuffix(stem, "_override"):
			overrides = append(overrides, path.Join(dir, entry.Name()))
		default:
			files = append(files, path.Join(dir, entry.Name()))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("module %s has no .tf files", dir)
	}
	return append(files, overrides...), nil
}

func (m *module) read(name string, src []byte) hcl.Diagnostics {
	parsed, diags := bounded.ParseFile(name, src)
	if diags.HasErrors() {
		return diags
	}
	var file moduleFile
	if diags := gohcl.DecodeBody(parsed.Body, nil, &file); diags.HasErrors() {
		return diags
	}
	for _, block := range file.Variables {
		diags = append(diags, m.declare(block)...)
	}
	for _, block := range file.Locals {
		for local, attr := range block.Values {
			m.locals[local] = native(attr.Expr)
		}
	}
	for _, block := range file.Outputs {
		m.outputs[block.Name] = block.Description
	}
	for _, block := range file.Calls {
		m.addCall(path.Dir(name), block)
	}
	for _, block := range file.Checks {
		file.Data = append(file.Data, block.Data...)
	}
	m.addObjects("", file.Resources)
	m.addObjects("data.", file.Data)
	for _, block := range file.Terraform {
		m.addSettings(block)
	}
	return diags
}

// native reads a string of a .tf.json file as the template that it is.
func native(expr hcl.Expression) hcl.Expression {
	if _, is := expr.(hclsyntax.Expression); is {
		return expr
	}
	if text, diags := expr.Value(nil); !diags.HasErrors() && text.Type() == cty.String {
		if template, diags := bounded.ParseTemplate([]byte(text.AsString()), expr.Range().Filename, expr.Range().Start); !diags.HasErrors() {
			return template
		}
	}
	return expr
}

// addCall adds a call, or lets an override file change one.
func (m *module) addCall(dir string, written callBlock) {
	address := "module." + written.Name
	b, overrides := m.blocks[address]
	if written.ForEach != nil {
		b.forEach = written.ForEach.Expr
	}
	if !overrides {
		b.arguments = map[string]hcl.Expression{}
	}
	arguments, _ := written.Rest.JustAttributes() // It gives them all, also beside a block.
	for name, argument := range arguments {
		if name != "depends_on" {
			b.arguments[name] = argument.Expr
		}
	}
	if written.Source != nil {
		source := native(written.Source.Expr)
		b.dir = ""
		if text, _ := literalText(source); isLocalSource(text) {
			b.dir = path.Join(dir, text)
		}
		m.calls = append(m.calls, call{name: written.Name, dir: b.dir, source: source, arguments: b.arguments})
	}
	m.blocks[address] = b
}

func (m *module) addObjects(prefix string, objects []objectBlock) {
	for _, object := range objects {
		if object.ForEach != nil {
			m.blocks[prefix+object.Type+"."+object.Name] = block{forEach: object.ForEach.Expr}
		}
		if object.Type == "terraform_remote_state" {
			m.reach = "reads a remote state"
		}
	}
}

func (m *module) addSettings(block terraformBlock) {
	var version string
	if block.RequiredVersion != nil && !gohcl.DecodeExpression(block.RequiredVersion.Expr, nil, &version).HasErrors() {
		m.versions = append(m.versions, version)
	}
	for _, backend := range block.Backends {
		m.backend = backend.Type
	}
	if len(block.Cloud) > 0 {
		m.backend = "cloud"
	}
	if len(block.Encryption) > 0 {
		m.reach = "encrypts its state with keys of its own"
	}
}
