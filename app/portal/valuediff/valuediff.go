// Package valuediff shows a resource's values before and after a change, field by field and in the form's own words.
package valuediff

import (
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Row is one field's value. A value that is not set is "".
type Row struct {
	Field  string
	Label  string
	Before string
	// Between are the values that it had in the revisions between Before and After. Only AcrossRevisions sets it.
	Between []string
	After   string
	Changed bool
	// Default is true for a field of a long form that is left at its default.
	Default bool
	// Code is true where the texts are HCL.
	Code bool
	// From is the link that After comes from, or nil. Pending is true while the field has no value from it yet.
	From    *request.Link
	Pending bool
	// Blamed is true where the engine's error is about this field.
	Blamed bool
}

// All returns a row for each of the form's fields.
func All(form *catalog.Form, edit request.Edit) []Row {
	before, _ := tfvars.Parse("", []byte(edit.Before.Text)) // The file's diff shows what does not parse.
	after, _ := tfvars.Parse("", []byte(edit.After.Text))
	var rows []Row
	for _, field := range form.Fields {
		row := Row{Field: field.Name, Label: field.Label, Before: field.Display(before), After: field.Display(after), Code: field.IsNested()}
		_, set := after[field.Name]
		if field.Secret {
			row.Before, row.After = secretText(edit.Before, field.Name), secretText(edit.After, field.Name)
			set = row.After != ""
		}
		row.Changed = edit.Before.Present && row.Before != row.After
		row.addLink(edit, set)
		row.Default = field.Folded && !set && !row.Changed && row.From == nil
		rows = append(rows, row)
	}
	return append(rows, rotationRows(form, edit, before, after)...)
}

// addLink says where the value comes from. Another source is a change, even if it gives the same value.
func (row *Row) addLink(edit request.Edit, hasValue bool) {
	of := func(c request.Content) request.Link {
		links := c.Links()
		if i := slices.IndexFunc(links, func(link request.Link) bool { return link.Field == row.Field }); i >= 0 {
			return links[i]
		}
		return request.Link{}
	}
	before, after := of(edit.Before), of(edit.After)
	row.Changed = row.Changed || edit.Before.Present && before != after
	if after != (request.Link{}) {
		row.From, row.Pending = &after, !hasValue
	}
	if row.Pending {
		row.After = ""
	}
}

// Changed returns a row for each field that the edit changes.
func Changed(form *catalog.Form, edit request.Edit) []Row {
	return onlyChanged(All(form, edit))
}

// AcrossRevisions returns a row for each field that any revision after the first has changed, even if a later one changed it back.
func AcrossRevisions(form *catalog.Form, revisions []request.Revision) []Row {
	var rows []Row
	history := make([][]string, len(All(form, request.Edit{})))
	for _, rev := range revisions {
		rows = All(form, request.Edit{Before: revisions[0].Values(), After: rev.Values()})
		for i, row := range rows {
			history[i] = slices.Compact(append(history[i], row.After))
		}
	}
	for i, texts := range history {
		rows[i].Changed = len(texts) > 1
		if rows[i].Changed {
			rows[i].Between = texts[1 : len(texts)-1]
		}
	}
	return onlyChanged(rows)
}

func onlyChanged(rows []Row) []Row {
	return slices.DeleteFunc(rows, func(row Row) bool { return !row.Changed })
}

// Terms returns a row for the lease and one for the ticket, each only if it differs.
func Terms(before, after request.Terms) []Row {
	var rows []Row
	if !(request.Terms{Lease: before.Lease}).Equal(request.Terms{Lease: after.Lease}) {
		from, to := leaseText(before.Lease), leaseText(after.Lease)
		rows = append(rows, Row{Field: "expires_at", Label: "End date", Before: from, After: to, Changed: true})
	}
	if before.Ticket != after.Ticket {
		rows = append(rows, Row{Field: "ticket", Label: "Ticket", Before: before.Ticket, After: after.Ticket, Changed: true})
	}
	return rows
}

func leaseText(lease *request.Lease) string {
	if lease == nil {
		return "none, so it is permanent"
	}
	if lease.Until.Second() != 0 { // Two ends may differ only in their seconds.
		return lease.What() + ", until " + lease.Until.UTC().Format("2 Jan 2006, 15:04:05 MST")
	}
	return lease.What() + ", until " + request.EndDate(lease.Until)
}
