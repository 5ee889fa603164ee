package request

import (
	"fmt"
	"time"
)

// RunID identifies one run of the engine.
type RunID string

// Summary counts a plan's changes as the engine does: a replacement is one add and one destroy.
type Summary struct {
	Add     int `json:"add"`
	Change  int `json:"change"`
	Destroy int `json:"destroy"`
	Import  int `json:"import,omitempty"`
	Forget  int `json:"forget,omitempty"`
}

// LosesData reports whether the plan destroys or replaces anything.
func (s Summary) LosesData() bool { return s.Destroy > 0 }

// Risk ranks plans by the worst that they do to what exists.
type Risk int

// The risks, lowest first.
const (
	OnlyAdds Risk = iota
	Modifies
	Destroys
)

// Risk ranks the plan.
func (s Summary) Risk() Risk {
	switch {
	case s.LosesData():
		return Destroys
	case s.Change+s.Import+s.Forget > 0:
		return Modifies
	}
	return OnlyAdds
}

func (s Summary) String() string {
	if s == (Summary{}) {
		return "no changes"
	}
	text := fmt.Sprintf("%d to add, %d to change, %d to destroy", s.Add, s.Change, s.Destroy)
	if s.Import > 0 {
		text = fmt.Sprintf("%d to import, %s", s.Import, text)
	}
	if s.Forget > 0 {
		text = fmt.Sprintf("%d to stop managing, %s", s.Forget, text)
	}
	return text
}

// Rules are what an environment demands before an apply.
type Rules struct {
	Approvals   int  `json:"approvals"`
	ManualApply bool `json:"manual_apply,omitempty"`
	// Grace is the least time from asking for a deletion to its apply.
	Grace time.Duration `json:"grace,omitempty"`
}

// Plan is the part of a plan that decisions rest on. Its changes are kept with the run.
type Plan struct {
	Run  RunID `json:"run"`
	Seal Seal  `json:"seal"`
	// Summary counts what was asked for. Also is nil unless the plan does more.
	Summary Summary `json:"summary"`
	Also    *Also   `json:"also,omitempty"`
	// Partial is true for an import that leaves out what the module would add to the thing.
	Partial bool `json:"partial,omitempty"`
	// Found is true where a new resource's state held objects before the request had applied anything.
	Found bool      `json:"found,omitempty"`
	Rules Rules     `json:"rules"`
	At    time.Time `json:"at"`
	// Posted is when, by the forge's clock, the merge request first showed this plan.
	Posted time.Time `json:"posted,omitzero"`
}

// Planned records the plan that reviewers will read.
func (r *Request) Planned(p Plan) {
	r.Current.Plan = &p
	r.unreport()
	r.note(Act{At: p.At}, EventPlanned, "planned: "+p.String(), "")
}

// FinalPlanned compares the plan that is about to be applied with the one that was approved.
// It clears the revision to land, or frees the lane and returns it to review.
func (r *Request) FinalPlanned(p Plan) {
	if r.Next() != Land {
		return // It was rejected and retried while the plan ran.
	}
	rev := &r.Current
	if approved := rev.Plan; !approved.covers(p) {
		rev.Outdated, rev.Plan = approved, &p
		r.voidApprovals()
		r.unreport()
		r.note(Act{At: p.At}, EventOutdated, "found that the final plan is not the approved one, and sent it back to review",
			"What differs: "+approved.Seal.Differences(p.Seal)+".")
		return
	}
	rev.Plan.Rules = p.Rules
	rev.Cleared = r.MayLand()
	if !rev.Cleared {
		r.Lane = false
		r.note(Act{At: p.At}, EventOutdated, "found that the environment's rules have become stricter", "")
	}
}

func (r *Request) voidApprovals() {
	rev := &r.Current
	rev.Approvals, rev.Accepted, rev.Ordered, rev.Delay, rev.Pause = nil, nil, nil, nil, nil
	r.stepBack()
}

// stepBack frees the lane. The next landing starts with a new final plan.
func (r *Request) stepBack() { r.Current.Cleared, r.Lane = false, false }
