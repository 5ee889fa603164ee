package request

// Loss is a change that a kind declares to lose data, though the engine calls it an update. The words are its form.hcl's.
type Loss struct {
	Text   string `json:"text"`
	Advice string `json:"advice,omitempty"`
}

// LosesData reports whether the plan destroys or replaces anything, or makes such a change.
func (p *Plan) LosesData() bool { return p.Total().Destroy > 0 || len(p.Losses) > 0 }

// Warning says in a sentence why a plan that loses data has to be confirmed.
func (p *Plan) Warning() string {
	if p.Total().Destroy > 0 {
		return "This plan destroys something."
	}
	return "This plan loses data."
}

// Risk ranks plans by the worst that they do to what exists.
type Risk int

// The risks, lowest first.
const (
	OnlyAdds Risk = iota
	Modifies
	DataLoss
)

// Risk ranks the plan.
func (p *Plan) Risk() Risk {
	switch s := p.Total(); {
	case p.LosesData():
		return DataLoss
	case p.Unread || s.Change+s.Import+s.Forget > 0:
		return Modifies
	}
	return OnlyAdds
}

// NeedsPerson says why no rule may approve p, whatever it is for, or "". It follows "because".
func (r Review) NeedsPerson(p *Plan) string {
	switch {
	case p.LosesData():
		return "the plan loses data"
	case !p.Policy.Clean():
		return "the policy check did not pass without remarks"
	case p.Warnings.FailedChecks() > 0:
		return "one of the module's checks fails"
	case len(p.ChangesUsed) > 0:
		return "the plan changes an output that other resources use"
	case p.Unrelated != nil:
		return "the plan changes more than was asked for"
	case p.Found || p.Summary.Import+p.Summary.Forget > 0:
		return "the plan starts or stops managing something that exists already"
	case p.MayRemain:
		return "part of the resource may remain unmanaged"
	case r.KeepsDrift() && p.Summary != Summary{}:
		return "the plan undoes part of the change that it should keep"
	case r.HandedBack:
		return "a reviewer has asked for changes to this request, or rejected a revision of it"
	case r.everApplied() || r.Current.Reverts:
		return "an earlier revision was already merged or applied, at least in part"
	}
	return ""
}

// ApprovedByRule reports whether a rule has approved the plan. Requirements that it does not replace may still be open.
func (rev Revision) ApprovedByRule() bool {
	return len(rev.Approvals) > 0 && rev.Approvals[0].Rule != ""
}
