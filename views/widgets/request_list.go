package widgets

import (
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/ui"
)

// Review is a request in a reviewer's list.
type Review struct {
	request.Request
	// Frozen is true while a freeze covers the request's root.
	Frozen bool
}

// riskOf sums a plan's risk up in a word or two.
func riskOf(p *request.Plan) (tone ui.Tone, icon, text string) {
	total := p.Total()
	switch p.Risk() {
	case request.DataLoss:
		if total.Destroy > 0 {
			return ui.Bad, "alert", "Destroys"
		}
		return ui.Bad, "alert", "Loses data"
	case request.Modifies:
		switch {
		case p.Unread:
			return ui.Wait, "alert", "Plan not seen"
		case total.Import > 0:
			return ui.Wait, "arrow", "Takes over"
		case total.Forget > 0:
			return ui.Wait, "arrow", "Stops managing"
		}
		return ui.Wait, "tilde", "Modifies"
	}
	if total.Add == 0 {
		return ui.Plain, "minus", "No changes"
	}
	return ui.Good, "plus", "Only adds"
}
