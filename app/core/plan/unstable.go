package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/sutler-portal/sutler/app/core/bounded"
)

// PlanTime stands in for the result of plantimestamp().
const PlanTime = "(time of the final plan)"

// maskPlanTime puts PlanTime wherever a change would write the time of the plan itself. Reviewers then see and approve
// "the time of the final plan", as they do a value that is known after the apply. No two plans would have one seal otherwise.
func maskPlanTime(c *tfjson.Change, timestamp string) {
	if timestamp != "" {
		c.After = mask(c.Before, c.After, timestamp)
	}
}

func mask(before, after any, timestamp string) any {
	switch value := after.(type) {
	case string:
		// A value that stays was written by an earlier plan, which may have run in the same second.
		if before != after {
			return strings.ReplaceAll(value, timestamp, PlanTime)
		}
	case map[string]any:
		for key, inner := range value {
			value[key] = mask(child(before, key), inner, timestamp)
		}
	case []any:
		for i, inner := range value {
			value[i] = mask(child(before, i), inner, timestamp)
		}
	}
	return after
}

// UnstableAdvice says what to do about the findings of Unstable.
const UnstableAdvice = "Sutler applies a request only if its final plan is the approved one. For a path, use path.module as it is. " +
	"For a time, use plantimestamp() as it is, or timestamp() with ignore_changes, or a time_static resource."

// Unstable finds the expressions in a .tf file whose value depends on when or where the engine runs, and describes each in a sentence.
// It leaves out conditions, which are in no plan, and a file that does not parse.
func Unstable(filename string, src []byte) []string {
	file, diags := bounded.ParseConfig(filename, src)
	if diags.HasErrors() {
		return nil
	}
	body, ok := file.Body.(*hclsyntax.Body)
	if !ok {
		return nil
	}
	var walker unstableWalker
	_ = hclsyntax.Walk(body, &walker) // The walker returns no diagnostics.
	slices.SortStableFunc(walker.found, func(a, b unstable) int { return a.line - b.line })
	var sentences []string
	for _, found := range walker.found {
		sentences = append(sentences, fmt.Sprintf("%s:%d: %s", filename, found.line, found.why))
	}
	return slices.Compact(sentences)
}

type unstable struct {
	line int
	why  string
}

// unstableWalker implements hclsyntax.Walker. outer are the nodes around the current one.
type unstableWalker struct {
	outer []hclsyntax.Node
	found []unstable
}

// readsFile lists the functions that give the same result for any path to one file.
var readsFile = []string{
	"file", "filebase64", "filebase64sha256", "filebase64sha512", "fileexists", "filemd5", "fileset", "filesha1", "filesha256",
	"filesha512", "templatefile",
}

// unplannedBlocks hold expressions whose values are in no plan.
var unplannedBlocks = []string{"check", "validation", "precondition", "postcondition", "provisioner", "provider"}

func (w *unstableWalker) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if why := w.why(node); why != "" && !slices.ContainsFunc(w.outer, unplanned) {
		w.found = append(w.found, unstable{node.Range().Start.Line, why})
	}
	w.outer = append(w.outer, node)
	return nil
}

func (w *unstableWalker) Exit(hclsyntax.Node) hcl.Diagnostics {
	w.outer = w.outer[:len(w.outer)-1]
	return nil
}

// why says what makes the node's value unstable, or is "".
func (w *unstableWalker) why(node hclsyntax.Node) string {
	const moves = " gives a path that differs between requests, drift checks and workers, so what uses it shows as changed."
	switch {
	case calls(node, "plantimestamp") && w.within("formatdate", "timeadd", "replace", "substr", "md5", "sha1", "sha256", "uuidv5"):
		return "a value that is worked out from plantimestamp() may differ in every plan, and then no approved plan can be applied."
	case w.within(readsFile...):
		return ""
	case calls(node, "abspath"):
		return "abspath()" + moves
	case isPathCwd(node):
		return "path.cwd" + moves
	}
	return ""
}

func (w *unstableWalker) within(functions ...string) bool {
	return slices.ContainsFunc(w.outer, func(node hclsyntax.Node) bool { return calls(node, functions...) })
}

func calls(node hclsyntax.Node, functions ...string) bool {
	call, ok := node.(*hclsyntax.FunctionCallExpr)
	return ok && slices.Contains(functions, call.Name)
}

func isPathCwd(node hclsyntax.Node) bool {
	reference, ok := node.(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(reference.Traversal) < 2 || reference.Traversal.RootName() != "path" {
		return false
	}
	step, ok := reference.Traversal[1].(hcl.TraverseAttr)
	return ok && step.Name == "cwd"
}

func unplanned(node hclsyntax.Node) bool {
	block, ok := node.(*hclsyntax.Block)
	return ok && slices.Contains(unplannedBlocks, block.Type)
}
