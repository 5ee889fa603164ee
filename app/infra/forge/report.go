package forge

// The names of Sutler's commit statuses. Branch protection rules refer to them.
const (
	PlanCheck     = "sutler/plan"
	ApprovalCheck = "sutler/approval"
	ApplyCheck    = "sutler/apply"
)

// CheckState is the state of one commit status.
type CheckState string

// The states of a check.
const (
	Pending CheckState = "pending"
	Passed  CheckState = "passed"
	Failed  CheckState = "failed"
)

// Check is one commit status. The JSON names are a stored format.
type Check struct {
	Name        string     `json:"name"`
	State       CheckState `json:"state"`
	Description string     `json:"description"`
	Link        string     `json:"-"`
}

// Report is what a merge request says about its request. It holds no attribute values, since
// more people can read a forge than a team's pages. The JSON names are a stored format.
type Report struct {
	// Commit is the one that Checks are true of. The branch may be at another by now.
	Commit string  `json:"-"`
	Checks []Check `json:"checks"`
	// Changes are the plan's verbs and addresses, deletions first.
	Changes []PlannedChange `json:"changes,omitempty"`

	// Link is the request's page.
	Link string `json:"-"`
	// Status, Plan, Policy and Approvals are Sutler's own sentences. The last three are "" without a plan.
	Status, Plan, Policy, Approvals string `json:"-"`
	// Notes are more of Sutler's sentences, in Markdown.
	Notes []string `json:"-"`
	// Approvers are people's names.
	Approvers []string `json:"-"`
}

// PlannedChange is one line of a plan's summary.
type PlannedChange struct {
	Verb    string `json:"verb"`
	Address string `json:"address"`
}
