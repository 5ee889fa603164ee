package tffunc

import (
	"errors"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// fold is anytrue when looking for true, and alltrue when looking for false. Null counts as false.
func fold(sought bool) function.Function {
	return define(cty.Bool, func(args []cty.Value) (cty.Value, error) {
		for _, v := range args[0].Elements() {
			if (!v.IsNull() && v.True()) == sought {
				return cty.BoolVal(sought), nil
			}
		}
		return cty.BoolVal(!sought), nil
	}, cty.List(cty.Bool))
}

func length() function.Function {
	return define(cty.Number, func(args []cty.Value) (cty.Value, error) {
		switch v := args[0]; {
		case v.Type() == cty.String:
			return stdlib.Strlen(v)
		case v.CanIterateElements():
			return cty.NumberIntVal(int64(v.LengthInt())), nil
		}
		return cty.NilVal, errors.New("argument must be a string, a collection or a structure")
	}, cty.DynamicPseudoType)
}

func replace() function.Function {
	return define(cty.String, func(args []cty.Value) (cty.Value, error) {
		if old := args[1].AsString(); len(old) > 1 && old[0] == '/' && old[len(old)-1] == '/' {
			return stdlib.RegexReplace(args[0], cty.StringVal(old[1:len(old)-1]), args[2])
		}
		return stdlib.Replace(args[0], args[1], args[2])
	}, cty.String, cty.String, cty.String)
}

func startsWith() function.Function  { return stringTest(strings.HasPrefix) }
func endsWith() function.Function    { return stringTest(strings.HasSuffix) }
func strContains() function.Function { return stringTest(strings.Contains) }

func stringTest(test func(s, part string) bool) function.Function {
	return define(cty.Bool, func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
	}, cty.String, cty.String)
}
