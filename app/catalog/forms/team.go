package forms

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
)

// IsIdentity reports whether Sutler itself sets a variable of that name, from where the resource is.
func IsIdentity(name string) bool { return isIdentity(name) || name == TargetVariable }

// Misfit says in a sentence why a value from the repo cannot be given to a variable, or is "" if it can.
func Misfit(v *tfmodule.Variable, value cty.Value) string { return misfit(v, value) }

// AsApplied returns the form by which the values of the last apply have to be read.
func (f *Form) AsApplied() *Form {
	if f.AppliedWith != nil {
		return f.AppliedWith
	}
	return f
}

// KeepOffForm treats a variable as if form.hcl listed it under platform.
func (d *Definition) KeepOffForm(variable string) {
	if !slices.Contains(d.file.Platform, variable) {
		d.file.Platform = append(d.file.Platform, variable)
	}
}

// NamesChangingWithTeam lists the labels of the unique names that m makes from the team, and not from the original team.
// A transfer would change those names, and so replace what has them.
func (d *Definition) NamesChangingWithTeam(m *tfmodule.Module) []string {
	var labels []string
	for _, unique := range d.file.Unique {
		read := m.VariablesRead(unique.Name.Expr)
		if slices.Contains(read, "team") && !slices.Contains(read, OriginalTeam) {
			labels = append(labels, unique.Scope)
		}
	}
	return labels
}
