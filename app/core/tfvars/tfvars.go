// Package tfvars writes and reads variable files, and edits one entry of a map in a hand-kept one. What it
// writes holds only literals, so a requester's text can never become an expression.
package tfvars

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/sutler-portal/sutler/app/core/bounded"
)

// Values maps variables to their values. A variable that is left out takes its default, which is
// not the same as null.
type Values map[string]cty.Value

// Parse reads HCL assignments as the engine does: constant expressions, without functions.
func Parse(filename string, src []byte) (Values, error) {
	attrs, diags := attributes(filename, src, false)
	if diags.HasErrors() {
		return nil, diags
	}
	values := Values{}
	for name, attr := range attrs {
		if !utf8.ValidString(name) { // HCL's scanner lets some such names through.
			return nil, fmt.Errorf("%s: the name %q is not UTF-8", attr.NameRange, name)
		}
		value, diags := attr.Expr.Value(nil)
		if diags.HasErrors() {
			return nil, diags
		}
		values[name] = value
	}
	return values, nil
}

func attributes(filename string, src []byte, isJSON bool) (hcl.Attributes, hcl.Diagnostics) {
	parse := bounded.ParseConfig
	if isJSON {
		parse = bounded.ParseFile
	}
	file, diags := parse(filename, src)
	if diags.HasErrors() {
		return nil, diags
	}
	return file.Body.JustAttributes()
}

// Text writes the values in the order of their names, so that equal values give the same text.
func (v Values) Text() string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(v)) {
		b.WriteString(name + " = " + literal(v[name]) + "\n")
	}
	return formatted(b.String())
}

// Size is about the number of bytes that the values take in a file.
func (v Values) Size() (size int) {
	for name, value := range v {
		size += len(name) + len(" = \n") + len(Literal(value))
	}
	return size
}

// Write returns src changed so that it holds exactly values. Assignments that keep their value,
// and comments, stay as they are; new ones are added at the end, in the given order. The result
// is formatted as the engine's fmt would, and is read back to prove that it says what was meant.
func Write(src string, values Values, order []string) (string, error) {
	old, err := Parse("values.tfvars", []byte(src))
	if err != nil {
		return "", fmt.Errorf("read the file to change: %w", err)
	}
	if Equal(old, values) {
		return src, nil
	}
	if src != "" && !strings.HasSuffix(src, "\n") {
		src += "\n"
	}
	file, diags := hclwrite.ParseConfig([]byte(src), "values.tfvars", hcl.InitialPos)
	if diags.HasErrors() {
		return "", fmt.Errorf("read the file to change: %w", diags)
	}
	for name := range old {
		if _, kept := values[name]; !kept {
			file.Body().RemoveAttribute(name)
		}
	}
	for _, name := range slices.Concat(order, slices.Sorted(maps.Keys(values))) {
		value, set := values[name]
		if was, had := old[name]; set && (!had || !Same(was, value)) {
			file.Body().SetAttributeRaw(name, hclwrite.Tokens{{Type: hclsyntax.TokenIdent, Bytes: []byte(Literal(value))}})
			old[name] = value
		}
	}
	out := hclwrite.Format(file.Bytes())
	if back, err := Parse("values.tfvars", out); err != nil || !Equal(back, values) {
		return "", fmt.Errorf("the rendered values do not read back the same (parse error: %w)", err)
	}
	return string(out), nil
}

// Rebase applies the changes that lead from before to after to the file onto, variable by variable.
func Rebase(before, after, onto string) (string, error) {
	was, errBefore := Parse("values.tfvars", []byte(before))
	is, errAfter := Parse("values.tfvars", []byte(after))
	values, errOnto := Parse("values.tfvars", []byte(onto))
	if err := errors.Join(errBefore, errAfter, errOnto); err != nil {
		return "", err
	}
	for name := range was {
		if _, kept := is[name]; !kept {
			delete(values, name)
		}
	}
	for name, value := range is {
		if old, had := was[name]; !had || !Same(old, value) {
			values[name] = value
		}
	}
	return Write(onto, values, nil)
}

// Equal reports whether two files would give the engine the same values.
func Equal(a, b Values) bool { return maps.EqualFunc(a, b, Same) }

// Same reports whether two values are written alike, whatever their types: a list and a tuple can be.
func Same(a, b cty.Value) bool { return literal(a) == literal(b) }

// JSON gives each value as JSON.
func (v Values) JSON() (map[string]json.RawMessage, error) {
	out := map[string]json.RawMessage{}
	for name, value := range v {
		src, err := plainJSON(value)
		if err != nil {
			return nil, fmt.Errorf("write %s as JSON: %w", name, err)
		}
		out[name] = src
	}
	return out, nil
}

// plainJSON gives untyped nulls a type first, or cty would wrap each in an object that names it.
func plainJSON(v cty.Value) ([]byte, error) {
	typed, err := cty.Transform(v, func(_ cty.Path, v cty.Value) (cty.Value, error) {
		if v.IsNull() && v.Type() == cty.DynamicPseudoType {
			return cty.NullVal(cty.String), nil
		}
		return v, nil
	})
	if err != nil {
		return nil, err
	}
	return ctyjson.Marshal(typed, typed.Type())
}
