package sample

import (
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// step is one thing that someone at the company does. A stop may come between a step and its entry in the journal, so taking a
// step a second time has to add nothing.
type step interface {
	take(ctx context.Context, sc *scene) error
}

// form is a request form, filled in.
type form struct {
	// values is a JSON object, as the API accepts it.
	values         string
	reason, ticket string
	// until is "" unless the request is for a lease.
	until string
}

// create requests the story's resource.
type create form

func (c create) take(ctx context.Context, sc *scene) error {
	return sc.submit(ctx, request.Create, form(c))
}

// update requests a change to the resource.
type update form

func (u update) take(ctx context.Context, sc *scene) error {
	resource, err := sc.untouchedResource(ctx)
	// The newer request may be this step's own, from before a stop. Submitting then finds it again by its key.
	repeated := errors.Is(err, errTakenOver) && resource.Open != nil && resource.Open.Reason == u.reason
	if err != nil && !repeated {
		return err
	}
	return sc.submit(ctx, request.Update, form(u))
}

// awaitReview leaves the request to the reviewers, once its plan is ready.
type awaitReview struct{}

func (awaitReview) take(ctx context.Context, sc *scene) error {
	_, err := sc.settled(ctx)
	if errors.Is(err, errTakenOver) {
		return nil // The request is there for a person to decide.
	}
	return err
}

// complete gives the request the approvals and the press on Apply that it lacks, and waits until it is applied.
type complete struct{}

func (complete) take(ctx context.Context, sc *scene) error {
	for {
		r, err := sc.settled(ctx)
		if err != nil || r.Phase() == request.Done {
			return err
		}
		refusal := advance(ctx, sc, r)
		if refusal == nil {
			continue
		}
		// A person may have pressed the same button a moment earlier. The request has then changed, and is looked at afresh.
		now, err := sc.Portal.Requests.Get(ctx, sc.engineer(), r.ID)
		if err != nil {
			return err
		}
		if !fault.Is(refusal, fault.KindConflict) || now.Version == r.Version {
			return refusal
		}
	}
}

// advance makes the one decision that the request waits for.
func advance(ctx context.Context, sc *scene, r request.Request) error {
	reviewer := sc.Accounts[secondReviewer]
	if r.Review().ApprovedBy(reviewer.ID) {
		reviewer = sc.Accounts[firstReviewer]
	}
	decide := sc.Portal.Requests.Approve
	if r.Phase() == request.Approved {
		decide = sc.Portal.Requests.Apply
	}
	_, err := decide(ctx, reviewer, r.ID, consentTo(r))
	return err
}

// approveOnce gives the request its first approval, and never a second.
type approveOnce struct{ reviewer string }

func (a approveOnce) take(ctx context.Context, sc *scene) error {
	r, err := sc.settled(ctx)
	if err != nil || len(r.Current.Approvals) > 0 {
		return err
	}
	_, err = sc.Portal.Requests.Approve(ctx, sc.Accounts[a.reviewer], r.ID, consentTo(r))
	return err
}

// comment adds to the request's thread.
type comment struct{ account, text string }

func (c comment) take(ctx context.Context, sc *scene) error {
	said, err := alreadySaid(ctx, sc, c.text)
	if err != nil || said {
		return err
	}
	if _, err := undecided(ctx, sc); err != nil {
		return err
	}
	_, err = sc.Portal.Requests.Comment(ctx, sc.Accounts[c.account], sc.Request, c.text)
	return err
}

// requestChanges hands the request back to its team.
type requestChanges struct{ reviewer, reason string }

func (c requestChanges) take(ctx context.Context, sc *scene) error {
	said, err := alreadySaid(ctx, sc, c.reason)
	if err != nil || said {
		return err
	}
	r, err := undecided(ctx, sc)
	if err != nil {
		return err
	}
	_, err = sc.Portal.Requests.RequestChanges(ctx, sc.Accounts[c.reviewer], r.ID, c.reason, request.Seen{Revision: r.Current.Number})
	return err
}

// undecided returns the story's request once it is in review, unless a person has approved it.
func undecided(ctx context.Context, sc *scene) (request.Request, error) {
	r, err := sc.settled(ctx)
	if err != nil {
		return r, err
	}
	if r.Phase() != request.InReview {
		return r, errTakenOver
	}
	return r, nil
}

// alreadySaid reports whether the request's timeline has those words.
func alreadySaid(ctx context.Context, sc *scene, words string) (bool, error) {
	detail, err := sc.Portal.Requests.Detail(ctx, sc.engineer(), sc.Request)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(detail.Events, func(e request.Event) bool { return e.Note == words }), nil
}

// suspendVersioning changes a bucket outside Sutler, as someone would in a console.
type suspendVersioning struct{ bucket string }

func (s suspendVersioning) take(ctx context.Context, sc *scene) error {
	if _, err := sc.untouchedResource(ctx); err != nil {
		return err
	}
	return sc.Sandbox.SuspendVersioning(s.bucket)
}

// checkDrift presses "Check now" on the resource's page, and waits for the result.
type checkDrift struct{}

func (checkDrift) take(ctx context.Context, sc *scene) error {
	if err := sc.Portal.Resources.Refresh(ctx, sc.engineer(), sc.resource); err != nil {
		return err
	}
	for {
		resource, err := sc.Portal.Resources.Get(ctx, sc.engineer(), sc.resource)
		if err != nil || !resource.Checking {
			return err
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}
