package mergerequest

import (
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// countsReviews reports whether reviews on the forge count in the request's environment.
func countsReviews(j *step.Job) bool {
	main, err := j.Source.Main()
	if err != nil || !j.Forge.Capabilities().Approvals {
		return false
	}
	environment := main.Catalog.Environment(j.Request.Resource.Environment)
	return environment != nil && environment.ForgeReviews
}

// CountReviews takes up the approvals given on the forge, and drops those that no longer stand there.
// It returns Continue if there is neither.
func CountReviews(ctx context.Context, j *step.Job, mr forge.MR) (step.Result, error) {
	reviews, err := readReviews(ctx, j, mr)
	if err != nil {
		return step.Continue, fmt.Errorf("read the reviews: %w", err)
	}
	// It is tried on a copy first, so that a look which finds nothing new writes nothing.
	scratch := *j.Request
	scratch.Branches = slices.Clone(scratch.Branches)
	if !scratch.Review().ReviewedOnForge(reviews, j.Now()) {
		return step.Continue, nil
	}
	return step.Saved(j.Save(ctx, step.Untouched, func(r *request.Request) { r.Review().ReviewedOnForge(reviews, j.Now()) }))
}

// readReviews returns the approvals whose login sutler.hcl ties to someone whom the request asks, if any could matter now.
func readReviews(ctx context.Context, j *step.Job, mr forge.MR) ([]request.ForgeReview, error) {
	r := j.Request
	if !countsReviews(j) || !r.Review().TakesForgeReviews() && !r.Review().HasForgeApprovals() {
		return nil, nil
	}
	main, err := j.Source.Main()
	if err != nil {
		return nil, err
	}
	approvals, err := j.Forge.Reviews().Approvals(ctx, mr)
	if err != nil {
		return nil, err
	}
	var reviews []request.ForgeReview
	for _, approval := range approvals {
		email := main.Catalog.ForgeAccount(approval.Login)
		if email == "" {
			continue
		}
		person, roles, err := j.Directory.Approver(ctx, email, approval.At, r)
		if err != nil {
			return nil, err
		}
		if person.ID != "" {
			reviews = append(reviews, request.ForgeReview{By: person, Roles: roles, Login: approval.Login, At: approval.At})
		}
	}
	return reviews, nil
}
