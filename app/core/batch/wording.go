package batch

import (
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
)

// WaitingFor says in a sentence or two whose turn it is. It quotes no value and no member's own message, since a reader may be
// allowed to see only some of the members.
func (g *Group) WaitingFor() string {
	if r := g.awaitingOwners(); r != nil {
		return `The part "` + r.Part.Label + `" uses a resource of another team. It is planned once that team has agreed.`
	}
	switch phase := g.Phase(); phase {
	case request.Planning:
		return "Sutler is working out what each part would change."
	case request.InReview:
		return g.waitingForReview()
	case request.Approved:
		return g.waitingToLand()
	case request.Applying:
		return fmt.Sprintf("Sutler is applying the approved plans. Finished: %d of %d parts.", g.fulfilled(), len(g.Members))
	case request.Failed, request.Interrupted, request.Held:
		return g.stoppedAt(g.FirstIn(phase))
	case request.Done:
		return "All parts are finished."
	default:
		return g.ending(phase)
	}
}

func (g *Group) fulfilled() (n int) {
	for _, r := range g.Members {
		if r.Membership().Fulfilled() {
			n++
		}
	}
	return n
}

func (g *Group) waitingForReview() string {
	r := g.FirstIn(request.InReview)
	if !g.Released.IsZero() {
		return `The part "` + r.Part.Label + `" has a plan that is not approved yet. ` + r.Wording().WaitingFor()
	}
	return r.Wording().WaitingFor() + " No part is applied until all are approved."
}

func (g *Group) waitingToLand() string {
	for _, r := range g.Open() {
		if r.Review().CanOrderApply() == nil {
			return r.Wording().WaitingFor()
		}
	}
	for _, r := range g.Open() {
		if r.Phase() == request.Approved && r.Review().MayLand() && !isMoving(r) {
			return `The parts are approved, but the part "` + r.Part.Label + `" has to wait. Its own status says why.`
		}
	}
	if slices.ContainsFunc(g.Open(), isMoving) {
		return "The parts are approved. Sutler is checking that the plans are still the approved ones."
	}
	return "The remaining parts wait for a part that has ended unfinished. They can only be taken back."
}

var stops = map[request.Phase]string{request.Failed: "has failed", request.Interrupted: "was interrupted", request.Held: "is on hold"}

func (g *Group) stoppedAt(r *request.Request) string {
	text := `The part "` + r.Part.Label + `" ` + stops[r.Phase()] + ". "
	if g.Released.IsZero() {
		return text + "No part is applied until that is resolved."
	}
	return text + "The parts that come after it wait."
}

func (g *Group) ending(phase request.Phase) string {
	if g.UndoneBy != "" {
		return "It was given up. Request " + string(g.UndoneBy) + " is for taking back what it had applied."
	}
	text := "It was " + string(phase) + "."
	if n := g.fulfilled(); n > 0 {
		text += fmt.Sprintf(" By then, %d of its %d parts had been finished.", n, len(g.Members))
	}
	return text
}
