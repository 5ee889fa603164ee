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
	p, way := r.Current.Pause, "Until then its team can cancel."
	switch {
	case p.Freeze != "":
		return "Applies are frozen until " + Moment(p.Until) + ". The approvals hold. The reason: " + p.Freeze
	case r.NeedsRepair():
		way = "It was merged early, so nothing else lands on its root until then, unless its team reverts it."
	}
	return "It is deleted once its grace period ends, on " + Moment(p.Until) + ". " + way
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
		r.note(Act{At: now}, EventPaused, "put the apply off", r.Wording().pauseSentence())
	}
}
