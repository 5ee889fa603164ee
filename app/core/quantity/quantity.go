// Package quantity does exact sums with amounts as Kubernetes writes them, such as 8, 500m or 32Gi.
package quantity

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
)

var pattern = regexp.MustCompile(`^([0-9]{1,30}(?:\.[0-9]{1,9})?) ?(m|k|[MGTP]|[KMGTP]i)?$`)

// The series of units, largest first. Each unit is 1024 or 1000 times the next.
var (
	binary  = []string{"Pi", "Ti", "Gi", "Mi", "Ki", ""}
	decimal = []string{"P", "T", "G", "M", "k", "", "m"}
)

// size is the amount that one of the unit stands for.
func size(unit string) *big.Rat {
	if unit == "m" {
		return big.NewRat(1, 1000)
	}
	series, step := seriesOf(unit)
	power := big.NewInt(int64(slices.Index(series, "") - slices.Index(series, unit)))
	return new(big.Rat).SetInt(power.Exp(big.NewInt(step), power, nil))
}

func seriesOf(unit string) (series []string, step int64) {
	if strings.HasSuffix(unit, "i") {
		return binary, 1024
	}
	return decimal, 1000
}

// Quantity is an amount, with the unit that it prefers to be written in. The zero Quantity is 0.
type Quantity struct {
	amount *big.Rat
	unit   string
}

// Parse reads an amount. It reports false for any other text, and for a negative number.
func Parse(text string) (Quantity, bool) {
	match := pattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return Quantity{}, false
	}
	n, _ := new(big.Rat).SetString(match[1]) // It is digits.
	return Quantity{n.Mul(n, size(match[2])), match[2]}, true
}

func (q Quantity) rat() *big.Rat {
	if q.amount == nil {
		return new(big.Rat)
	}
	return q.amount
}

// SubFloor subtracts other from q. The result is in q's unit, and never below 0.
func (q Quantity) SubFloor(other Quantity) Quantity {
	if rest := new(big.Rat).Sub(q.rat(), other.rat()); rest.Sign() > 0 {
		return Quantity{rest, q.unit}
	}
	return Quantity{unit: q.unit}
}

// IsZero reports whether the amount is 0.
func (q Quantity) IsZero() bool { return q.rat().Sign() == 0 }

// Div divides q by unit, which must not be zero.
func (q Quantity) Div(unit Quantity) float64 {
	n, _ := new(big.Rat).Quo(q.rat(), unit.rat()).Float64()
	return n
}

// String writes the amount in its own unit, or in a smaller one where that avoids a fraction.
func (q Quantity) String() string {
	series, _ := seriesOf(q.unit)
	for _, unit := range series[slices.Index(series, q.unit):] {
		if n := new(big.Rat).Quo(q.rat(), size(unit)); n.IsInt() {
			return n.RatString() + unit
		}
		if unit == "" {
			break
		}
	}
	return strings.TrimSuffix(strings.TrimRight(q.rat().FloatString(9), "0"), ".")
}
