package request

// Standing is how far one requirement was met when a notice was made. The JSON names are stored, and webhooks send them.
type Standing struct {
	Name   string `json:"name"`
	Needed int    `json:"needed"`
	// Given is the same as Needed if a rule has met it.
	Given int `json:"given"`
	// Due is true if it was these people's turn.
	Due bool `json:"due"`
}

// standings is nil for a request that needs only the platform reviewers.
func (r Review) standings() []Standing {
	if !r.HasRequirements() {
		return nil
	}
	var list []Standing
	for _, t := range r.Tallies() {
		list = append(list, Standing{Name: t.Name, Needed: t.Count, Given: t.Count - t.Missing(), Due: r.Phase() == InReview && t.Due()})
	}
	return list
}
