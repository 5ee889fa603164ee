package widgets

import (
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/ui"
)

// riskOf sums a plan's risk up in a word or two.
func riskOf(r request.Request) (tone ui.Tone, icon, text string) {
	p := r.Current.Plan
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
			return ui.Wait, "arrow", "Imports"
		case total.Forget > 0:
			return ui.Wait, "arrow", "Stops managing"
		}
		return ui.Wait, "tilde", "Modifies"
	}
	if r.Source.Extension {
		return ui.Wait, "clock", "Extends a lease"
	}
	if total.Add == 0 {
		return ui.Plain, "minus", "Changes no object"
	}
	return ui.Good, "plus", "Only adds"
}

// reviewTitle is that of the request's batch, if that is what a reviewer decides on.
func reviewTitle(r request.Request) string {
	if r.Membership().DecidedTogether() {
		return r.Part.Title
	}
	return r.Title()
}

// partPrefix says which part a plan is for, in a row that stands for a whole batch.
func partPrefix(r request.Request) string {
	if r.Part == nil {
		return ""
	}
	return r.Part.Label + ": "
}
