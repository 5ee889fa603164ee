package catalog

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclparse"
	"github.com/zclconf/go-cty/cty"
)

// module is as much of a root module as forms need.
type module struct {
	variables []*variable
	locals    map[string]hcl.Expression
	// outputs maps each output to its description.
	outputs map[string]string
	// calls are the directories of the modules that it calls inside the repo.
	calls []string
}

type variable struct {
	name        string
	description string
	typ         cty.Type
	defaults    *typeexpr.Defaults
	// fallback is the default, or cty.NilVal for a required variable.
	fallback cty.Value
	nullable bool
	// secret variables, sensitive or ephemeral, are never asked for.
	secret bool
	rules  []rule
}

type rule struct {
	Condition hcl.Expression `hcl:"condition"`
	Message   hcl.Expression `hcl:"error_message"`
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
	Calls []struct {
		Name   string         `hcl:"name,label"`
		Source hcl.Expression `hcl:"source,optional"`
		Rest   hcl.Body       `hcl:",remain"`
	} `hcl:"module,block"`
	Rest hcl.Body `hcl:",remain"`
}

type variableBlock struct {
	Name        string         `hcl:"name,label"`
	Description *string        `hcl:"description,optional"`
	Type        *hcl.Attribute `hcl:"type,optional"`
	Default     *hcl.Attribute `hcl:"default,optional"`
	Nullable    *bool          `hcl:"nullable,optional"`
	Sensitive   bool           `hcl:"sensitive,optional"`
	Ephemeral   bool           `hcl:"ephemeral,optional"`
	Rules       []rule         `hcl:"validation,block"`
	Rest        hcl.Body       `hcl:",remain"`
}

func loadModule(repo fs.FS, dir string) (*module, error) {
	files, err := moduleFiles(repo, dir)
	if err != nil {
		return nil, err
	}
	m := &module{locals: map[string]hcl.Expression{}, outputs: map[string]string{}}
	for _, name := range files {
		src, err := fs.ReadFile(repo, name)
		if err != nil {
			return nil, err
		}
		if diags := m.read(name, src); diags.HasErrors() {
			return nil, diags
		}
	}
	return m, nil
}

// moduleFiles lists a module's source in the order that the engine reads it: overrides last.
func moduleFiles(repo fs.FS, dir string) ([]string, error) {
	entries, err := fs.ReadDir(repo, dir)
	if err != nil {
		return nil, fmt.Errorf("read module %s: %w", dir, err)
	}
	var files, overrides []string
	for _, entry := range entries {
		stem, ok := strings.CutSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".tf")
		switch {
		case !ok || entry.IsDir() || strings.HasPrefix(stem, "."):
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
	parse := hclparse.NewParser().ParseHCL
	if strings.HasSuffix(name, ".json") {
		parse = hclparse.NewParser().ParseJSON
	}
	parsed, diags := parse(src, name)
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
			m.locals[local] = attr.Expr
		}
	}
	for _, block := range file.Outputs {
		m.outputs[block.Name] = block.Description
	}
	for _, block := range file.Calls {
		var source string
		if !gohcl.DecodeExpression(block.Source, nil, &source).HasErrors() &&
			(strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")) {
			m.calls = append(m.calls, path.Join(path.Dir(name), source))
		}
	}
	return diags
}

// declare adds a variable, or lets an override file change one.
func (m *module) declare(block variableBlock) (diags hcl.Diagnostics) {
	v := m.variable(block.Name)
	if v == nil {
		v = &variable{name: block.Name, typ: cty.DynamicPseudoType, nullable: true, rules: block.Rules}
		m.variables = append(m.variables, v)
	}
	v.secret = v.secret || block.Sensitive || block.Ephemeral
	if block.Description != nil {
		v.description = strings.TrimSpace(*block.Description)
	}
	if block.Nullable != nil {
		v.nullable = *block.Nullable
	}
	if block.Type != nil {
		v.typ, v.defaults, diags = typeexpr.TypeConstraintWithDefaults(block.Type.Expr)
	}
	if block.Default != nil && !diags.HasErrors() {
		v.fallback, diags = block.Default.Expr.Value(nil)
	}
	return diags
}

func (m *module) variable(name string) *variable {
	if i := slices.IndexFunc(m.variables, func(v *variable) bool { return v.name == name }); i >= 0 {
		return m.variables[i]
	}
	return nil
}

func (v *variable) required() bool { return v.fallback == cty.NilVal }

// ModuleDirs lists the kind's directory and those of all the modules that it reaches in the repo.
func (k *Kind) ModuleDirs(repo fs.FS) ([]string, error) {
	dirs := []string{k.Dir}
	for i := 0; i < len(dirs); i++ {
		m, err := loadModule(repo, dirs[i])
		if err != nil {
			return nil, err
		}
		for _, dir := range m.calls {
			if !fs.ValidPath(dir) {
				return nil, fmt.Errorf("module %s calls %s, which is outside the repo", dirs[i], dir)
			}
			if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs, nil
}
