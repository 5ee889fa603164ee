package links

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// AwaitOthers keeps an approved request from its lane until what it uses exists or, if it ends its resource, until nothing uses that.
// It returns Continue if there is nothing to wait for, and the request was not waiting.
func AwaitOthers(ctx context.Context, j *step.Job) (step.Result, error) {
	whyWait := whyAwaitTargets
	if j.Request.Current.Destroys() {
		whyWait = whyAwaitUsers
	}
	why, err := whyWait(ctx, j)
	switch {
	case err != nil:
		return step.Continue, err
	case why != j.Request.Current.LinkWait:
		return step.Saved(j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Work().WaitForLinks(why) }))
	case why != "":
		return step.Blocked, nil
	}
	return step.Continue, nil
}

func whyAwaitTargets(ctx context.Context, j *step.Job) (string, error) {
	if !j.Request.FollowsLinks() {
		return "", nil
	}
	for _, link := range j.Request.Current.Edit.After.Links() {
		target, err := j.Store.Target(ctx, link.To)
		if err != nil {
			return "", err
		}
		if target.Coming() {
			return "It is approved, and waits until " + link.To.String() + " exists, which it uses.", nil
		}
	}
	return "", nil
}

// whyAwaitUsers can find a user that stays, although the request was accepted: that user's own deletion may have been cancelled.
// No new user can appear, since the store refuses a link to a resource that is to go.
func whyAwaitUsers(ctx context.Context, j *step.Job) (string, error) {
	usage, err := j.Store.Usage(ctx, j.Request.Resource)
	switch {
	case err != nil:
		return "", err
	case len(usage.Staying) > 0:
		return "", step.Hold(request.HoldLink, request.WhyInUse(j.Request.Resource, usage.Staying))
	case len(usage.Leaving) > 0:
		return "It is approved, and waits until what uses it has been removed: " + request.NameAll(usage.Leaving) + ".", nil
	}
	return "", nil
}

// CheckCurrent compares the outputs that an approved request was planned with to those of now. If one has changed, the request
// gets a new revision, which is planned and reviewed. It returns Continue if none has.
func CheckCurrent(ctx context.Context, j *step.Job) (step.Result, error) {
	rev := j.Request.Current
	if !j.Request.FollowsLinks() || rev.Cleared {
		return step.Continue, nil
	}
	taken := map[string]json.RawMessage{}
	var changed []request.Link
	for _, link := range rev.Edit.After.Links() {
		was := rev.Linking.Taken[link.Field]
		if was == nil {
			continue
		}
		target, err := j.Store.Target(ctx, link.To)
		if err != nil {
			return step.Continue, err
		}
		if err := checkOwner(j.Request, link, target); err != nil {
			return step.Continue, err
		}
		target.Open = nil // Only what has been applied counts now.
		taken[link.Field], err = outputOf(ctx, j, link, target)
		if err != nil {
			return step.Continue, err
		}
		if !request.SameJSON(was, taken[link.Field]) {
			changed = append(changed, link)
		}
	}
	if len(changed) == 0 {
		return step.Continue, nil
	}
	values, err := render(ctx, j, taken)
	if err != nil {
		return step.Continue, err
	}
	return step.Saved(j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Work().Relinked(values, taken, changed, j.Now()) }))
}

// checkOwner holds a request whose new link leads to a resource that has been given to a team which has not been asked.
func checkOwner(r *request.Request, link request.Link, target store.Target) error {
	team := target.ID.Team
	applied := slices.Contains(r.Current.Linking.Present(r.Applied.Links()), link)
	if applied || team == r.Resource.Team || team == link.To.Team {
		return nil
	}
	return errNewOwner(link, team)
}

func errNewOwner(link request.Link, team string) error {
	return step.Hold(request.HoldLink, link.To.String()+" now belongs to team "+team+", which has not been asked. "+
		"Edit the request and send it again.")
}
