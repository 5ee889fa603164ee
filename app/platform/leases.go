package platform

import (
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// LeasesAfter returns a resource's leases once the request's current revision is applied, given those that it had before.
func LeasesAfter(form *catalog.Form, before []request.Lease, r *request.Request) []request.Lease {
	rev := r.Current
	ended := r.Source.Expiry
	if rev.Reverts {
		ended = ""
	}
	leases := form.SettleLeases(SettleLeases(form, before, r.Applied, r.Original), Values(rev.Edit.After), ended)
	if rev.Lease == nil {
		return leases
	}
	if i := slices.IndexFunc(leases, func(l request.Lease) bool { return l.ID == rev.Lease.ID }); i >= 0 {
		leases[i].Until = rev.Lease.Until
	} else if !r.Source.Extension {
		leases = append(leases, *rev.Lease)
	}
	return leases
}

// SettleLeases takes leases through each of the values in turn. An edit by hand, which a neighbour's request may have applied
// since, can have given something back that a later value hides.
func SettleLeases(form *catalog.Form, leases []request.Lease, versions ...request.Content) []request.Lease {
	for _, version := range versions {
		if values := Values(version); values != nil {
			leases = form.SettleLeases(leases, values, "")
		}
	}
	return leases
}

// ReplayLeases returns the leases that a resource had after those requests, which are all of its requests until then, oldest first.
func ReplayLeases(form *catalog.Form, history []request.Request) []request.Lease {
	var leases []request.Lease
	for i := range history {
		r := &history[i]
		switch {
		case r.Phase() == request.Rejected: // A reviewer who rejects the end of a lease grants it for good.
			leases = slices.DeleteFunc(leases, func(l request.Lease) bool { return l.ID == r.Source.Expiry })
		case r.Closed == nil || r.Closed.Outcome == request.Withdrawn:
			continue
		case r.Current.Destroys():
			leases = nil
		default:
			leases = LeasesAfter(form, leases, r)
		}
	}
	return leases
}

// WithoutLeases returns the values less what the leases have added to them, and the leases that still had a part in them.
func WithoutLeases(form *catalog.Form, values tfvars.Values, leases []request.Lease) (tfvars.Values, []request.Lease) {
	leases = form.SettleLeases(leases, values, "")
	for _, lease := range leases {
		values = form.WithoutLease(lease, values)
	}
	return values, leases
}
