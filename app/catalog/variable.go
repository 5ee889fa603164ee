package catalog

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/bounded"
)

// variable is a module's variable, or a part of one: an attribute, or the element of a collection.
type variable struct {
	name        string
	description string
	typ         cty.Type
	defaults    *typeexpr.Defaults
	// written is the type as it is declared, for the order of its attributes. It may be nil.
	written hcl.Expression
	// fallback is the default, or cty.NilVal for a required variable.
	fallback cty.Value
	// declared is the default that the module declares, where one of its own var files has taken the place of that as fallback.
	declared *cty.Value
	// ephemeral variables are not kept in a saved plan, so the apply has to get them again.
	ephemeral bool
	// nullable is false where null stands for the default.
	nullable bool
	// secret variables, sensitive or ephemeral, are never asked for.
	secret bool
	rules  []rule
}

type rule struct {
	Condition hcl.Expression `hcl:"condition"`
	Message   hcl.Expression `hcl:"error_message"`
	Place     hcl.Range      `hcl:",def_range"`
}

type variableBlock struct {
	Name        string         `hcl:"name,label"`
	Description *string        `hcl:"description,optional"`
	Type        *hcl.Attribute `hcl:"type,optional"`
	Default     *hcl.Attribute `hcl:"default,optional"`
	Nullable    *bool          `hcl:"nullable,optional"`
	Sensitive   bool           `hcl:"sensitive,optional"`
	Ephemeral   bool           `hcl:"ephemeral,optional"`
	Rules       []rule         `hcl:"validation,block"`
	Rest        hcl.Body       `hcl:",remain"`
}

// bareTypes are short forms that the engine allows for a variable as a whole.
var bareTypes = map[string]cty.Type{"list": cty.List(cty.DynamicPseudoType), "map": cty.Map(cty.DynamicPseudoType)}

// declare adds a variable, or lets an override file change one.
func (m *module) declare(block variableBlock) (diags hcl.Diagnostics) {
	v := m.variable(block.Name)
	if v == nil {
		v = &variable{name: block.Name, typ: cty.DynamicPseudoType, nullable: true}
		for _, r := range block.Rules {
			v.rules = append(v.rules, rule{native(r.Condition), native(r.Message), r.Place})
		}
		m.variables = append(m.variables, v)
	}
	v.secret = v.secret || block.Sensitive || block.Ephemeral
	v.ephemeral = v.ephemeral || block.Ephemeral
	if block.Description != nil {
		v.description = cleanTyping(*block.Description)
	}
	if block.Nullable != nil {
		v.nullable = *block.Nullable
	}
	if block.Type != nil {
		var bare bool
		if v.typ, bare = bareTypes[hcl.ExprAsKeyword(block.Type.Expr)]; !bare {
			v.written = block.Type.Expr
			v.typ, v.defaults, diags = typeexpr.TypeConstraintWithDefaults(v.written)
		}
	}
	if block.Default != nil && !diags.HasErrors() {
		v.fallback, diags = block.Default.Expr.Value(nil)
	}
	return diags
}

func (m *module) variable(name string) *variable {
	if i := slices.IndexFunc(m.variables, func(v *variable) bool { return v.name == name }); i >= 0 {
		return m.variables[i]
	}
	return nil
}

func (v *variable) required() bool { return v.fallback == cty.NilVal }

// checkDefault finds a default for which the engine would refuse the whole module.
func (v *variable) checkDefault() (err error) {
	switch {
	case v.required():
	case v.fallback.IsNull() && !v.nullable:
		err = errors.New("it is null, and the variable has nullable = false")
	default:
		_, err = v.convert(v.fallback)
	}
	return err
}

// orDefault gives the default for a value that is left out, and for null where null is not allowed.
func (v *variable) orDefault(given cty.Value) cty.Value {
	if given != cty.NilVal && given.IsNull() && !v.nullable && v.declared != nil {
		return *v.declared
	}
	if given == cty.NilVal || given.IsNull() && !v.nullable {
		return v.fallback
	}
	return given
}

// convert fills in optional attributes, and gives the value the variable's type.
func (v *variable) convert(given cty.Value) (cty.Value, error) {
	if v.defaults != nil && !given.IsNull() {
		given = v.defaults.Apply(given)
	}
	return bounded.Convert(given, v.typ)
}

// resolve gives what the engine makes of a given value, which may be cty.NilVal. It is unknown if that does not fit.
func (v *variable) resolve(given cty.Value) cty.Value {
	if given = v.orDefault(given); given == cty.NilVal {
		return cty.DynamicVal
	}
	converted, err := v.convert(given)
	if err != nil {
		return cty.DynamicVal
	}
	return converted
}

// argument returns what stands in the brackets of map(...), object(...) and their like, under any optional(...).
func argument(written hcl.Expression) hcl.Expression {
	for written != nil {
		call, diags := hcl.ExprCall(written)
		if diags.HasErrors() || len(call.Arguments) == 0 {
			break
		}
		if written = call.Arguments[0]; call.Name != "optional" {
			return written
		}
	}
	return nil
}

// element is the part of a collection that each of its elements is.
func (v *variable) element() *variable {
	element := &variable{name: v.name, typ: v.typ.ElementType(), written: argument(v.written)}
	if v.defaults != nil {
		element.defaults = v.defaults.Children[""]
	}
	return element
}

// attributes are the parts of an object, in the order in which they are declared.
func (v *variable) attributes() (parts []*variable) {
	pairs, _ := hcl.ExprMap(argument(v.written)) // The type was read from it.
	for _, pair := range pairs {
		name := hcl.ExprAsKeyword(pair.Key)
		part := &variable{name: name, typ: v.typ.AttributeType(name), written: pair.Value, nullable: true}
		if v.typ.AttributeOptional(name) {
			part.fallback, part.nullable = cty.NullVal(cty.DynamicPseudoType), false
		}
		if v.defaults != nil {
			part.defaults = v.defaults.Children[name]
			if fallback, has := v.defaults.DefaultValues[name]; has {
				part.fallback = withoutUnset(fallback, part.typ)
			}
		}
		parts = append(parts, part)
	}
	return parts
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
	if isKeyed(ty) {
		return cty.ObjectVal(attrs)
	}
	return cty.TupleVal(items)
}

func isKeyed(ty cty.Type) bool { return ty.IsObjectType() || ty.IsMapType() }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func cleanTyping(text string) string { return strings.TrimSpace(lineEnds.Replace(text)) }
