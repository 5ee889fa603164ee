package tfmodule

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/sutler-portal/sutler/app/core/bounded"
)

// argument is one name = expression, in any block of a module.
type argument struct {
	// names are the types of the blocks around it, outermost first, and then its own name. In JSON they include the labels.
	names []string
	expr  hcl.Expression
	// count is that of the block that it is in, or nil.
	count hcl.Expression
}

// mayNameFiles reports whether a path in the argument could be used. It is false for descriptions and messages, and for the
// sources of modules, which are followed as calls.
func (a argument) mayNameFiles() bool {
	block, name := a.names[0], a.names[len(a.names)-1]
	isModuleSource := block == "module" && name == "source"
	isProse := name == "description" || name == "error_message" || name == "//"
	if isModuleSource || isProse {
		return false
	}
	return block != "variable" && block != "output" && block != "terraform"
}

// withReplaced adds the .tf files that OpenTofu leaves out for a .tofu file, since Terraform reads those instead.
func withReplaced(repo fs.FS, files []string) []string {
	all := slices.Clone(files)
	for _, name := range files {
		stem, isTofu := strings.CutSuffix(strings.TrimSuffix(name, ".json"), ".tofu")
		replaced := stem + ".tf" + strings.TrimPrefix(name, stem+".tofu")
		if _, err := fs.Stat(repo, replaced); isTofu && err == nil {
			all = append(all, replaced)
		}
	}
	return all
}

// readArguments lists every argument in the files.
func readArguments(repo fs.FS, files []string) ([]argument, error) {
	var arguments []argument
	for _, name := range files {
		src, err := fs.ReadFile(repo, name)
		if err != nil {
			return nil, fmt.Errorf("look for the files that the code reads: %w", err)
		}
		file, diags := bounded.ParseFile(name, src)
		if diags.HasErrors() {
			return nil, diags
		}
		if body, isNative := file.Body.(*hclsyntax.Body); isNative {
			arguments = append(arguments, nativeArguments(nil, body)...)
			continue
		}
		blocks, _ := file.Body.JustAttributes() // It gives what it can.
		for _, block := range slices.Sorted(maps.Keys(blocks)) {
			arguments = append(arguments, jsonArguments([]string{block}, blocks[block].Expr)...)
		}
	}
	return arguments, nil
}

func nativeArguments(around []string, body *hclsyntax.Body) []argument {
	var arguments []argument
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		arguments = append(arguments, argument{names: slices.Concat(around, []string{name}), expr: body.Attributes[name].Expr})
	}
	for _, block := range body.Blocks {
		inner := nativeArguments(slices.Concat(around, []string{block.Type}), block.Body)
		if count := block.Body.Attributes["count"]; count != nil && len(around) == 0 && block.Type != "locals" {
			for i := range inner {
				if inner[i].expr != count.Expr { // The count itself is always evaluated.
					inner[i].count = count.Expr
				}
			}
		}
		arguments = append(arguments, inner...)
	}
	return arguments
}

func jsonArguments(names []string, expr hcl.Expression) []argument {
	pairs, _ := hcl.ExprMap(expr) // It is an object, a list, or neither.
	items, _ := hcl.ExprList(expr)
	if pairs == nil && items == nil {
		return []argument{{names: names, expr: native(expr)}}
	}
	var arguments []argument
	for _, pair := range pairs {
		key, _ := pair.Key.Value(nil) // A key in JSON is a string.
		arguments = append(arguments, jsonArguments(slices.Concat(names, []string{key.AsString()}), pair.Value)...)
	}
	for _, item := range items {
		arguments = append(arguments, jsonArguments(names, item)...)
	}
	return arguments
}
