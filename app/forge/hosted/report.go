package hosted

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/forge"
)

// Report implements forge.Forge. Neither half waits for the other to succeed.
func (f *Forge) Report(ctx context.Context, mr forge.MR, report forge.Report) (time.Time, error) {
	mr.Head = report.Commit
	checked := f.SetChecks(ctx, mr, report.Checks...)
	comment, err := f.comment(ctx, mr.Number, report.Comment())
	if err != nil {
		err = fmt.Errorf("comment on merge request %d: %w", mr.Number, err)
	}
	return comment.Updated, errors.Join(checked, err)
}

// comment looks at the author too: anyone can type the marker.
func (f *Forge) comment(ctx context.Context, number int, body string) (Comment, error) {
	self, err := f.API.Self(ctx)
	if err != nil {
		return Comment{}, err
	}
	comments, err := f.API.Comments(ctx, number)
	if err != nil {
		return Comment{}, err
	}
	var ours Comment
	if i := slices.IndexFunc(comments, func(c Comment) bool { return c.Author == self && strings.HasPrefix(c.Body, forge.Marker) }); i >= 0 {
		ours = comments[i]
	}
	if ours.Body == body {
		return ours, nil
	}
	return f.API.SaveComment(ctx, number, ours.ID, body)
}

// SetChecks sets those statuses on mr.Head that differ from what is there.
func (f *Forge) SetChecks(ctx context.Context, mr forge.MR, checks ...forge.Check) error {
	if mr.Head == "" {
		return nil
	}
	there, set, err := f.API.Checks(ctx, mr)
	for _, check := range checks {
		same := func(c forge.Check) bool {
			return c.Name == check.Name && c.State == check.State && c.Description == check.Description
		}
		if err == nil && !slices.ContainsFunc(there, same) {
			err = set(check)
		}
	}
	if err != nil {
		return fmt.Errorf("set the statuses of merge request %d: %w", mr.Number, err)
	}
	return nil
}

// KeepCheck sets a status only if there is none of its name. Only GitLab loses any.
func (f *Forge) KeepCheck(ctx context.Context, mr forge.MR, check forge.Check) error {
	if f.kind != GitLab {
		return nil
	}
	there, set, err := f.API.Checks(ctx, mr)
	if err != nil || slices.ContainsFunc(there, func(c forge.Check) bool { return c.Name == check.Name }) {
		return err
	}
	return set(check)
}

// Approvals returns the approvals of mr.Head that stand, other than its author's.
func (f *Forge) Approvals(ctx context.Context, mr forge.MR) ([]Approval, error) {
	approvals, err := f.API.Approvals(ctx, mr.Number)
	if err != nil {
		return nil, fmt.Errorf("read the reviews of merge request %d: %w", mr.Number, err)
	}
	return slices.DeleteFunc(approvals, func(a Approval) bool { return a.Commit != mr.Head || strings.EqualFold(a.Login, mr.Author) }), nil
}
