package widgets

import "github.com/sutler-portal/sutler/app/core/request"

// Transfer is what a transfer that has yet to be applied would do.
type Transfer struct {
	From, To request.ResourceID
	// Names are the resource's real names, as far as its kind declares them.
	Names  []request.UniqueName
	Leases []request.Lease
	// Cost is nil without prices.
	Cost *request.Cost
	// Counted is true if the resource takes up capacity.
	Counted bool
}
