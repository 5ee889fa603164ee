package tfmodule

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/core/bounded"
)

// Variable is a module's variable, or a part of one: an attribute, or the element of a collection.
type Variable struct {
	Name        string
	Description string
	Type        cty.Type
	// Default is cty.NilVal for a required variable.
	Default cty.Value
	// Nullable is false where null stands for the default.
	Nullable bool
	// Secret is true for a variable that is sensitive or ephemeral.
	Secret bool
	// Ephemeral variables are not kept in a saved plan, so the apply has to get them again.
	Ephemeral bool
	Rules     []Rule

	// attributeDefaults are those of the optional attributes in Type. It may be nil.
	attributeDefaults *typeexpr.Defaults
	// typeExpr is the type as it is written, which has the order of its attributes. It may be nil.
	typeExpr hcl.Expression
	// declaredDefault is the module's own default, where a var file's value has taken its place as Default.
	declaredDefault *cty.Value
}

// Required reports whether the variable has no default.
func (v *Variable) Required() bool { return v.Default == cty.NilVal }

// TypeRange says where the variable's type is written. The variable has to have a type such as map(...).
func (v *Variable) TypeRange() hcl.Range { return v.typeExpr.Range() }

// checkDefault finds a default for which the engine would refuse the whole module.
func (v *Variable) checkDefault() error {
	if v.Required() {
		return nil
	}
	if v.Default.IsNull() && !v.Nullable {
		return errors.New("it is null, and the variable has nullable = false")
	}
	_, err := v.Convert(v.Default)
	return err
}

// OrDefault gives the default for a value that is left out (cty.NilVal), and for null where null is not allowed.
func (v *Variable) OrDefault(given cty.Value) cty.Value {
	switch {
	case given == cty.NilVal:
		return v.Default
	case !given.IsNull() || v.Nullable:
		return given
	case v.declaredDefault != nil:
		return *v.declaredDefault // The null overrides any var file.
	}
	return v.Default
}

// Convert fills in optional attributes, and gives the value the variable's type.
func (v *Variable) Convert(given cty.Value) (cty.Value, error) {
	if v.attributeDefaults != nil && !given.IsNull() {
		given = v.attributeDefaults.Apply(given)
	}
	return bounded.Convert(given, v.Type)
}

// Resolve gives what the engine makes of a given value, which may be cty.NilVal. It is unknown if that does not fit.
func (v *Variable) Resolve(given cty.Value) cty.Value {
	given = v.OrDefault(given)
	if given == cty.NilVal {
		return cty.DynamicVal
	}
	converted, err := v.Convert(given)
	if err != nil {
		return cty.DynamicVal
	}
	return converted
}

// Element describes each element of a variable that is a collection.
func (v *Variable) Element() *Variable {
	element := &Variable{Name: v.Name, Type: v.Type.ElementType(), typeExpr: typeArgument(v.typeExpr)}
	if v.attributeDefaults != nil {
		element.attributeDefaults = v.attributeDefaults.Children[""]
	}
	return element
}

// Attributes describes the attributes of a variable that is an object, in the order of their declaration.
func (v *Variable) Attributes() []*Variable {
	var attributes []*Variable
	pairs, _ := hcl.ExprMap(typeArgument(v.typeExpr)) // The type was read from it.
	for _, pair := range pairs {
		name := hcl.ExprAsKeyword(pair.Key)
		attribute := &Variable{Name: name, Type: v.Type.AttributeType(name), typeExpr: pair.Value, Nullable: true}
		if v.Type.AttributeOptional(name) {
			attribute.Default = cty.NullVal(cty.DynamicPseudoType)
			attribute.Nullable = false
		}
		if v.attributeDefaults != nil {
			attribute.attributeDefaults = v.attributeDefaults.Children[name]
			if value, has := v.attributeDefaults.DefaultValues[name]; has {
				attribute.Default = withoutUnset(value, attribute.Type)
			}
		}
		attributes = append(attributes, attribute)
	}
	return attributes
}

// typeArgument returns what stands in the brackets of map(...), object(...) and their like, under any optional(...).
func typeArgument(expr hcl.Expression) hcl.Expression {
	for expr != nil {
		call, diags := hcl.ExprCall(expr)
		if diags.HasErrors() || len(call.Arguments) == 0 {
			return nil
		}
		expr = call.Arguments[0]
		if call.Name != "optional" {
			return expr
		}
	}
	return nil
}

// withoutUnset takes out the nulls that a conversion has put in for optional attributes.
func withoutUnset(v cty.Value, ty cty.Type) cty.Value {
	if v.IsNull() || !ty.IsObjectType() && !ty.IsCollectionType() {
		return v
	}
	attrs, items := map[string]cty.Value{}, []cty.Value{}
	for key, part := range v.Elements() {
		switch {
		case ty.IsMapType():
			attrs[key.AsString()] = withoutUnset(part, ty.ElementType())
		case !ty.IsObjectType():
			items = append(items, withoutUnset(part, ty.ElementType()))
		case !part.IsNull() || !ty.AttributeOptional(key.AsString()):
			attrs[key.AsString()] = withoutUnset(part, ty.AttributeType(key.AsString()))
		}
	}
	if ctyval.IsKeyed(ty) {
		return cty.ObjectVal(attrs)
	}
	return cty.TupleVal(items)
}
