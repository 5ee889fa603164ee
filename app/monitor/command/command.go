// Package command lets a comment on the forge, such as `sutler apply`, stand in for a button in the portal.
package command

import (
	"context"
	"strings"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
)

// Actions is as much of the portal as a comment reaches. So a comment is under the same rules as the button, and in the same audit log.
type Actions struct {
	// Commenter returns the user whom sutler.hcl ties to a login on the forge, or a fault.
	Commenter func(ctx context.Context, login string) (access.Actor, error)
	// Apply presses Apply on a request.
	Apply func(ctx context.Context, a access.Actor, id request.ID, c request.Consent) (request.Request, error)
	// AllowPlan lets Sutler plan a commit of a merge request that was written by hand.
	AllowPlan func(ctx context.Context, a access.Actor, number int, commit string) error
}

// Run calls do as the comment's author. It returns Sutler's answer to a command that is refused, or "".
func (actions Actions) Run(ctx context.Context, c forge.Command, do func(access.Actor) error) (answer string, err error) {
	a, err := actions.Commenter(ctx, c.Author)
	if err != nil {
		return answerTo(err)
	}
	return answerTo(do(a))
}

func answerTo(err error) (string, error) {
	switch {
	case err == nil || fault.Is(err, fault.KindInternal) || fault.Is(err, fault.KindUnavailable):
		return "", err
	case fault.Is(err, fault.KindNotFound):
		return "Only a platform reviewer can do that.", nil
	}
	return strings.Replace(fault.From(err).Message, "An API token", "A comment", 1), nil // Neither can show a sign-in.
}
