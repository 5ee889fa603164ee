package formviews

import (
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/widgets"
)

// needs says what the request will need before it is applied.
func (v *Form) needs() string {
	if len(v.Draft.Demands.Others) > 0 {
		return v.needsOfSeveral()
	}
	if v.Rule == "" {
		return widgets.RulesText(v.Rules)
	}
	return v.needsOfRule()
}

// needsOfRule is for a request that a rule would approve in the place of everyone.
func (v *Form) needsOfRule() string {
	text := `No review, if Sutler's checks find nothing unexpected. The platform team's rule "` + v.Rule + `" approves it.`
	if v.Rules.ManualApply {
		text += " A reviewer then has to press Apply."
	}
	return text
}

// shownEdit is the change that Sutler will write. For a new resource it leaves out whatever the slot holds now.
func (v *Form) shownEdit() request.Edit {
	if v.isNew() {
		return request.Edit{After: v.Draft.Edit.After}
	}
	return v.Draft.Edit
}
