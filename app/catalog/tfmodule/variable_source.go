package tfmodule

import "github.com/zclconf/go-cty/cty"

// TakesTextAsIs reports whether the engine takes TF_VAR_* for it as a string. For any other type, it reads that text as HCL.
func (v *Variable) TakesTextAsIs() bool {
	return v.Type == cty.String || v.Type == cty.DynamicPseudoType && v.typeExpr == nil
}

// SetByOwnVarFile reports whether a var file in the module's folder sets it. Such a file wins over TF_VAR_*.
func (v *Variable) SetByOwnVarFile() bool { return v.declaredDefault != nil }
