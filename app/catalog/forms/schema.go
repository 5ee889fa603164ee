package forms

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

var jsonNull = json.RawMessage("null")

// Schema describes the values of a new resource. It never refuses values that Check accepts, as long as each has its field's own
// type and spelling. It does accept some that Check refuses, since most of a module's rules cannot be written as a schema.
func (f *Form) Schema() *Schema {
	s := &Schema{
		Dialect:              SchemaDialect,
		Type:                 SchemaTypes{"object"},
		Properties:           map[string]*Schema{},
		AdditionalProperties: &OtherProperties{},
	}
	for _, field := range f.Fields {
		property := f.fieldSchema(field)
		s.Properties[field.Name] = property
		if field.Required || field.defaultIsPastLimit() {
			s.Required = append(s.Required, field.Name)
			property.Default = nil
		}
	}
	return s
}

// fieldSchema describes one of the form's own fields, with its limit.
func (f *Form) fieldSchema(field Field) *Schema {
	at := schemaPlace{form: f, field: field, wrap: func(v cty.Value) cty.Value { return v }}
	s := at.describe(field)
	if field.Secret {
		return secretSchema(field, s)
	}
	if field.Reference != nil {
		return referenceSchema(field, s)
	}
	if field.limit != nil && !field.Conditional() {
		s.addRange(field.variable.Type, *field.limit)
	}
	if field.Required && !field.variable.Nullable {
		s.refuseNull()
	}
	return s
}

// defaultIsPastLimit reports whether the field has to be answered in the form's environment, although it has a default.
func (f Field) defaultIsPastLimit() bool {
	if f.limit == nil || f.Conditional() {
		return false
	}
	value := f.variable.Resolve(cty.NilVal)
	if !value.IsWhollyKnown() {
		return false
	}
	allowed := f.limit.Allowed == nil || !value.IsNull() && slices.Contains(f.limit.Allowed, ctyval.Text(value))
	return !allowed || !f.limit.inRange(f.measure(value))
}

// schemaPlace is a place in the value of one of the form's fields.
type schemaPlace struct {
	form  *Form
	field Field
	// wrap returns a value for the whole field that has v in this place. All else in it is unknown.
	wrap func(v cty.Value) cty.Value
}

// inside returns the place that is one step further in. container puts a value into what stands at this place.
func (at schemaPlace) inside(container func(cty.Value) cty.Value) schemaPlace {
	outer := at.wrap
	at.wrap = func(v cty.Value) cty.Value { return outer(container(v)) }
	return at
}

// describe returns the schema of a field or an attribute, with its words and its default.
func (at schemaPlace) describe(part Field) *Schema {
	s := at.shape(part)
	s.Title = part.Label
	s.Description = part.schemaDescription()
	if !part.Required {
		s.Default = typedJSON(part.variable.Default, part.variable)
	}
	return s
}

func (f Field) schemaDescription() string {
	sentences := []string{f.Help}
	if f.Unit != "" {
		sentences = append(sentences, "Unit: "+f.Unit+".")
	}
	if f.Conditional() {
		sentences = append(sentences, "It applies only with some values of the other fields, and is ignored otherwise.")
	}
	if f.block.Fixed {
		sentences = append(sentences, "It cannot be changed once the resource exists.")
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

// shape returns the schema of the part's type, with the choices and the words of everything inside it.
func (at schemaPlace) shape(part Field) *Schema {
	ty := part.variable.Type
	s := typeSchema(ty)
	switch {
	case ty.IsPrimitiveType():
		at.addChoices(s, part)
	case ty.IsMapType():
		element := at.inside(func(v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"key": v}) })
		s.AdditionalProperties.Schema = element.shape(*part.Element)
	case ty.IsCollectionType():
		element := at.inside(func(v cty.Value) cty.Value { return cty.TupleVal([]cty.Value{v}) })
		s.Items = element.shape(*part.Element)
	}
	for _, attribute := range part.Fields {
		s.Properties[attribute.Name] = at.inside(objectWith(ty, attribute.Name)).describe(attribute)
	}
	return s
}

// objectWith returns a function that puts a value into one attribute of an object, and leaves the others unknown.
func objectWith(ty cty.Type, name string) func(cty.Value) cty.Value {
	return func(v cty.Value) cty.Value {
		attributes := map[string]cty.Value{}
		for other := range ty.AttributeTypes() {
			attributes[other] = cty.DynamicVal
		}
		attributes[name] = v
		return cty.ObjectVal(attributes)
	}
}

