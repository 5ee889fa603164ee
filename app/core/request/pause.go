package request

import "time"

// Pause keeps an approved revision from landing, without voiding anything. It ends by itself.
type Pause struct {
	Until time.Time `json:"until"`
	// Freeze is an admin's reason. It is "" for the grace period of a deletion.
	Freeze string `json:"freeze,omitempty"`
}

// Moment writes a time for a sentence.
func Moment(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 MST") }

func (r Wording) pauseSentence() string {
	p, way := r.Current.Pause, "Until then, team "+r.Resource.Team+" can cancel the request."
	switch {
	case p.Freeze != "":
		return "An admin has frozen changes until " + EndDate(p.Until) + ". " +
			"The request keeps its approvals, and goes on by itself when the freeze ends. The reason for the freeze: " + p.Freeze
	case r.NeedsRepair():
		way = "The change is merged already, so other requests for the same infrastructure wait until then, " +
			"unless team " + r.Resource.Team + " reverts this one."
	}
	return "The deletion is approved. It is carried out when the waiting time for deletions (the grace period) ends, on " +
		EndDate(p.Until) + ". " + way
}

// Grace is the wait that an environment's rules put on a deletion, counted from its submission. It is nil if there is none left.
func (r Work) Grace(rules Rules, now time.Time) *Pause {
	if until := r.Asked.At.Add(rules.Grace); r.DeletesOnPurpose() && now.Before(until) {
		return &Pause{Until: until}
	}
	return nil
}

// AwaitsApply reports that the request is open and its current revision has not begun to be applied, so that a freeze holds it up.
func (r *Request) AwaitsApply() bool { return r.Closed == nil && r.Current.Apply == nil }

// PausedAs reports whether p, which may be nil, is what the request waits for.
func (r Work) PausedAs(p *Pause) bool {
	was := r.Current.Pause
	if was == nil || p == nil {
		return was == p
	}
	return was.Freeze == p.Freeze && was.Until.Equal(p.Until)
}

// PauseFor frees the lane until p ends. Nil lets the request go on.
func (r Work) PauseFor(p *Pause, now time.Time) {
	if !r.Review().MayLand() || r.Current.Apply != nil || r.PausedAs(p) {
		return
	}
	r.Current.Pause = p
	r.Proposal().reportAgain()
	if p != nil {
		r.leaveLane()
		r.note(Act{At: now}, EventPaused, "postponed the apply", r.Wording().pauseSentence())
	}
}
