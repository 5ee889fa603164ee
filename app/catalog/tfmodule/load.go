package tfmodule

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/core/bounded"
)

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
		Name        string         `hcl:"name,label"`
		Description string         `hcl:"description,optional"`
		Sensitive   *hcl.Attribute `hcl:"sensitive,optional"`
		Rest        hcl.Body       `hcl:",remain"`
	} `hcl:"output,block"`
	Checks []struct {
		Name string        `hcl:"name,label"`
		Data []objectBlock `hcl:"data,block"`
		Rest hcl.Body      `hcl:",remain"`
	} `hcl:"check,block"`
	Calls     []callBlock      `hcl:"module,block"`
	Resources []objectBlock    `hcl:"resource,block"`
	Data      []objectBlock    `hcl:"data,block"`
	Providers []providerBlock  `hcl:"provider,block"`
	Terraform []terraformBlock `hcl:"terraform,block"`
	Rest      hcl.Body         `hcl:",remain"`
}

type variableBlock struct {
	Name        string         `hcl:"name,label"`
	Description *string        `hcl:"description,optional"`
	Type        *hcl.Attribute `hcl:"type,optional"`
	Default     *hcl.Attribute `hcl:"default,optional"`
	Nullable    *bool          `hcl:"nullable,optional"`
	Sensitive   bool           `hcl:"sensitive,optional"`
	Ephemeral   bool           `hcl:"ephemeral,optional"`
	Rules       []Rule         `hcl:"validation,block"`
	Rest        hcl.Body       `hcl:",remain"`
}

// Load reads the module in a directory of the repo.
func Load(repo fs.FS, dir string) (*Module, error) {
	files, err := sourceFiles(repo, dir)
	if err != nil {
		return nil, err
	}
	m := &Module{files: files, locals: map[string]hcl.Expression{}, Outputs: map[string]string{}, blocks: map[string]Block{}}
	m.SensitiveOutputs = map[string]bool{}
	for _, name := range files {
		src, err := fs.ReadFile(repo, name)
		if err != nil {
			return nil, err
		}
		if diags := m.addFile(name, src); diags.HasErrors() {
			return nil, diags
		}
	}
	for _, v := range m.Variables {
		if err := v.checkDefault(); err != nil {
			return nil, fmt.Errorf("the default of variable %q in %s does not fit it: %w", v.Name, dir, err)
		}
	}
	return m, nil
}

// IsModule reports whether dir holds Terraform code.
func IsModule(repo fs.FS, dir string) bool {
	_, err := sourceFiles(repo, dir)
	return err == nil
}

// sourceFiles lists a module's source in the order that the engine reads it: overrides last. As in OpenTofu, a .tofu file
// takes the place of the .tf file of the same name.
func sourceFiles(repo fs.FS, dir string) ([]string, error) {
	entries, err := fs.ReadDir(repo, dir)
	if err != nil {
		return nil, fmt.Errorf("read module %s: %w", dir, err)
	}
	var files, overrides []string
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".json")
		ext := path.Ext(name)
		stem := strings.TrimSuffix(name, ext)
		isSource := ext == ".tf" || ext == ".tofu"
		if !isSource || entry.IsDir() || strings.HasPrefix(stem, ".") {
			continue
		}
		tofuName := stem + ".tofu" + entry.Name()[len(name):]
		if ext == ".tf" && slices.ContainsFunc(entries, func(other fs.DirEntry) bool { return other.Name() == tofuName }) {
			continue
		}
		if stem == "override" || strings.HasSuffix(stem, "_override") {
			overrides = append(overrides, path.Join(dir, entry.Name()))
		} else {
			files = append(files, path.Join(dir, entry.Name()))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("module %s has no .tf files", dir)
	}
	return append(files, overrides...), nil
}

