package portal

import (
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// ValueRow is one field's value in the form's own words. A value that is not set is "".
type ValueRow struct {
	Field  string
	Label  string
	Before string
	// Between are the values that it had on the way, where that is of interest.
	Between []string
	After   string
	Changed bool
	// Default is true for a field of a long form that is left at its default.
	Default bool
	// Code is true where the texts are HCL.
	Code bool
	// Blamed is true where the engine's error is about this field.
	Blamed bool
}

func valueRows(form *catalog.Form, edit request.Edit) []ValueRow {
	before, _ := tfvars.Parse("", []byte(edit.Before.Text)) // The diff shows what does not parse.
	after, _ := tfvars.Parse("", []byte(edit.After.Text))
	var rows []ValueRow
	for _, field := range form.Fields {
		row := ValueRow{Field: field.Name, Label: field.Label, Before: field.Display(before), After: field.Display(after)}
		row.Changed = edit.Before.Present && row.Before != row.After
		_, set := after[field.Name]
		row.Default, row.Code = field.Folded && !set && !row.Changed, field.IsNested()
		rows = append(rows, row)
	}
	return rows
}

func changedRows(form *catalog.Form, edit request.Edit) []ValueRow {
	return slices.DeleteFunc(valueRows(form, edit), func(row ValueRow) bool { return !row.Changed })
}
