package request

import (
	"slices"
	"time"
)

// Turn says who has to act for a request to go on. It is "" for a closed one.
type Turn string

// The turns.
const (
	TeamsTurn     Turn = "team"
	ReviewersTurn Turn = "reviewers"
	SutlersTurn   Turn = "sutler"
)

// Turn says whom the request waits on.
func (r *Request) Turn() Turn {
	switch phase := r.Phase(); {
	case r.Closed != nil:
		return ""
	case r.stopped():
		return TeamsTurn
	case phase == InReview, phase == Held, phase == Approved && !r.Review().HasConsent():
		return ReviewersTurn
	}
	return SutlersTurn
}

// PhaseEntry is the phase and the turn as the last event left them, and since when they have been so.
type PhaseEntry struct {
	Phase Phase     `json:"phase"`
	Turn  Turn      `json:"turn,omitempty"`
	Since time.Time `json:"since"`
	// Called has, with spaces between them, the roles whose turn it is to approve. It is "" if those are only the reviewers.
	Called string `json:"called,omitempty"`
	// Reminded is true once they have had their reminder.
	Reminded bool `json:"reminded,omitempty"`
}

// WaitingSince is when the present wait began, or the request closed.
func (r *Request) WaitingSince() time.Time {
	if r.PhaseEntry.Since.Before(r.Current.Made.At) {
		return r.Current.Made.At
	}
	return r.PhaseEntry.Since
}

// Milestone is one point on a request's way.
type Milestone struct {
	Name    string
	Reached bool
}

// Progress lists the current revision's milestones. They may be reached out of order, as by an early merge.
func (r Wording) Progress() []Milestone {
	rev := r.Current
	way := []Milestone{{"submitted", true}, {"planned", rev.Plan != nil}, {"reviewed", r.Review().MissingApprovals() == 0}}
	if branch := r.Branch(); branch != nil {
		way = append(way, Milestone{"merged", branch.Merge != nil})
	}
	way = append(way, Milestone{"applied", rev.Apply != nil && rev.Apply.Result == Succeeded})
	if rev.External != nil && !rev.External.MergeFirst {
		slices.Reverse(way[3:])
	}
	if r.AwaitsOwners() || len(rev.Shares) > 0 {
		way = slices.Insert(way, 1, Milestone{"shared", !r.AwaitsOwners()})
	}
	if !rev.Reverts && !r.Action.Ends() {
		way = append(way, Milestone{"ready", r.Phase() == Done})
	}
	return way
}

// LanePlace is where a request that is landing, or about to, stands on its root.
type LanePlace string

// The places.
const (
	HoldsLane    LanePlace = "holds"
	BlocksLane   LanePlace = "needs_repair"
	WaitsForLane LanePlace = "waits"
)

// LanePlace says whether others on the root wait for r, and why.
func (r *Request) LanePlace() LanePlace {
	switch {
	case r.Lane:
		return HoldsLane
	case r.NeedsRepair():
		return BlocksLane
	}
	return WaitsForLane
}