func (m *Module) addFile(name string, src []byte) hcl.Diagnostics {
	parsed, diags := bounded.ParseFile(name, src)
	if diags.HasErrors() {
		return diags
	}
	var file moduleFile
	if diags := gohcl.DecodeBody(parsed.Body, nil, &file); diags.HasErrors() {
		return diags
	}
	for _, block := range file.Variables {
		diags = append(diags, m.addVariable(block)...)
	}
	for _, block := range file.Locals {
		for local, attr := range block.Values {
			m.locals[local] = native(attr.Expr)
		}
	}
	for _, block := range file.Outputs {
		m.Outputs[block.Name] = block.Description
		if block.Sensitive != nil {
			var sensitive bool
			_ = gohcl.DecodeExpression(block.Sensitive.Expr, nil, &sensitive) // The engine reports a value that is no bool.
			m.SensitiveOutputs[block.Name] = sensitive
		}
	}
	for _, block := range file.Calls {
		m.addCall(path.Dir(name), block)
	}
	for _, block := range file.Checks {
		file.Data = append(file.Data, block.Data...)
	}
	m.addProviders(file)
	m.addObjects("", file.Resources)
	m.addObjects("data.", file.Data)
	for _, block := range file.Terraform {
		m.addSettings(block)
	}
	return diags
}

// bareTypes are short forms that the engine allows for a variable as a whole.
var bareTypes = map[string]cty.Type{"list": cty.List(cty.DynamicPseudoType), "map": cty.Map(cty.DynamicPseudoType)}

// addVariable adds a variable, or lets an override file change one.
func (m *Module) addVariable(block variableBlock) hcl.Diagnostics {
	v := m.Variable(block.Name)
	if v == nil {
		v = &Variable{Name: block.Name, Type: cty.DynamicPseudoType, Nullable: true}
		for _, r := range block.Rules {
			v.Rules = append(v.Rules, Rule{Condition: native(r.Condition), Message: native(r.Message), Range: r.Range})
		}
		m.Variables = append(m.Variables, v)
	}
	v.Secret = v.Secret || block.Sensitive || block.Ephemeral
	v.Ephemeral = v.Ephemeral || block.Ephemeral
	if block.Description != nil {
		v.Description = ctyval.CleanText(*block.Description)
	}
	if block.Nullable != nil {
		v.Nullable = *block.Nullable
	}
	if block.Type != nil {
		if diags := v.setType(block.Type.Expr); diags.HasErrors() {
			return diags
		}
	}
	var diags hcl.Diagnostics
	if block.Default != nil {
		v.Default, diags = block.Default.Expr.Value(nil)
	}
	return diags
}

func (v *Variable) setType(expr hcl.Expression) hcl.Diagnostics {
	if ty, bare := bareTypes[hcl.ExprAsKeyword(expr)]; bare {
		v.Type = ty
		return nil
	}
	var diags hcl.Diagnostics
	v.typeExpr = expr
	v.Type, v.attributeDefaults, diags = typeexpr.TypeConstraintWithDefaults(expr)
	return diags
}

// addCall adds a call, or lets an override file change one.
func (m *Module) addCall(dir string, written callBlock) {
	address := "module." + written.Name
	b, overrides := m.blocks[address]
	if written.ForEach != nil {
		b.ForEach = written.ForEach.Expr
	}
	if !overrides {
		b.Arguments = map[string]hcl.Expression{}
	}
	arguments, _ := written.Rest.JustAttributes() // It gives them all, also beside a block.
	for name, argument := range arguments {
		if name != "depends_on" {
			b.Arguments[name] = argument.Expr
		}
	}
	if written.Source != nil {
		source := native(written.Source.Expr)
		b.Dir = ""
		if text, _ := literalText(source); isLocalSource(text) {
			b.Dir = path.Join(dir, text)
		}
		m.calls = append(m.calls, call{name: written.Name, dir: b.Dir, source: source, arguments: b.Arguments})
	}
	m.blocks[address] = b
}

func (m *Module) addObjects(prefix string, objects []objectBlock) {
	for _, object := range objects {
		if object.ForEach != nil {
			m.blocks[prefix+object.Type+"."+object.Name] = Block{ForEach: object.ForEach.Expr}
		}
		if object.Type == "terraform_remote_state" {
			m.reach = "reads a remote state"
		}
	}
}

func (m *Module) addSettings(block terraformBlock) {
	var version string
	if block.RequiredVersion != nil && !gohcl.DecodeExpression(block.RequiredVersion.Expr, nil, &version).HasErrors() {
		m.RequiredVersions = append(m.RequiredVersions, version)
	}
	for _, backend := range block.Backends {
		m.Backend = backend.Type
	}
	if len(block.Cloud) > 0 {
		m.Backend = "cloud"
	}
	if len(block.Encryption) > 0 {
		m.reach = "encrypts its state with keys of its own"
	}
}
