package sample

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/bundles"
)

// completeBundle requests the bundle that the story names in place of a kind, approves it, and waits until all parts are applied.
// Its values have an object for each part.
type completeBundle form

func (c completeBundle) take(ctx context.Context, sc *scene) error {
	id, err := c.submit(ctx, sc)
	if err != nil {
		return err
	}
	for {
		q, err := sc.Portal.Bundles.Get(ctx, sc.engineer(), id)
		if err != nil || q.Phase() == request.Done {
			return err
		}
		if err := advanceBundle(ctx, sc, q); err != nil {
			return err
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

func (c completeBundle) submit(ctx context.Context, sc *scene) (request.BatchID, error) {
	var byPart map[string]forms.JSON
	if err := json.Unmarshal([]byte(c.values), &byPart); err != nil {
		return "", fmt.Errorf("read the values: %w", err)
	}
	answers := map[string]forms.Answers{}
	for part, values := range byPart {
		answers[part] = values
	}
	q, err := sc.Portal.Bundles.Submit(ctx, sc.engineer(), bundles.Submission{
		Bundle: sc.resource, Answers: answers, Reason: c.reason, Ticket: c.ticket, Key: sc.key(),
	})
	if err != nil {
		return "", fmt.Errorf("the portal did not accept the sample's request: %w", err)
	}
	return q.ID, nil
}

// advanceBundle approves a bundle that is in review, unless a person has worked on one of its parts.
func advanceBundle(ctx context.Context, sc *scene, q *bundle.Request) error {
	for _, r := range q.Members {
		if err := whyLeftAlone(r); err != nil {
			return err
		}
	}
	if q.Phase() != request.InReview {
		return nil
	}
	_, err := sc.Portal.Bundles.Approve(ctx, sc.Accounts[secondReviewer], q.ID, request.Consent{Seal: q.SealText()})
	if fault.Is(err, fault.KindConflict) {
		return errTakenOver
	}
	return err
}
