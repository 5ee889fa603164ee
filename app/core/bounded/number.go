package bounded

import (
	"math/big"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// numeral is what cty reads as a number. Its exponent is of ten after e, and of two after p.
var numeral = regexp.MustCompile(`^[+-]?[0-9.]+([eEpP][+-]?[0-9]+)?$`)

// numberFits is false for a text that spells a number past the limits. Such a number is quick to read, but 1e600000000
// takes minutes and gigabytes to compare, round or write out.
func numberFits(text string) bool {
	shortAndPlain := len(text) <= maxDigits/2 && !strings.ContainsAny(text, "eEpP")
	if shortAndPlain || !numeral.MatchString(text) {
		return true
	}
	if len(text) > maxDigits {
		return false
	}
	mantissa, exponent := text, ""
	if i := strings.IndexAny(text, "eEpP"); i >= 0 {
		mantissa, exponent = text[:i], strings.TrimLeft(text[i+1:], "+-0")
	}
	if len(exponent) > 4 {
		return strings.Trim(mantissa, "+-0.") == ""
	}
	n, err := cty.ParseNumberVal(text)
	return err != nil || inRange(n.AsBigFloat())
}

func inRange(n *big.Float) bool {
	exponent := n.MantExp(nil)
	return -maxExponent <= exponent && exponent <= maxExponent
}

// numberSteps is high for a fraction, because cty compares two of them by writing both out.
func numberSteps(n *big.Float) int64 {
	exponent := int64(n.MantExp(nil))
	if n.IsInt() {
		return 2 + exponent/32
	}
	return 400 + exponent*exponent/500
}

// checkNumeral ends the budget at a text that must not be converted to a number.
func (b *Budget) checkNumeral(v cty.Value) {
	if isText(v) && !numberFits(v.AsString()) {
		b.end(ErrNumber)
	}
}

func isText(v cty.Value) bool { return v.Type() == cty.String && v.IsKnown() && !v.IsNull() }
