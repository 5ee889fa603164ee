package tfvars

import (
	"math/big"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// NumberText writes a number in the fewest decimal digits that read back as it, without an exponent. That is n.Text('f', -1),
// which is slow at the 512 bits that cty keeps. Most numbers have few enough digits for a float64 to find them.
func NumberText(n *big.Float) string {
	const float64Bits = 53
	whole, accuracy := n.Int64()
	if accuracy == big.Exact && whole != 0 && n.Prec() >= float64Bits && n.MantExp(nil) <= float64Bits {
		return strconv.FormatInt(whole, 10)
	}
	near, _ := n.Float64()
	text := strconv.FormatFloat(near, 'f', -1, 64)
	back, err := cty.ParseNumberVal(text)
	if err != nil || back.AsBigFloat().Prec() != n.Prec() || back.AsBigFloat().Cmp(n) != 0 {
		return n.Text('f', -1)
	}
	return text
}
