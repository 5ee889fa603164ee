package policy

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// maxRange bounds the numbers of one range. A longer one would meet the limit of memory or time too, but only after seconds.
const maxRange = 1_000_000

// OPA keeps its built-in functions in one table for the whole process, which may only be changed at the start.
func init() {
	for _, builtin := range []*ast.Builtin{ast.NumbersRange, ast.NumbersRangeStep} {
		topdown.RegisterBuiltinFunc(builtin.Name, boundedRange(builtin, topdown.GetBuiltin(builtin.Name)))
	}
}

func boundedRange(builtin *ast.Builtin, original topdown.BuiltinFunc) topdown.BuiltinFunc {
	return func(bctx topdown.BuiltinContext, operands []*ast.Term, iter func(*ast.Term) error) error {
		step := 1.0
		if builtin == ast.NumbersRangeStep {
			step = number(operands[2])
		}
		if step > 0 && math.Abs(number(operands[1])-number(operands[0]))/step > maxRange {
			// Any other error would only make the rule undefined, and so let the plan pass.
			err := fmt.Errorf("%s: %s is past the limit of %s numbers", where(bctx.Location), builtin.Name, humanize.Comma(maxRange))
			return topdown.Halt{Err: err}
		}
		return original(bctx, operands, iter)
	}
}

// number returns a term's value, or NaN if it is no number. The built-in function itself refuses such a term.
func number(term *ast.Term) float64 {
	if n, isNumber := term.Value.(ast.Number); isNumber {
		if f, ok := n.Float64(); ok {
			return f
		}
	}
	return math.NaN()
}
