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
	"github.com/hashicorp/hcl/v2/hclparse"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// module is as much of a root module as Sutler needs.
type module struct {
	variables []*variable
	locals    map[string]hcl.Expression
	// outputs maps each output to its description.
	outputs map[string]string
	// calls are the directories of the modules that it calls inside the repo.
	calls []string
	// blocks are its resources and module calls, by address.
	blocks map[string]block
	// backend is the type of its backend, "cloud", or "".
	backend  string
	versions []string
	// reach names something in it that would call out of the host without any provider, or is "".
	reach string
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
	m := &module{locals: map[string]hcl.Expression{}, outputs: map[string]string{}, blocks: map[string]block{}}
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
		if template, diags := hclsyntax.ParseTemplate([]byte(text.AsString()), expr.Range().Filename, expr.Range().Start); !diags.HasErrors() {
			return template
		}
	}
	return expr
}

// addCall adds a call, or lets an override file change one.
func (m *module) addCall(dir string, call callBlock) {
	address := "module." + call.Name
	b, overrides := m.blocks[address]
	var source string
	if call.Source != nil {
		_ = gohcl.DecodeExpression(call.Source.Expr, nil, &source) // One that is computed counts as fetched.
	}
	switch {
	case call.Source == nil:
	case strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../"):
		b.dir = path.Join(dir, source)
		m.calls = append(m.calls, b.dir)
	default:
		b.dir, m.reach = "", "fetches the module "+call.Name
	}
	if call.ForEach != nil {
		b.forEach = call.ForEach.Expr
	}
	if !overrides {
		b.arguments = map[string]hcl.Expression{}
	}
	arguments, _ := call.Rest.JustAttributes() // It gives them all, also beside a block.
	for name, argument := range arguments {
		if name != "depends_on" {
			b.arguments[name] = argument.Expr
		}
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

// Code is where the code of a root lies.
type Code struct {
	// Dirs are the root's directory and those of all the modules that it reaches in the repo.
	Dirs []string
	// Reach says how the code would call out of the host without any provider, or is "".
	Reach string
}

// ReadCode follows the calls of the module in dir.
func ReadCode(repo fs.FS, dir string) (Code, error) {
	code := Code{Dirs: []string{dir}}
	for i := 0; i < len(code.Dirs); i++ {
		m, err := loadModule(repo, code.Dirs[i])
		if err != nil {
			return code, err
		}
		if m.reach != "" {
			code.Reach = code.Dirs[i] + " " + m.reach
		}
		for _, dir := range m.calls {
			if !fs.ValidPath(dir) {
				return code, fmt.Errorf("module %s calls %s, which is outside the repo", code.Dirs[i], dir)
			}
			if !slices.Contains(code.Dirs, dir) {
				code.Dirs = append(code.Dirs, dir)
			}
		}
	}
	return code, nil
}
