package valuediff

import (
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// secretText stands for a field's secret. It has the start of the secret's random ID, so that a replaced one reads differently.
func secretText(content request.Content, field string) string {
	id, named := content.Notes(request.SecretNote)[field]
	if !named {
		return ""
	}
	return fmt.Sprintf("A secret (version %.8s)", id)
}

// rotationRows has a row that counts the rotations, if the kind has any.
func rotationRows(form *catalog.Form, edit request.Edit, before, after tfvars.Values) []Row {
	name, was := form.Rotations(before)
	if name == "" {
		return nil
	}
	_, is := form.Rotations(after)
	row := Row{Field: name, Label: "Rotations of its secrets", Before: tfvars.Literal(was), After: tfvars.Literal(is)}
	row.Changed = edit.Before.Present && row.Before != row.After
	_, set := after[name]
	row.Default = !set && !row.Changed
	return []Row{row}
}
