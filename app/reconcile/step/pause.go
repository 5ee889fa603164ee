package step

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Pause returns the grace period or the freeze that keeps the request from landing, whichever ends later, or nil.
func (j *Job) Pause(ctx context.Context) (*request.Pause, error) {
	r := j.Request
	main, err := j.Source.Main()
	if err != nil {
		return nil, err
	}
	var pause *request.Pause
	if environment := main.Catalog.Environment(r.Resource.Environment); environment != nil {
		pause = r.Work().Grace(environment.Rules, j.Now())
	}
	freeze, err := j.Store.FreezeOn(ctx, r.Resource.Environment, r.Root)
	if err != nil {
		return nil, err
	}
	if freeze != nil && (pause == nil || freeze.Until.After(pause.Until)) {
		pause = &request.Pause{Until: freeze.Until, Freeze: freeze.Reason}
	}
	return pause, nil
}

// RecordPause records a grace period or a freeze that has begun or ended. It returns Continue if there is neither.
func (j *Job) RecordPause(ctx context.Context) (Result, error) {
	pause, err := j.Pause(ctx)
	if err != nil || j.Request.Work().PausedAs(pause) {
		return Continue, err
	}
	return Saved(j.Save(ctx, SameRevision, func(r *request.Request) { r.Work().PauseFor(pause, j.Now()) }))
}
