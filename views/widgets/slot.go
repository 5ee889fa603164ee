package widgets

import (
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/ui"
)

// SlotDiff shows how an edit changes what the slot holds. An entry of a map is shown with its key, so that one with no
// attributes shows too.
func SlotDiff(slot request.Slot, edit request.Edit) templ.Component {
	text := func(content request.Content) string {
		if slot.Kind() != request.MapEntry || !content.Present {
			return content.Text
		}
		entry := strconv.Quote(slot.Key) + " = {\n"
		for line := range strings.Lines(content.Text) {
			entry += "  " + line
		}
		return entry + "}\n"
	}
	return ui.Diff(text(edit.Before), text(edit.After))
}

// DraftSlotPath says where a draft's values will be kept. It has "…" in place of a name that is not valid yet.
func DraftSlotPath(draft request.Draft) string {
	slot, id := draft.Slot, draft.Resource
	if request.ValidName(id.Name) {
		return slot.String()
	}
	slot.Key = "…"
	if slot.Traits().NamesTeam {
		slot.File = strings.Join([]string{"environments", id.Environment, id.Team, id.Kind, "….tfvars"}, "/")
	}
	return slot.String()
}
