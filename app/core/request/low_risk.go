package request

// maxLowRiskObjects is the most objects that a plan may touch and still be shown whole beside others.
const maxLowRiskObjects = 10

// WhyNotLowRisk says why a reviewer has to open this request's own page, and cannot approve it in a list with others.
// It follows "because", and is "" for a low-risk request. A list shows only the values and the plan, so anything else
// that a reviewer would have to read is a reason.
func (r Review) WhyNotLowRisk() string {
	p := r.Current.Plan
	if p == nil {
		return "it has no plan"
	}
	if why := r.NeedsPerson(p); why != "" {
		return why
	}
	switch {
	case r.Part != nil:
		return "it is reviewed together with other parts"
	case r.Action.Ends():
		return "it removes a resource"
	case p.Unread:
		return "Sutler has not seen its plan"
	case len(p.Extras) > 0:
		return "the plan applies more than the values that were asked for"
	case len(p.Warnings) > 0:
		return "the plan has warnings"
	case p.Summary.Add+p.Summary.Change > maxLowRiskObjects:
		return "the plan is too long to read in a list"
	case r.Current.Number > 1 || r.Current.Outdated != nil:
		return "it has changed since it was first sent to review"
	case r.Thread.Comments > 0:
		return "it has comments"
	case r.Wording().Caution() != Caution{}:
		return "the plan does not do all that the title says"
	}
	return ""
}
