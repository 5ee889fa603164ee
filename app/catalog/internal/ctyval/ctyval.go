// Package ctyval reads plain Go values out of cty values, which may be null, unknown or of another type.
package ctyval

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/quantity"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Known converts v to a type. It reports false if that fails, or gives a value that is unknown or null.
func Known(v cty.Value, ty cty.Type) (cty.Value, bool) {
	v, err := bounded.Convert(v, ty)
	return v, err == nil && v.IsKnown() && !v.IsNull()
}

// Text returns a string as it is, and any other value as an HCL literal.
func Text(v cty.Value) string {
	if v.Type() == cty.String && !v.IsNull() {
		return v.AsString()
	}
	return tfvars.Literal(v)
}

// Amount reads a number, or a string such as "32Gi".
func Amount(v cty.Value) (quantity.Quantity, bool) {
	if v.IsNull() || !v.IsKnown() || !v.Type().IsPrimitiveType() {
		return quantity.Quantity{}, false
	}
	return quantity.Parse(Text(v))
}

// IsKeyed reports whether ty is an object or a map.
func IsKeyed(ty cty.Type) bool { return ty.IsObjectType() || ty.IsMapType() }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// CleanText trims a text and gives it Unix line ends.
func CleanText(text string) string { return strings.TrimSpace(lineEnds.Replace(text)) }
