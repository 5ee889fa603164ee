package forms

import "encoding/json"

// SchemaDialect names the version of JSON Schema that a form's schema is written in.
const SchemaDialect = "https://json-schema.org/draft/2020-12/schema"

// Schema is a JSON Schema, with the keywords that a form needs. The zero Schema accepts any value.
type Schema struct {
	Dialect     string      `json:"$schema,omitempty"`
	Title       string      `json:"title,omitempty"`
	Description string      `json:"description,omitempty"`
	Type        SchemaTypes `json:"type,omitempty"`
	WriteOnly   bool        `json:"writeOnly,omitempty"`

	Default  json.RawMessage   `json:"default,omitempty"`
	Enum     []json.RawMessage `json:"enum,omitempty"`
	Examples []json.RawMessage `json:"examples,omitempty"`

	Minimum *float64 `json:"minimum,omitempty"`
	Maximum *float64 `json:"maximum,omitempty"`

	Items       *Schema   `json:"items,omitempty"`
	PrefixItems []*Schema `json:"prefixItems,omitempty"`
	MinItems    *int      `json:"minItems,omitempty"`
	MaxItems    *int      `json:"maxItems,omitempty"`

	Properties           map[string]*Schema `json:"properties,omitempty"`
	Required             []string           `json:"required,omitempty"`
	AdditionalProperties *OtherProperties   `json:"additionalProperties,omitempty"`
	MinProperties        *int               `json:"minProperties,omitempty"`
	MaxProperties        *int               `json:"maxProperties,omitempty"`
}

// SchemaTypes are the JSON types that a value may have. A single one is written as a string, and several as an array.
type SchemaTypes []string

// MarshalJSON implements json.Marshaler.
func (t SchemaTypes) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *SchemaTypes) UnmarshalJSON(src []byte) error {
	var single string
	if json.Unmarshal(src, &single) == nil {
		*t = SchemaTypes{single}
		return nil
	}
	return json.Unmarshal(src, (*[]string)(t))
}

// OtherProperties says what an object may hold besides its named properties. Without a Schema it may hold nothing more,
// which is written as false.
type OtherProperties struct{ Schema *Schema }

// MarshalJSON implements json.Marshaler.
func (o OtherProperties) MarshalJSON() ([]byte, error) {
	if o.Schema == nil {
		return json.Marshal(false)
	}
	return json.Marshal(o.Schema)
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *OtherProperties) UnmarshalJSON(src []byte) error {
	if string(src) == "false" {
		return nil
	}
	return json.Unmarshal(src, &o.Schema)
}
