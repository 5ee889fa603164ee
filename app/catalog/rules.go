package catalog

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/tffunc"
	"github.com/sutler-portal/sutler/app/tfvars"
)

var functions = tffunc.Table()

// scope holds var.* and local.* as the engine would see them. Whatever is faulty, secret or not
// computable here is unknown, and so is everything that depends on it.
func (f *Form) scope(v Verdict) *hcl.EvalContext {
	m := f.Kind.module
	vars := map[string]cty.Value{}
	for _, variable := range m.variables {
		given := cty.NilVal
		for _, source := range []tfvars.Values{v.Values, f.platform, f.Identity} {
			if value, set := source[variable.name]; set {
				given = value
			}
		}
		vars[variable.name] = variable.resolve(given)
		if variable.secret || v.faulty(variable.name) {
			vars[variable.name] = cty.DynamicVal
		}
	}
	ctx := &hcl.EvalContext{Functions: functions, Variables: map[string]cty.Value{"var": cty.ObjectVal(vars)}}

	locals := map[string]cty.Value{}
	for name := range m.locals {
		locals[name] = cty.DynamicVal
	}
	for progress := true; progress; {
		progress = false
		ctx.Variables["local"] = cty.ObjectVal(locals)
		for name, expr := range m.locals {
			if locals[name].IsKnown() {
				continue
			}
			if value := evaluate(expr, ctx); value.IsWhollyKnown() {
				locals[name], progress = value, true
			}
		}
	}
	return ctx
}

// orDefault gives the default for a value that is left out, and for null where null is not allowed.
func (v *variable) orDefault(given cty.Value) cty.Value {
	if given == cty.NilVal || given.IsNull() && !v.nullable {
		return v.fallback
	}
	return given
}

// resolve applies the variable's default and type to a given value, which may be cty.NilVal.
func (v *variable) resolve(given cty.Value) cty.Value {
	if given = v.orDefault(given); given == cty.NilVal {
		return cty.DynamicVal
	}
	if v.defaults != nil && !given.IsNull() {
		given = v.defaults.Apply(given)
	}
	converted, err := convert.Convert(given, v.typ)
	if err != nil {
		return cty.DynamicVal
	}
	return converted
}

// evaluate returns an unknown value for whatever cannot be computed here.
func evaluate(expr hcl.Expression, ctx *hcl.EvalContext) cty.Value {
	if !evaluable(expr) {
		return cty.DynamicVal
	}
	for _, traversal := range expr.Variables() {
		if root := traversal.RootName(); root != "var" && root != "local" && root != "value" {
			return cty.DynamicVal
		}
	}
	value, diags := expr.Value(ctx)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

// evaluable looks for missing functions beforehand, because can() and try() would take one for
// a wrong value.
func evaluable(expr hcl.Expression) bool {
	node, ok := expr.(hclsyntax.Expression)
	if !ok {
		return false
	}
	_ = hclsyntax.VisitAll(node, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, isCall := node.(*hclsyntax.FunctionCallExpr); isCall {
			_, known := functions[call.Name]
			ok = ok && known
		}
		return nil
	})
	return ok
}

func (f *Form) runRules(v *Verdict, scope *hcl.EvalContext) {
	for _, variable := range f.Kind.module.variables {
		field := ""
		if variable.name == "name" || f.field(variable.name) != nil {
			field = variable.name
		}
		for _, rule := range variable.rules {
			if passed, ok := known(evaluate(rule.Condition, scope), cty.Bool); !ok || passed.True() {
				continue
			}
			message := "The module does not accept this value."
			if text, ok := known(evaluate(rule.Message, scope), cty.String); ok {
				message = strings.TrimSpace(text.AsString())
			}
			v.complain(field, message)
		}
	}
}

func (f *Form) nameThings(v *Verdict, scope *hcl.EvalContext) {
	for _, unique := range f.Kind.form.Unique {
		if name, ok := known(evaluate(unique.Name.Expr, scope), cty.String); ok {
			v.Names = append(v.Names, request.UniqueName{Scope: unique.Scope, Name: strings.ToLower(name.AsString())})
		} else if len(v.Problems) == 0 {
			v.complain("", fmt.Sprintf("Sutler cannot work out the %s. Ask the platform team to finish setting up %s in %s.",
				unique.Scope, f.Kind.Name, f.Resource.Environment))
		}
	}
}

func known(v cty.Value, ty cty.Type) (cty.Value, bool) {
	v, err := convert.Convert(v, ty)
	return v, err == nil && v.IsKnown() && !v.IsNull()
}
