package hosted

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge"
)

// Report implements forge.Forge. Neither half waits for the other to succeed.
func (f *Forge) Report(ctx context.Context, mr forge.MR, report forge.Report) (time.Time, error) {
	mr.Head = report.Commit
	checked := f.SetChecks(ctx, mr, report.Checks...)
	comment, err := f.Comment(ctx, mr.Number, report.Comment())
	if err != nil {
		err = fmt.Errorf("comment on merge request %d: %w", mr.Number, err)
	}
	return comment.Updated, errors.Join(checked, err)
}

// Comment makes body the text of Sutler's one comment. It looks at the author too: anyone can type the marker.
func (f *Forge) Comment(ctx context.Context, number int, body string) (forge.Comment, error) {
	self, err := f.API.Self(ctx)
	if err != nil {
		return forge.Comment{}, err
	}
	comments, err := f.API.Comments(ctx, number)
	if err != nil {
		return forge.Comment{}, err
	}
	var ours forge.Comment
	if i := slices.IndexFunc(comments, func(c forge.Comment) bool { return c.Author == self && strings.HasPrefix(c.Body, forge.Marker) }); i >= 0 {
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

// Status returns the state of the newest status of that name that the account has set on the commit, or "".
func (f *Forge) Status(ctx context.Context, commit, name, account string) (forge.CheckState, error) {
	statuses, err := f.API.Statuses(ctx, commit)
	if i := slices.IndexFunc(statuses, func(s Status) bool { return s.Name == name && strings.EqualFold(s.Author, account) }); i >= 0 {
		return statuses[i].State, err
	}
	return "", err
}

// Commands returns the comments after the one with that ID whose whole text is `sutler VERB`, with one more word at most. One that has
// been edited is left out, since others than its author may have done that.
func (f *Forge) Commands(ctx context.Context, number int, verb string, after int64) (commands []forge.Command, err error) {
	comments, err := f.API.Comments(ctx, number)
	for _, c := range comments {
		words := append(strings.Fields(strings.ToLower(strings.Trim(c.Body, "`./ \t\r\n"))), "")
		if len(words) >= 3 && len(words) <= 4 && words[0] == "sutler" && words[1] == verb && c.ID > after && !c.Updated.After(c.Created.Add(time.Second)) {
			commands = append(commands, forge.Command{Comment: c, Argument: words[2]})
		}
	}
	return commands, err
}

// Approvals returns the approvals of mr.Head that stand, other than its author's.
func (f *Forge) Approvals(ctx context.Context, mr forge.MR) ([]forge.Approval, error) {
	approvals, err := f.API.Approvals(ctx, mr.Number)
	if err != nil {
		return nil, fmt.Errorf("read the reviews of merge request %d: %w", mr.Number, err)
	}
	return slices.DeleteFunc(approvals, func(a forge.Approval) bool { return a.Commit != mr.Head || strings.EqualFold(a.Login, mr.Author) }), nil
}
