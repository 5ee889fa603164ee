package bounded

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Evaluate is expr.Value(ctx) within the budget. Past a limit the value is unknown, and Err and the diagnostics say which.
// Neither try() nor can() hides that.
func (b *Budget) Evaluate(expr hcl.Expression, ctx *hcl.EvalContext) (value cty.Value, diags hcl.Diagnostics) {
	defer b.startClock()()
	defer func() {
		// cty panics on some operands that HCL lets through.
		if cause := recover(); cause != nil {
			value, diags = cty.DynamicVal, failure(expr.Range(), "This expression cannot be evaluated")
		}
		if b.err != nil {
			value, diags = cty.DynamicVal, refusal(b.err, expr.Range())
		}
	}()
	native, diags := nativeSyntax(expr, ctx)
	if limit := Exceeded(diags); limit != nil {
		b.end(limit)
	}
	if diags.HasErrors() || !b.spend(1) {
		return cty.DynamicVal, diags
	}
	return b.meterUsed(native).Value(ctx)
}

func failure(at hcl.Range, format string, args ...any) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: "Invalid expression", Detail: fmt.Sprintf(format+".", args...), Subject: &at}}
}

// nativeSyntax rewrites an expression of a JSON file, whose strings are templates where there is a context.
func nativeSyntax(expr hcl.Expression, ctx *hcl.EvalContext) (hclsyntax.Expression, hcl.Diagnostics) {
	if native, is := expr.(hclsyntax.Expression); is {
		return native, nil
	}
	if items, notList := hcl.ExprList(expr); !notList.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: expr.Range()}
		for _, item := range items {
			native, diags := nativeSyntax(item, ctx)
			if diags.HasErrors() {
				return nil, diags
			}
			tuple.Exprs = append(tuple.Exprs, native)
		}
		return tuple, nil
	}
	if pairs, notMap := hcl.ExprMap(expr); !notMap.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: expr.Range()}
		for _, pair := range pairs {
			key, keyDiags := nativeSyntax(pair.Key, ctx)
			value, diags := nativeSyntax(pair.Value, ctx)
			if keyDiags.HasErrors() || diags.HasErrors() {
				return nil, keyDiags.Extend(diags)
			}
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: key, ValueExpr: value})
		}
		return object, nil
	}
	value, diags := expr.Value(nil)
	if ctx != nil && isText(value) {
		return ParseTemplate([]byte(value.AsString()), expr.Range().Filename, expr.Range().Start)
	}
	return literal(value, expr), diags
}

func literal(v cty.Value, at hcl.Expression) hclsyntax.Expression {
	return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: at.Range()}
}

// metered stands in for a node in a copy of an expression. HCL evaluates the copy, and so calls it on each turn of a loop.
type metered struct {
	// Expression is the original, for its place in the source.
	hclsyntax.Expression
	budget   *Budget
	evaluate evaluator
	// inspect may be nil. It sees the value before the node above does, and may end the budget.
	inspect func(cty.Value)
}

type evaluator func(*hcl.EvalContext) (cty.Value, hcl.Diagnostics)

// Value is unknown once the budget has ended, so that whatever is under way ends soon.
func (m *metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if !m.budget.spend(nodeSteps) {
		return cty.DynamicVal, nil
	}
	value, diags := m.evaluate(ctx)
	if len(diags) > 0 {
		m.budget.spend(errorSteps)
		diags = hcl.Diagnostics{diags[0]} // A loop gives one for each turn.
	}
	if m.inspect != nil && m.budget.err == nil {
		m.inspect(value)
	}
	if m.budget.err != nil {
		return cty.DynamicVal, nil //nolint:nilerr // The budget reports its end once, for the whole expression.
	}
	return value, diags
}

// meterPassed meters an expression whose value is only handed on, which costs the same whatever its size.
func (b *Budget) meterPassed(expr hclsyntax.Expression) hclsyntax.Expression {
	return b.meter(expr, nil)
}

// meterUsed meters an expression whose value is gone through.
func (b *Budget) meterUsed(expr hclsyntax.Expression) hclsyntax.Expression {
	return b.meter(expr, func(v cty.Value) { b.weigh(v) })
}

// meterOperand meters an operand of op, and refuses a text that op would read as a number past the limits.
func (b *Budget) meterOperand(op *hclsyntax.Operation, expr hclsyntax.Expression) hclsyntax.Expression {
	takesNumbers := op.Impl.Params()[0].Type == cty.Number
	return b.meter(expr, func(v cty.Value) {
		b.spend(callSteps / 2)
		b.weigh(v)
		if takesNumbers {
			b.checkNumeral(v)
		}
	})
}

// meterLooped meters the collection of a for. Its elements are only handed on.
func (b *Budget) meterLooped(expr hclsyntax.Expression) hclsyntax.Expression {
	return b.meter(expr, func(v cty.Value) {
		if !isCollection(v) {
			return
		}
		if v.Type().IsSetType() {
			b.weigh(v)
			return
		}
		b.spend(2 * nodeSteps * int64(v.LengthInt()))
	})
}

func (b *Budget) meter(expr hclsyntax.Expression, inspect func(cty.Value)) hclsyntax.Expression {
	if expr == nil {
		return nil
	}
	return &metered{Expression: expr, budget: b, evaluate: b.evaluator(expr), inspect: inspect}
}

func meterAll(exprs []hclsyntax.Expression, meter func(hclsyntax.Expression) hclsyntax.Expression) []hclsyntax.Expression {
	all := make([]hclsyntax.Expression, len(exprs))
	for i, expr := range exprs {
		all[i] = meter(expr)
	}
	return all
}
