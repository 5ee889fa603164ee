// Package tfmodule reads Terraform code without running the engine: a module's variables and their validation rules, the
// modules that it calls, the instances of its blocks, and the files that it reads. It knows nothing of Sutler's settings.
//
// Whatever only the engine could work out is an unknown value here. The platform team reads this package's errors as they are.
package tfmodule

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// Module is as much of a Terraform module as Sutler needs.
type Module struct {
	// Variables are in the order of their declaration.
	Variables []*Variable
	// Outputs maps each output to its description. It is nil for a Module that was not loaded from files.
	Outputs map[string]string
	// SensitiveOutputs is true for each output that has sensitive = true.
	SensitiveOutputs map[string]bool
	// Backend is the type of its backend, "cloud", or "".
	Backend string
	// RequiredVersions are the constraints in its required_version settings.
	RequiredVersions []string

	locals map[string]hcl.Expression
	// files are its source files, as OpenTofu picks them.
	files []string
	// calls include those that an override file replaces.
	calls []call
	// blocks are its module calls and its resources with a for_each, by address.
	blocks map[string]Block
	// providers are the local names of those that it uses. A name may be there more than once.
	providers []string
	// reach names something in it, other than a call, that would call out of the host without any provider, or is "".
	reach string
}

// call is a module block with a source. Its dir is "" unless that source is a plain path in the repo.
type call struct {
	name, dir string
	source    hcl.Expression
	arguments map[string]hcl.Expression
}

// Block is a resource or a module call. Only a call has Arguments, and only a call of a module in the repo has a Dir.
type Block struct {
	ForEach   hcl.Expression
	Arguments map[string]hcl.Expression
	Dir       string
}

// instanceInputs returns the expressions that decide which instances the block has.
func (b Block) instanceInputs() []hcl.Expression {
	if b.ForEach != nil {
		return []hcl.Expression{b.ForEach}
	}
	return slices.Collect(maps.Values(b.Arguments))
}

// ArgumentsFor returns what a module call passes for those of the called module's variables that it sets.
func (b Block) ArgumentsFor(variables []string) []hcl.Expression {
	var arguments []hcl.Expression
	for _, name := range variables {
		if argument := b.Arguments[name]; argument != nil {
			arguments = append(arguments, argument)
		}
	}
	return arguments
}

// Block returns the block at an address such as "module.x". It is the zero Block for a resource without a for_each.
func (m *Module) Block(address string) Block { return m.blocks[address] }

// HasLocal reports whether the module declares a local value of that name.
func (m *Module) HasLocal(name string) bool { return m.locals[name] != nil }

// CalledDirs lists the directories of the modules that it calls by a plain path in the repo.
func (m *Module) CalledDirs() []string {
	var dirs []string
	for _, c := range m.calls {
		if c.dir != "" {
			dirs = append(dirs, c.dir)
		}
	}
	return dirs
}

// Variable returns the variable of that name, or nil.
func (m *Module) Variable(name string) *Variable { return findVariable(m.Variables, name) }

// VariableAt returns a variable, or an attribute inside one, by a path such as "rules.days". It is nil if there is none.
func (m *Module) VariableAt(path string) *Variable {
	names := strings.Split(path, ".")
	v := m.Variable(names[0])
	for _, name := range names[1:] {
		for v != nil && v.Type.IsCollectionType() {
			v = v.Element()
		}
		if v == nil || !v.Type.IsObjectType() {
			return nil
		}
		v = findVariable(v.Attributes(), name)
	}
	return v
}

func findVariable(variables []*Variable, name string) *Variable {
	if i := slices.IndexFunc(variables, func(v *Variable) bool { return v.Name == name }); i >= 0 {
		return variables[i]
	}
	return nil
}

// VariablesRead names the variables that exprs read, also by way of locals and of what decides other blocks' instances.
func (m *Module) VariablesRead(exprs ...hcl.Expression) []string {
	var variables []string
	seen := map[string]bool{}
	for i := 0; i < len(exprs); i++ {
		for _, traversal := range exprs[i].Variables() {
			address := addressOf(traversal)
			if seen[address] {
				continue
			}
			seen[address] = true
			switch root, name := Reference(traversal); {
			case root == "var":
				variables = append(variables, name)
			case root == "local" && m.HasLocal(name):
				exprs = append(exprs, m.locals[name])
			default:
				exprs = append(exprs, m.blocks[address].instanceInputs()...)
			}
		}
	}
	return variables
}
