// Package tffunc provides the engine's functions that validation rules commonly call. A function
// belongs here only if it answers as the engine does; a rule that needs another is left to the plan. One whose work
// or result can be far larger than its arguments also needs a price in package bounded.
package tffunc

import (
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Table returns the functions by name.
func Table() map[string]function.Function {
	return map[string]function.Function{
		"can": tryfunc.CanFunc, "try": tryfunc.TryFunc,

		"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc,
		"max": stdlib.MaxFunc, "min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc,

		"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "join": stdlib.JoinFunc,
		"lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc, "title": stdlib.TitleFunc,
		"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "split": stdlib.SplitFunc,
		"substr": stdlib.SubstrFunc, "trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc,
		"trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc,
		"jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc,

		"compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "coalescelist": stdlib.CoalesceListFunc,
		"distinct": distinct(), "element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc,
		"keys": stdlib.KeysFunc, "merge": stdlib.MergeFunc, "sort": stdlib.SortFunc, "values": stdlib.ValuesFunc,
		"setintersection": stdlib.SetIntersectionFunc, "setsubtract": stdlib.SetSubtractFunc,
		"setunion": stdlib.SetUnionFunc, "reverse": stdlib.ReverseListFunc, "slice": stdlib.SliceFunc, "range": stdlib.RangeFunc,
		"zipmap": stdlib.ZipmapFunc, "formatlist": stdlib.FormatListFunc, "formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc,

		"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number),
		"tostring": stdlib.MakeToFunc(cty.String),
		"tolist":   stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
		"tomap":    stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"toset":    stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),

		// cty lacks these, or has another function of the same name.
		"alltrue": fold(false), "anytrue": fold(true), "length": length(), "replace": replace(),
		"startswith": startsWith(), "endswith": endsWith(), "strcontains": strContains(),
		"cidrhost": cidrHost(), "cidrnetmask": cidrNetmask(),
		"coalesce": coalesce(), "contains": contains(), "index": index(), "lookup": lookup(), "one": one(), "sum": sum(),
	}
}
