package bounded

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// evaluator copies a node with its children metered. The original is shared between requests, and stays as it is.
func (b *Budget) evaluator(expr hclsyntax.Expression) evaluator {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.AnonSymbolExpr:
		return e.Value
	case *hclsyntax.ParenthesesExpr:
		return b.evaluator(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return b.evaluator(e.Wrapped)
	case *hclsyntax.ScopeTraversalExpr:
		root := &hclsyntax.ScopeTraversalExpr{Traversal: e.Traversal[:1], SrcRange: e.SrcRange}
		return b.traversal(root, e.Traversal[1:])
	case *hclsyntax.RelativeTraversalExpr:
		return b.traversal(b.meterPassed(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return b.index(e)
	case *hclsyntax.ConditionalExpr:
		return b.conditional(e)
	case *hclsyntax.FunctionCallExpr:
		return b.call(e)
	case *hclsyntax.ObjectConsKeyExpr:
		if _, isName := e.Wrapped.(*hclsyntax.ScopeTraversalExpr); isName || hcl.ExprAsKeyword(e.Wrapped) != "" {
			return e.Value
		}
		return b.evaluator(e.Wrapped)
	case *hclsyntax.ObjectConsExpr:
		c := *e
		c.Items = make([]hclsyntax.ObjectConsItem, len(e.Items))
		for i, item := range e.Items {
			c.Items[i] = hclsyntax.ObjectConsItem{KeyExpr: b.meterUsed(item.KeyExpr), ValueExpr: b.meterPassed(item.ValueExpr)}
		}
		return b.costing(callSteps+len(e.Items), c.Value)
	case *hclsyntax.TupleConsExpr:
		c := *e
		c.Exprs = meterAll(e.Exprs, b.meterPassed)
		return b.costing(nodeSteps+len(e.Exprs), c.Value)
	case *hclsyntax.TemplateExpr:
		c := *e
		c.Parts = meterAll(e.Parts, b.meterUsed)
		return b.costing(len(e.Parts), c.Value)
	case *hclsyntax.TemplateJoinExpr:
		return (&hclsyntax.TemplateJoinExpr{Tuple: b.meterUsed(e.Tuple)}).Value
	case *hclsyntax.UnaryOpExpr:
		c := *e
		c.Val = b.meterOperand(e.Op, e.Val)
		return c.Value
	case *hclsyntax.BinaryOpExpr:
		c := *e
		c.LHS, c.RHS = b.meterOperand(e.Op, e.LHS), b.meterOperand(e.Op, e.RHS)
		return c.Value
	case *hclsyntax.ForExpr:
		c := *e
		c.CollExpr, c.CondExpr = b.meterLooped(e.CollExpr), b.meterUsed(e.CondExpr)
		c.KeyExpr, c.ValExpr = b.meterUsed(e.KeyExpr), b.meterPassed(e.ValExpr)
		return c.Value
	case *hclsyntax.SplatExpr:
		c := *e
		c.Source, c.Each = b.meterUsed(e.Source), b.meterUsed(e.Each)
		return c.Value
	}
	return func(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		return cty.DynamicVal, failure(expr.Range(), "Sutler cannot evaluate this kind of expression")
	}
}

// costing charges a fixed number of steps before each evaluation.
func (b *Budget) costing(steps int, evaluate evaluator) evaluator {
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		b.spend(int64(steps))
		return evaluate(ctx)
	}
}

func (b *Budget) traversal(source hclsyntax.Expression, steps hcl.Traversal) evaluator {
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		value, diags := source.Value(ctx)
		for _, step := range steps {
			if index, is := step.(hcl.TraverseIndex); is {
				b.weigh(index.Key)
				b.checkIndex(value, index.Key)
			}
			if !b.spend(1) {
				return cty.DynamicVal, nil
			}
			next, more := step.TraversalStep(value)
			if more.HasErrors() {
				return cty.DynamicVal, diags.Extend(more)
			}
			value = next
		}
		return value, diags
	}
}

func (b *Budget) index(e *hclsyntax.IndexExpr) evaluator {
	collectionExpr, keyExpr := b.meterPassed(e.Collection), b.meterUsed(e.Key)
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		collection, diags := collectionExpr.Value(ctx)
		key, keyDiags := keyExpr.Value(ctx)
		b.checkIndex(collection, key)
		if b.err != nil {
			return cty.DynamicVal, nil //nolint:nilerr // The budget reports its end once, for the whole expression.
		}
		value, more := hcl.Index(collection, key, &e.BracketRange)
		return value, diags.Extend(keyDiags).Extend(more)
	}
}

func (b *Budget) checkIndex(collection, key cty.Value) {
	if ty := collection.Type(); ty.IsListType() || ty.IsTupleType() {
		b.checkNumeral(key)
	}
}

// conditional evaluates both results, as HCL does, and pays for the search for their common type.
func (b *Budget) conditional(e *hclsyntax.ConditionalExpr) evaluator {
	condition, whenTrue, whenFalse := b.meterUsed(e.Condition), b.meterUsed(e.TrueResult), b.meterUsed(e.FalseResult)
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		yes := evaluateOnce(whenTrue, ctx)
		no := evaluateOnce(whenFalse, ctx)
		if common, found := commonCollection(yes.value.Type(), no.value.Type()); found {
			yes.convert(b, common)
			no.convert(b, common)
		}
		types := []cty.Type{yes.value.Type(), no.value.Type()}
		if !slices.ContainsFunc(types, cty.DynamicPseudoType.Equals) && !b.spendUnifying(types) {
			return cty.DynamicVal, nil
		}
		return (&hclsyntax.ConditionalExpr{Condition: condition, TrueResult: yes, FalseResult: no, SrcRange: e.SrcRange}).Value(ctx)
	}
}

// evaluated is an expression whose result is known already.
type evaluated struct {
	hclsyntax.Expression
	value cty.Value
	diags hcl.Diagnostics
}

func evaluateOnce(expr hclsyntax.Expression, ctx *hcl.EvalContext) *evaluated {
	value, diags := expr.Value(ctx)
	return &evaluated{expr, value, diags}
}

// convert converts the value within the budget. If that fails, the value stays as it is, for HCL to convert or refuse.
func (e *evaluated) convert(b *Budget, want cty.Type) {
	if converted, err := b.convert(e.value, want); err == nil {
		e.value = converted
	}
}

func (e *evaluated) Value(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) { return e.value, e.diags }
