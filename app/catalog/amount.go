package catalog

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/quantity"
)

// amountOf reads a number, or a string such as "32Gi".
func amountOf(v cty.Value) (quantity.Quantity, bool) {
	if v.IsNull() || !v.IsKnown() || !v.Type().IsPrimitiveType() {
		return quantity.Quantity{}, false
	}
	return quantity.Parse(plainText(v))
}

// count says how many of a unit, which may be "", a variable holds.
func (s *scope) count(name, unit string) (float64, bool) {
	amount, ok := amountOf(s.vars[name])
	one, _ := quantity.Parse("1" + unit) // It has passed vetUnit.
	return amount.Per(one), ok
}

func vetUnit(unit string) error {
	if _, ok := quantity.Parse("1" + unit); !ok || strings.ContainsAny(unit, "0123456789.") {
		return fmt.Errorf(`unit is %q, and must be one such as "Gi" or "Ti"`, unit)
	}
	return nil
}

func vetAmount(m *module, field string) error {
	if v := m.variable(field); v == nil || v.typ != cty.Number && v.typ != cty.String && v.typ != cty.DynamicPseudoType {
		return fmt.Errorf("field is %q, and the module has no such variable that holds an amount", field)
	}
	return nil
}
