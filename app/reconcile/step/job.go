// Package step is what the steps of a request's way have in common: the Job that they work on, the one way in which they
// write the request, and the ways in which they can end.
package step

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/probe"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// Env is what every step works with.
type Env struct {
	Store  *store.Store
	Repo   *gitrepo.Repo
	Source *platform.Source
	Forge  forge.Forge
	Keys   *keys.Ring
	// Prober looks up whether a new resource's DNS name is free.
	Prober    probe.Prober
	Directory Directory
	// BaseURL is the portal's, for links from the forge.
	BaseURL string
	Now     func() time.Time
	Log     *slog.Logger
}

// Directory knows people's roles. The portal implements it, which this package may not import.
type Directory interface {
	// Approver returns the user with that verified address, and their roles, if the request asks for their approval
	// and their access has not been revoked since they gave it. Otherwise it returns the zero Person.
	Approver(ctx context.Context, email string, given time.Time, r *request.Request) (request.Person, []string, error)
	// RolesOf returns the roles that the giver of an approval has now. With confirm, it asks the identity provider if their groups are old.
	RolesOf(ctx context.Context, given request.Approval, r *request.Request, confirm bool) ([]string, error)
}

// Job is one piece of work on one request.
type Job struct {
	*Env
	// Request is the request as the job found it. Save does not change this copy.
	Request *request.Request
	// Began is when the request was read.
	Began time.Time

	claim store.Claim
}

// Claimed starts a job for the worker that holds the request's claim. Its writes fail once that has passed to another.
func (e *Env) Claimed(claim store.Claim, r request.Request) *Job {
	return &Job{Env: e, Request: &r, Began: e.Now(), claim: claim}
}

// Unclaimed starts a job that records news from outside, such as a merge on the forge or an applier's report. It can run
// beside a worker's, and each of its writes wakes one.
func (e *Env) Unclaimed(r request.Request) *Job {
	return e.Claimed(store.Claim{Request: r.ID}, r)
}

// With returns the same job on a newer copy of the request.
func (j *Job) With(r request.Request) *Job {
	newer := *j
	newer.Request = &r
	return &newer
}

// Result is how a step, or a part of one, has ended. An error comes first: beside one, only Moved with ErrStale has a meaning.
type Result int

// The results.
const (
	// Continue means that the job's copy of the request still says what to do, so the caller goes on.
	Continue Result = iota
	// Moved means that the job's copy is out of date. The caller stops, and the stored facts say what comes next.
	Moved
	// Blocked means that the request has to wait for a time or for another request, either of which will wake it.
	Blocked
)

// ErrStale means that someone else changed the request first, so nothing was saved. It is no failure: the request is read again.
var ErrStale = errors.New("the request changed meanwhile")

// Guard says whether a change that was worked out from the copy seen still holds for the request as it is now.
// Its error cancels the write.
type Guard func(seen, now *request.Request) error

// SameRevision is the Guard for the result of work on a revision. That is dropped once a person has amended or closed the
// request, or it has been put on hold.
func SameRevision(seen, now *request.Request) error {
	if now.Closed != nil || now.Current.Hold != nil || now.Current.Number != seen.Current.Number {
		return ErrStale
	}
	return nil
}

// Untouched is the Guard for what was concluded by comparing the request with the forge. Any write in between could change that.
func Untouched(seen, now *request.Request) error {
	if now.Version != seen.Version+1 { // The store has counted this write already.
		return ErrStale
	}
	return nil
}

// Always is the Guard for a fact that stays true whatever has become of the request, such as the end of a run.
func Always(_, _ *request.Request) error { return nil }

// Save is the one way in which the machine writes a request. In one transaction it asks the guard, calls change and writes the
// effects. change calls the request's own transitions, and may be nil. It must do no I/O.
func (j *Job) Save(ctx context.Context, guard Guard, change func(*request.Request), effects ...store.Effect) (request.Request, error) {
	return j.Store.Record(ctx, j.claim, func(r *request.Request) error {
		if err := guard(j.Request, r); err != nil {
			return err
		}
		r.Proposal().UseForgeWord(j.Forge.Capabilities().Word)
		if change != nil {
			change(r)
		}
		return nil
	}, effects...)
}

// Saved takes what Save returns, for a step that ends with that write. The copy is out of date even if the write was stale.
func Saved(_ request.Request, err error) (Result, error) { return Moved, err }

// TakeLane makes the request the one that lands on its root, if it is its turn. The store decides that among all of them.
func (j *Job) TakeLane(ctx context.Context) (bool, error) { return j.Store.TakeLane(ctx, j.claim) }

// Link is the address of the request's page.
func (j *Job) Link() string { return j.BaseURL + "/requests/" + string(j.Request.ID) }

// NewRunID names a run, of the engine or of an external applier.
func NewRunID() request.RunID { return request.RunID("run-" + strings.ToLower(rand.Text()[:16])) }
