package tffunc

import (
	"errors"
	"math/big"
	"net"
	"net/netip"
	"regexp"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// engineReadsOtherwise reports whether the engine reads a prefix in a way of its own, so that the plan has to decide.
func engineReadsOtherwise(text string) bool {
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return leadingZero.MatchString(text)
	}
	return prefix.Addr().Is4In6()
}

var leadingZero = regexp.MustCompile(`(^|[./:])0[0-9]`)

func cidrHost() function.Function {
	return define(cty.String, func(args []cty.Value) (cty.Value, error) {
		if engineReadsOtherwise(args[0].AsString()) {
			return cty.UnknownVal(cty.String), nil
		}
		prefix, err := netip.ParsePrefix(args[0].AsString())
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
		if engineReadsOtherwise(args[0].AsString()) {
			return cty.UnknownVal(cty.String), nil
		}
		prefix, err := netip.ParsePrefix(args[0].AsString())
		if err != nil || !prefix.Addr().Is4() {
			return cty.NilVal, errors.New("it takes an IPv4 prefix")
		}
		return cty.StringVal(net.IP(net.CIDRMask(prefix.Bits(), 32)).String()), nil
	}, cty.String)
}
