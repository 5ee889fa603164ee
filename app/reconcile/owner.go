package reconcile

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform/ownerbranch"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// recordOwner tells git of a transfer that has changed no file. The transfer has been applied, so a git server that rejects
// the commit does not stop it. A crash after the push leaves a second commit that says the same.
func recordOwner(ctx context.Context, j *step.Job) (step.Result, error) {
	if !j.Request.OwnerUnrecorded() {
		return step.Continue, nil
	}
	main, err := j.Source.Main()
	if err != nil {
		return step.Continue, err
	}
	owners := ownerbranch.Branch{Store: j.Store, Source: j.Source, Forge: j.Forge, Log: j.Log}
	act := request.Act{By: j.Request.Asked.By, At: j.Now()}
	err = j.Store.WithMutex(ctx, ownerbranch.Mutex, func(ctx context.Context) error {
		return owners.Record(ctx, act, main, request.AssignVerb, j.Request.Move.To)
	})
	var refusal string
	if fault.Is(err, fault.KindConflict) {
		refusal = err.Error()
	} else if err != nil {
		return step.Continue, err
	}
	return step.Saved(j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Work().OwnerRecorded(refusal, j.Now()) }))
}
