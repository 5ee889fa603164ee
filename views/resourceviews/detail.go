// Package resourceviews renders what teams have: a resource's page with its history and state, the lists of resources,
// the teams' endpoints and the ledger.
package resourceviews

import (
	"time"

	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Detail is the view model of a resource's page.
type Detail struct {
	resources.ResourceDetail
	// Freeze and Drift take the place of the portal's. Freeze is nil unless applies are frozen there.
	Freeze *widgets.Freeze
	Drift  DriftCheck
	// Overdrawn are the overdrawn pools that the resource draws on.
	Overdrawn []platform.Pool
	// Bundle is the request that made the resource as a part of a bundle, or nil.
	Bundle *bundle.Request
	// Needs says who would be asked about the requests that this page can make.
	Needs resources.Needs
	// Refused is the action that was just refused, if any.
	Refused Refusal
}

// Refusal keeps what was typed into an action that did not go through.
type Refusal struct {
	Verb                    string
	Problems                widgets.FormProblems
	Reason, Ticket, Confirm string
}

// of returns the refusal if it is that of the verb, and otherwise the zero Refusal.
func (r Refusal) of(verb string) Refusal {
	if r.Verb == verb {
		return r
	}
	return Refusal{}
}

// timeLabel says what the resource's AppliedAt stands for.
func (r Detail) timeLabel() string {
	if r.Inputs == "" {
		return "Given to the team"
	}
	return "Last applied"
}

// canExtend reports whether the reader can ask to extend the lease. The only open request that allows for that is the one
// that ends this lease, for as long as it can be cancelled.
func (r Detail) canExtend(lease request.Lease) bool {
	if !r.CanExtend {
		return false
	}
	return r.Open == nil || (r.Open.Source.Expiry == lease.ID && r.Open.Rework().CanCancel() == nil)
}

func leaseTone(lease request.Lease, now time.Time) ui.Tone {
	if lease.WarnAt().Before(now) {
		return ui.Wait
	}
	return ui.Plain
}
