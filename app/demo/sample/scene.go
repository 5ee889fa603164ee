package sample

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// pollEvery is the pause between two looks at something that Sutler is working on.
const pollEvery = 100 * time.Millisecond

// scene is a story that is being played. Its methods are what the steps share.
type scene struct {
	Maker
	bookmark
	resource request.ResourceID
}

func (sc *scene) engineer() access.Actor { return sc.Accounts[sc.resource.Team+"-engineer"] }

// key is the idempotency key of the present step. With it, a step that is repeated finds its request again.
func (sc *scene) key() string { return fmt.Sprintf("sample %s %d", sc.resource, sc.Steps) }

// submit sends the form as the team's engineer, and makes the result the story's request.
func (sc *scene) submit(ctx context.Context, action request.Action, f form) error {
	var answers forms.JSON
	if err := json.Unmarshal([]byte(f.values), &answers); err != nil {
		return fmt.Errorf("read the values: %w", err)
	}
	r, err := sc.Portal.Requests.Submit(ctx, sc.engineer(), requests.Submission{
		Action: action, Resource: sc.resource, Answers: answers, Reason: f.reason, Ticket: f.ticket, Until: f.until, Key: sc.key(),
	})
	if err != nil {
		return fmt.Errorf("the portal did not accept the sample's request: %w", err)
	}
	sc.Request = r.ID
	return nil
}

// settled returns the story's request once Sutler has done what it can for it: it then waits for a reviewer, or it is done.
func (sc *scene) settled(ctx context.Context) (request.Request, error) {
	r, err := sc.Portal.Requests.Get(ctx, sc.engineer(), sc.Request)
	if err != nil {
		return request.Request{}, err
	}
	for r.Turn() == request.SutlersTurn && r.Current.Pause == nil {
		if err := pause(ctx); err != nil {
			return request.Request{}, err
		}
		r, err = sc.Portal.Requests.Get(ctx, sc.engineer(), r.ID)
		if err != nil {
			return request.Request{}, err
		}
	}
	return r, whyLeftAlone(&r)
}

// whyLeftAlone returns errTakenOver or errStopped for a request that the sample has to leave to a person, or else nil.
func whyLeftAlone(r *request.Request) error {
	switch phase := r.Phase(); {
	case r.Current.Number > 1, r.HandedBack, phase == request.Rejected, phase == request.Cancelled:
		return errTakenOver
	case r.Current.Pause != nil, phase == request.Held, phase == request.Failed, phase == request.Interrupted:
		return errStopped
	}
	return nil
}

// untouchedResource returns the resource, unless a person has made a request for it since the story's latest.
func (sc *scene) untouchedResource(ctx context.Context) (resources.ResourceDetail, error) {
	resource, err := sc.Portal.Resources.Get(ctx, sc.engineer(), sc.resource)
	if err != nil {
		return resource, err
	}
	if len(resource.History) == 0 || resource.History[0].ID != sc.Request {
		return resource, errTakenOver
	}
	return resource, nil
}

func consentTo(r request.Request) request.Consent { return request.Consent{Seal: r.Seal().String()} }

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pollEvery):
		return nil
	}
}
