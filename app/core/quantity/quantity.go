// Package quantity does exact sums with amounts as Kubernetes writes them, such as 8, 500m or 32Gi.
package quantity

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
)

var pattern = regexp.MustCompile(`^([0-9]{1,30}(?:\.[0-9]{1,9})?) ?(m|k|[MGTP]|[KMGTP]i)?$`)

// Each series of units falls by its step.
var (
	binary  = []string{"Pi", "Ti", "Gi", "Mi", "Ki", ""}
	decimal = []string{"P", "T", "G", "M", "k", "", "m"}
)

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

// Parse reports false for what is no amount. A negative number is none.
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

// Less is q less other, in q's unit, and never below 0.
func (q Quantity) Less(other Quantity) Quantity {
	if rest := new(big.Rat).Sub(q.rat(), other.rat()); rest.Sign() > 0 {
		return Quantity{rest, q.unit}
	}
	return Quantity{unit: q.unit}
}

// IsZero reports whether there is nothing.
func (q Quantity) IsZero() bool { return q.rat().Sign() == 0 }

// Per says how many of unit q is. unit is not zero.
func (q Quantity) Per(unit Quantity) float64 {
	n, _ := new(big.Rat).Quo(q.rat(), unit.rat()).Float64()
	return n
}

// String goes down to a smaller unit sooner than write a fraction of one.
func (q Quantity) String() string {
	series, _ := seriesOf(q.unit)
	for _, unit := range series[slices.Index(series, q.unit):] {
		if n := new(big.Rat).Quo(q.rat(), size(unit)); n.IsInt() {
			return n.RatString() + unit
		} else if unit == "" {
			break
		}
	}
	return strings.TrimSuffix(strings.TrimRight(q.rat().FloatString(9), "0"), ".")
}
