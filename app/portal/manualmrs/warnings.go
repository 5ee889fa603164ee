package manualmrs

import (
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/stranded"
	"github.com/sutler-portal/sutler/app/infra/forge"
)

// hideStranded leaves of the stranded resources, the open requests and the moves only those that the actor may read.
func (m *ManualMR) hideStranded(a access.Actor) {
	hide := func(id request.ResourceID) bool {
		hidden := !a.Can(access.See, id)
		if hidden {
			m.HiddenStranded++
		}
		return hidden
	}
	for i := range m.Stranded {
		group := &m.Stranded[i]
		group.Resources = slices.DeleteFunc(group.Resources, hide)
		group.Requests = slices.DeleteFunc(group.Requests, func(r stranded.Request) bool { return hide(r.Resource) })
	}
	m.Stranded = slices.DeleteFunc(m.Stranded, func(group stranded.Group) bool { return len(group.Resources)+len(group.Requests) == 0 })
	m.Moves = slices.DeleteFunc(m.Moves, func(move stranded.Move) bool { return hide(move.Resource) })
}

// Warning is something that a merge request strands, in words.
type Warning struct {
	Headline, Advice string
	// Resources and Requests are those that it is about.
	Resources []request.ResourceID
	Requests  []stranded.Request
}

// Warnings says what the merge request strands, as far as the actor may read that.
func (m ManualMR) Warnings() []Warning {
	var warnings []Warning
	for _, group := range m.Stranded {
		warnings = append(warnings, Warning{
			Headline: group.Headline(), Advice: group.Advice(m.State == forge.Merged), Resources: group.Resources, Requests: group.Requests,
		})
	}
	if len(m.Moves) > 0 {
		moved := Warning{Headline: stranded.MoveHeadline(m.Moves), Advice: stranded.MoveAdvice}
		for _, move := range m.Moves {
			moved.Resources = append(moved.Resources, move.Resource)
		}
		warnings = append(warnings, moved)
	}
	if m.HiddenStranded > 0 {
		warnings = append(warnings, Warning{
			Headline: "This leaves resources or open requests behind that you are not allowed to see.",
			Advice:   fmt.Sprintf("Their number is %d. An admin can see them.", m.HiddenStranded),
		})
	}
	return warnings
}
