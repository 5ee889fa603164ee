package bounded

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// call evaluates and converts the arguments and pays for the call, before HCL makes it. A call cannot be interrupted.
func (b *Budget) call(e *hclsyntax.FunctionCallExpr) evaluator {
	argExprs := meterAll(e.Args, b.meterUsed)
	if e.Name == "try" || e.Name == "can" { // These evaluate their own arguments.
		c := *e
		c.Args = argExprs
		return b.costing(callSteps, c.Value)
	}
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		var args []cty.Value
		var diags hcl.Diagnostics
		for _, expr := range argExprs {
			arg, more := expr.Value(ctx)
			args, diags = append(args, arg), diags.Extend(more)
		}
		fn, exists := findFunction(ctx, e.Name)
		if !exists {
			return e.Value(ctx) // HCL says so, and evaluates nothing.
		}
		if diags.HasErrors() || !b.spend(callSteps) {
			return cty.DynamicVal, diags
		}
		c := *e
		if c.ExpandFinal {
			args, c.ExpandFinal = expand(args)
		}
		if !c.ExpandFinal {
			diags = b.prepare(e, fn, args)
		}
		if diags.HasErrors() || b.err != nil {
			return cty.DynamicVal, diags
		}
		c.Args = make([]hclsyntax.Expression, len(args))
		for i, arg := range args {
			c.Args[i] = literal(arg, e)
		}
		result, diags := c.Value(ctx)
		b.weigh(result)
		return result, diags
	}
}

func findFunction(ctx *hcl.EvalContext, name string) (function.Function, bool) {
	for ; ctx != nil; ctx = ctx.Parent() {
		if fn, exists := ctx.Functions[name]; exists {
			return fn, true
		}
	}
	return function.Function{}, false
}

// expand spreads out the last argument, as `...` asks. If that is no known sequence, it returns args as they are and true,
// which leaves the answer to HCL. HCL then calls nothing.
func expand(args []cty.Value) (expanded []cty.Value, leftToHCL bool) {
	last := args[len(args)-1]
	if !last.IsKnown() || last.IsNull() || !isSequence(last.Type()) {
		return args, true
	}
	return append(args[:len(args)-1], last.AsValueSlice()...), false
}

// conversions are the functions that convert their argument themselves, which is done for them in linear time.
var conversions = map[string]cty.Type{
	"tonumber": cty.Number,
	"tolist":   cty.List(cty.DynamicPseudoType),
	"tomap":    cty.Map(cty.DynamicPseudoType),
	"toset":    cty.Set(cty.DynamicPseudoType),
}

// prepare converts args in place, and pays for what the function does beyond going through them.
func (b *Budget) prepare(e *hclsyntax.FunctionCallExpr, fn function.Function, args []cty.Value) hcl.Diagnostics {
	params := fn.Params()
	tooFew := len(args) < len(params)
	tooMany := len(args) > len(params) && fn.VarParam() == nil
	if tooFew || tooMany {
		return failure(e.Range(), "The function %s cannot take %d arguments", e.Name, len(args))
	}
	for i, arg := range args {
		param := fn.VarParam()
		if i < len(params) {
			param = &params[i]
		}
		want, converts := conversions[e.Name]
		if !converts || !arg.IsKnown() || arg.IsNull() {
			want = param.Type
		}
		converted, err := b.convert(arg, want)
		if err != nil {
			return failure(e.Range(), "Argument %d of %s does not fit: %v", i+1, e.Name, err)
		}
		args[i] = converted
	}
	b.spendOnFunction(e.Name, args)
	return nil
}
