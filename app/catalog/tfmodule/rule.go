package tfmodule

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
)

// Rule is a validation block of a variable.
type Rule struct {
	Condition hcl.Expression `hcl:"condition"`
	Message   hcl.Expression `hcl:"error_message"`
	Range     hcl.Range      `hcl:",def_range"`
}

// Outcome is what a rule makes of some values.
type Outcome int

// The outcomes.
const (
	Passed Outcome = iota
	Failed
	// Deferred is a rule that depends on something unknown, so that only a plan can decide it.
	Deferred
	// OverBudget is a rule on which the scope's budget has ended. The owner of the budget has to report that.
	OverBudget
)

// Judge evaluates the rule. One that cannot be evaluated on these values, such as a comparison with null, has failed,
// as it has for the engine.
func (r Rule) Judge(s *Scope) Outcome {
	condition, conditionFails := s.attempt(r.Condition)
	_, messageFails := s.attempt(r.Message)
	switch holds, ok := ctyval.Known(condition, cty.Bool); {
	case s.Exhausted():
		return OverBudget
	case conditionFails || messageFails:
		return Failed
	case !condition.IsKnown():
		return Deferred
	case !ok || holds.False():
		return Failed
	}
	return Passed
}

// Place gives the rule's file and line.
func (r Rule) Place() string { return fmt.Sprintf("%s:%d", r.Range.Filename, r.Range.Start.Line) }

// ConstantMessage returns the rule's message if that quotes no value, and otherwise "".
func (r Rule) ConstantMessage() string { return EmptyScope().Text(r.Message) }

// AttributesRead names the attributes that the condition reads from the elements of a collection, such as size in
// [for s in var.stores : s.size > 0].
func (r Rule) AttributesRead() []string {
	var read []string
	visit(r.Condition, func(node hclsyntax.Node) {
		var steps hcl.Traversal
		switch node := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			if root := node.Traversal.RootName(); root != "var" && root != "local" {
				steps = node.Traversal
			}
		case *hclsyntax.RelativeTraversalExpr:
			steps = node.Traversal
		}
		if names := attributeNames(steps); len(names) > 0 {
			read = append(read, names[0])
		}
	})
	return read
}
