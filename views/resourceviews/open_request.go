package resourceviews

import "github.com/sutler-portal/sutler/app/core/request"

var purposes = map[request.Action]string{
	request.Create: "create it",
	request.Update: "change it",
	request.Sync:   "apply its configuration",
	request.Delete: "delete it",
	request.Import: "import it",
	request.Forget: "stop managing it",

	request.Transfer: "transfer it to another team",
}

var progress = map[request.Phase]string{
	request.Planning:    "is being prepared for review",
	request.InReview:    "is in review",
	request.Approved:    "is approved",
	request.Applying:    "is being applied",
	request.Held:        "is on hold",
	request.Failed:      "has failed",
	request.Interrupted: "was interrupted",
}

// openRequestSentence says what a resource's open request is for, and how far it has got.
func openRequestSentence(r request.Request) string {
	purpose := purposes[r.Action]
	switch {
	case r.Current.ForgetsInstead:
		purpose = purposes[request.Forget]
	case r.Source.Extension:
		purpose = "move its end date"
	case r.Source.Expiry != "" && !r.Action.Ends():
		purpose = "take back its temporary increase"
	}
	subject := "A request to " + purpose
	if r.Current.Reverts && !r.Current.ForgetsInstead {
		subject = "The revert of a request to " + purpose
	}
	return subject + " " + progress[r.Phase()] + "."
}