// typeSchema returns the schema of a type alone. As in Terraform, every type includes null.
func typeSchema(ty cty.Type) *Schema {
	s := &Schema{}
	var name string
	switch {
	case ty == cty.String:
		name = "string"
	case ty == cty.Number:
		name = "number"
	case ty == cty.Bool:
		name = "boolean"
	case ty.IsMapType():
		name = "object"
		s.AdditionalProperties = &OtherProperties{typeSchema(ty.ElementType())}
	case ty.IsCollectionType():
		name = "array"
		s.Items = typeSchema(ty.ElementType())
	case ty.IsTupleType():
		name = "array"
		s.MinItems, s.MaxItems = new(ty.Length()), new(ty.Length())
		for _, element := range ty.TupleElementTypes() {
			s.PrefixItems = append(s.PrefixItems, typeSchema(element))
		}
	case ty.IsObjectType():
		name = "object"
		s.addAttributes(ty)
	default:
		return s
	}
	s.Type = SchemaTypes{name, "null"}
	return s
}

func (s *Schema) addAttributes(ty cty.Type) {
	s.Properties = map[string]*Schema{}
	s.AdditionalProperties = &OtherProperties{}
	for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
		s.Properties[name] = typeSchema(ty.AttributeType(name))
		if !ty.AttributeOptional(name) {
			s.Required = append(s.Required, name)
		}
	}
}

// addChoices lists the values that the part may have.
func (at schemaPlace) addChoices(s *Schema, part Field) {
	var values []json.RawMessage
	for _, choice := range part.Choices {
		if value := typedJSON(cty.StringVal(choice.Value), part.variable); value != nil {
			values = append(values, value)
		}
	}
	yesOrNo := part.variable.Type == cty.Bool && len(values) == 2
	if len(values) == 0 || yesOrNo {
		return
	}
	if at.field.Conditional() { // While the field does not apply, any answer to it is dropped and none is refused.
		s.Examples = values
		return
	}
	fromRule := len(part.block.Choices) == 0 && (part.limit == nil || part.limit.Allowed == nil)
	if fromRule && part.variable.Type == cty.String && !at.ruleRefusesEmpty(part.Choices[0].Value) {
		values = append(values, json.RawMessage(`""`)) // The choices that are read from a rule never list it.
	}
	values = append(values, jsonNull)
	s.Enum = values
}

// ruleRefusesEmpty reports whether one of the module's rules is known to refuse "" in this place, and not to refuse the choice.
func (at schemaPlace) ruleRefusesEmpty(choice string) bool {
	withEmpty, withChoice := at.form.platformScope(), at.form.platformScope()
	withEmpty.Vars[at.field.Name] = at.wrap(cty.StringVal(""))
	withChoice.Vars[at.field.Name] = at.wrap(cty.StringVal(choice))
	return slices.ContainsFunc(at.field.variable.Rules, func(rule tfmodule.Rule) bool {
		return rule.Judge(withEmpty) == tfmodule.Failed && rule.Judge(withChoice) != tfmodule.Failed
	})
}

// addRange adds a limit's min and max, which bound a number, or how many elements a collection has.
func (s *Schema) addRange(ty cty.Type, limit Limit) {
	switch {
	case ty == cty.Number:
		s.Minimum, s.Maximum = limit.Min, limit.Max
	case ty.IsMapType():
		s.MinProperties, s.MaxProperties = wholeCount(limit.Min, math.Ceil), wholeCount(limit.Max, math.Floor)
	case ty.IsCollectionType():
		s.MinItems, s.MaxItems = wholeCount(limit.Min, math.Ceil), wholeCount(limit.Max, math.Floor)
	}
}

// wholeCount rounds a bound to what JSON Schema accepts as a count. It is nil without a bound.
func wholeCount(bound *float64, round func(float64) float64) *int {
	if bound == nil {
		return nil
	}
	return new(int(min(max(round(*bound), 0), math.MaxInt32)))
}

func (s *Schema) refuseNull() {
	s.Type = slices.DeleteFunc(s.Type, func(name string) bool { return name == "null" })
	s.Enum = slices.DeleteFunc(s.Enum, func(value json.RawMessage) bool { return slices.Equal(value, jsonNull) })
}

// typedJSON writes a value as JSON, in the variable's type. It is nil for a value that does not fit that type.
func typedJSON(value cty.Value, v *tfmodule.Variable) json.RawMessage {
	value, err := Field{variable: v}.conform(value)
	if err != nil {
		return nil
	}
	written, err := tfvars.Values{v.Name: value}.JSON()
	if err != nil {
		return nil
	}
	return written[v.Name]
}
