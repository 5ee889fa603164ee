// Package auditlog records who acts, and which of their attempts were refused. What succeeds is recorded by the store,
// in the transaction that makes the change.
package auditlog

import (
	"context"
	"fmt"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
)

// Recorder writes to the audit log.
type Recorder struct {
	Store *store.Store
	Now   func() time.Time
}

// Act returns the record of the actor doing something at this moment.
func (r Recorder) Act(a access.Actor) request.Act {
	act := request.Act{By: a.Person, At: r.Now().UTC(), Origin: a.Origin}
	if a.Service != nil {
		act.TokenMaker = a.Service.Maker
	}
	return act
}

// Success returns the entry for an action that succeeds, to be stored together with its change.
func (r Recorder) Success(a access.Actor, action audit.Action, detail string) audit.Entry {
	return audit.New(r.Act(a), action, audit.OK, detail)
}

// Subject adds to an entry what the attempt was aimed at.
type Subject func(audit.Entry) audit.Entry

// OnResource names a resource, unless what was typed cannot be the ID of one.
func OnResource(typed request.ResourceID) Subject {
	return func(e audit.Entry) audit.Entry {
		if id := input.CleanResourceID(typed); id.Valid() {
			return e.On(id)
		}
		return e
	}
}

// OnRequest names a request.
func OnRequest(r *request.Request) Subject {
	return func(e audit.Entry) audit.Entry { return e.About(r) }
}

// IfRefused records an attempt if a right or a rule stopped it, and returns its outcome. Success, bad input and
// internal errors are passed through and not recorded.
func (r Recorder) IfRefused(ctx context.Context, a access.Actor, action audit.Action, outcome error, subjects ...Subject) error {
	refused := fault.Is(outcome, fault.KindForbidden) || fault.Is(outcome, fault.KindNotFound) || fault.Is(outcome, fault.KindConflict)
	if !refused {
		return outcome
	}
	entry := audit.New(r.Act(a), action, audit.Refused, fault.From(outcome).Message)
	for _, subject := range subjects {
		entry = subject(entry)
	}
	// Hanging up must not keep an attempt out of the log.
	if err := r.Store.Audit(context.WithoutCancel(ctx), entry); err != nil {
		return fmt.Errorf("record a refused attempt: %w", err)
	}
	return outcome
}
