package reconcile

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
)

// countsReviews reports whether reviews on the forge count in the request's environment.
func (w *Worker) countsReviews(r *request.Request) bool {
	main, err := w.Source.Main()
	if err != nil || w.Hosted == nil {
		return false
	}
	environment := main.Catalog.Environment(r.Resource.Environment)
	return environment != nil && environment.ForgeReviews
}

// countReviews takes up the approvals given on the forge, and drops those that no longer stand
// there. It returns errOvertaken if there was either.
func (w *Worker) countReviews(ctx context.Context, r request.Request, mr forge.MR) (err error) {
	var reviews []request.ForgeReview
	if w.countsReviews(&r) && (r.TakesForgeReviews() || r.HasForgeApprovals()) {
		if reviews, err = w.reviews(ctx, r.Resource, mr); err != nil {
			return err
		}
	}
	trial := r
	trial.Branches = slices.Clone(r.Branches)
	if !trial.ReviewedOnForge(reviews, w.Now()) {
		return nil
	}
	return w.overtake(ctx, r, func(r *request.Request) { r.ReviewedOnForge(reviews, w.Now()) })
}

// reviews keeps the approvals whose login sutler.hcl ties to a reviewer of the resource.
func (w *Worker) reviews(ctx context.Context, id request.ResourceID, mr forge.MR) (reviews []request.ForgeReview, err error) {
	main, err := w.Source.Main()
	if err != nil {
		return nil, err
	}
	approvals, err := w.Hosted.Approvals(ctx, mr)
	for _, approval := range approvals {
		email := main.Catalog.ForgeAccount(approval.Login)
		if email == "" {
			continue
		}
		switch person, err := w.Reviewer(ctx, email, id); {
		case err != nil:
			return nil, err
		case person.ID != "":
			reviews = append(reviews, request.ForgeReview{By: person, Login: approval.Login, At: approval.At})
		}
	}
	return reviews, err
}
