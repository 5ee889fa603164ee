package widgets

import (
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/views/ui"
)

// portions are the parts of a pool's meter.
func portions(p platform.Pool) []ui.Datum {
	list := []ui.Datum{{Label: "allocated", Value: p.Held, Tone: ui.Plain}, {Label: "requested", Value: p.Pending, Tone: ui.Wait}}
	if p.Asked > 0 {
		asked := ui.Datum{Label: "in this request", Value: p.Asked, Tone: ui.Busy}
		if p.Overdrawn() {
			asked.Tone = ui.Bad
		}
		list = append(list, asked)
	}
	for i := range list {
		list[i].Text = p.Amount(list[i].Value)
	}
	if p.Overdrawn() {
		return append(list, ui.Datum{Label: "over the total", Text: p.Amount(-p.Free())})
	}
	return append(list, ui.Datum{Label: "free", Text: p.Amount(p.Free())})
}
