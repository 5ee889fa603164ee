package request

// BestOutcome says how far the requirements would be met if all these people approved. Each person is given as their roles.
// The tallies must have no approvals yet.
func BestOutcome(tallies []Tally, people [][]string) []Tally {
	var approvals []Approval
	for _, roles := range people {
		if len(roles) > 0 { // An approval without roles is a reviewer's.
			approvals = append(approvals, Approval{Roles: roles})
		}
	}
	outcome := append([]Tally(nil), tallies...)
	seat(outcome, approvals)
	return outcome
}
