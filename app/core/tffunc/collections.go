package tffunc

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func isSequence(ty cty.Type) bool { return ty.IsListType() || ty.IsTupleType() || ty.IsSetType() }

func coalesce() function.Function {
	return variadic(func(args []cty.Value) (cty.Value, error) {
		var types []cty.Type
		for _, v := range args {
			types = append(types, v.Type())
		}
		ty, _ := convert.UnifyUnsafe(types)
		if ty == cty.NilType {
			return cty.NilVal, errors.New("all arguments must have the same type")
		}
		for _, v := range args {
			v, err := convert.Convert(v, ty)
			if err != nil {
				return v, err
			}
			if !v.IsNull() && !v.RawEquals(cty.StringVal("")) {
				return v, nil
			}
		}
		return cty.NilVal, errors.New("every argument is null or empty")
	})
}

func lookup() function.Function {
	return variadic(func(args []cty.Value) (cty.Value, error) {
		if len(args) < 2 || len(args) > 3 {
			return cty.NilVal, errors.New("it takes a map, a key and a default")
		}
		ty := args[0].Type()
		key, err := convert.Convert(args[1], cty.String)
		isKeyed := ty.IsMapType() || ty.IsObjectType()
		if err != nil || key.IsNull() || args[0].IsNull() || !isKeyed {
			return cty.NilVal, errors.New("it takes a map and a key")
		}
		if ty.IsMapType() && len(args) == 3 {
			args[2], err = convert.Convert(args[2], ty.ElementType())
			if err != nil {
				return cty.NilVal, err
			}
		}
		if v, found := args[0].AsValueMap()[key.AsString()]; found {
			return v, nil
		}
		if len(args) == 2 {
			return cty.NilVal, errors.New("there is no such key")
		}
		return args[2], nil
	})
}

func index() function.Function {
	return define(cty.Number, func(args []cty.Value) (cty.Value, error) {
		if ty := args[0].Type(); ty.IsListType() || ty.IsTupleType() {
			if i := slices.IndexFunc(args[0].AsValueSlice(), func(v cty.Value) bool { return v.Equals(args[1]).True() }); i >= 0 {
				return cty.NumberIntVal(int64(i)), nil
			}
		}
		return cty.NilVal, errors.New("the value is in no list")
	}, cty.DynamicPseudoType, cty.DynamicPseudoType)
}

// distinct looks elements up by their hash. cty's compares each with all before it.
func distinct() function.Function {
	return function.New(&function.Spec{
		Params: stdlib.DistinctFunc.Params(),
		Type:   func(args []cty.Value) (cty.Type, error) { return args[0].Type(), nil },
		Impl: func(args []cty.Value, ty cty.Type) (cty.Value, error) {
			if !args[0].IsWhollyKnown() {
				return cty.UnknownVal(ty), nil
			}
			if args[0].LengthInt() == 0 {
				return args[0], nil
			}
			var kept []cty.Value
			seen := cty.NewValueSet(ty.ElementType())
			for _, v := range args[0].Elements() {
				if !seen.Has(v) {
					seen.Add(v)
					kept = append(kept, v)
				}
			}
			return cty.ListVal(kept), nil
		},
	})
}

func sum() function.Function {
	return define(cty.Number, func(args []cty.Value) (cty.Value, error) {
		if !isSequence(args[0].Type()) || args[0].LengthInt() == 0 {
			return cty.NilVal, errors.New("it takes a list that is not empty")
		}
		total := cty.Zero
		for _, v := range args[0].Elements() {
			v, err := convert.Convert(v, cty.Number)
			if err != nil || v.IsNull() {
				return cty.NilVal, errors.New("it takes only numbers")
			}
			total = total.Add(v)
		}
		return total, nil
	}, cty.DynamicPseudoType)
}

func one() function.Function {
	return define(cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
		switch ty := args[0].Type(); {
		case !isSequence(ty) || args[0].LengthInt() > 1:
			return cty.NilVal, errors.New("it takes a list with one element at most")
		case args[0].LengthInt() == 1:
			return args[0].AsValueSlice()[0], nil
		case ty.IsCollectionType():
			return cty.NullVal(ty.ElementType()), nil
		}
		return cty.NullVal(cty.DynamicPseudoType), nil
	}, cty.DynamicPseudoType)
}

// contains fails on null, as the engine's does. cty's would look for it.
func contains() function.Function {
	return variadic(func(args []cty.Value) (cty.Value, error) {
		if len(args) == 2 && args[1].IsNull() {
			return cty.NilVal, errors.New("the value must not be null")
		}
		return stdlib.ContainsFunc.Call(args)
	})
}
