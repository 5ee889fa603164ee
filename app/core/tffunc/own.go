package tffunc

import (
	"errors"
	"math/big"
	"net"
	"net/netip"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func define(result cty.Type, impl func(args []cty.Value) (cty.Value, error), params ...cty.Type) function.Function {
	spec := function.Spec{
		Type: function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if !cty.TupleVal(args).IsWhollyKnown() {
				return cty.UnknownVal(result), nil
			}
			return impl(args)
		},
	}
	for _, ty := range params {
		spec.Params = append(spec.Params, function.Parameter{Name: ty.FriendlyName(), Type: ty})
	}
	return function.New(&spec)
}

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

var leadingZero = regexp.MustCompile(`(^|[./:])0[0-9]`)

func cidrHost() function.Function {
	return define(cty.String, func(args []cty.Value) (cty.Value, error) {
		prefix, err := netip.ParsePrefix(args[0].AsString())
		if err != nil && leadingZero.MatchString(args[0].AsString()) || prefix.Addr().Is4In6() {
			// The engine reads these in ways of its own, so the plan decides.
			return cty.UnknownVal(cty.String), nil
		}
		if err != nil {
			return cty.NilVal, err
		}
		size := new(big.Int).Lsh(big.NewInt(1), uint(prefix.Addr().BitLen()-prefix.Bits()))
		host, accuracy := args[1].AsBigFloat().Int(nil)
		if accuracy == big.Exact && host.Sign() < 0 {
			host.Add(host, size)
		}
		if accuracy != big.Exact || host.Sign() < 0 || host.Cmp(size) >= 0 {
			return cty.NilVal, errors.New("the prefix has no host with that number")
		}
		network := prefix.Masked().Addr().AsSlice()
		addr, _ := netip.AddrFromSlice(host.Add(host, new(big.Int).SetBytes(network)).FillBytes(network))
		return cty.StringVal(addr.String()), nil
	}, cty.String, cty.Number)
}

func cidrNetmask() function.Function {
	return define(cty.String, func(args []cty.Value) (cty.Value, error) {
		prefix, err := netip.ParsePrefix(args[0].AsString())
		switch {
		case err != nil && leadingZero.MatchString(args[0].AsString()) || prefix.Addr().Is4In6():
			return cty.UnknownVal(cty.String), nil
		case !prefix.Addr().Is4():
			return cty.NilVal, errors.New("it takes an IPv4 prefix")
		}
		return cty.StringVal(net.IP(net.CIDRMask(prefix.Bits(), 32)).String()), nil
	}, cty.String)
}
