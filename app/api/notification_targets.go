package api

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/access"
)

// NotificationTarget is a mailbox, a chat or a webhook that the server sends notifications to. Its URL is a secret, and is left out.
type NotificationTarget struct {
	Name    string   `json:"name"`
	Channel string   `json:"channel"`
	Sent    int      `json:"sent" doc:"How many messages were delivered in the last seven days."`
	Waiting int      `json:"waiting" doc:"How many messages Sutler is still trying to deliver."`
	GivenUp int      `json:"given_up" doc:"How many messages Sutler has stopped trying to deliver."`
	Problem string   `json:"problem,omitempty" doc:"Why the latest failed delivery failed."`
	Unknown []string `json:"unknown,omitempty" doc:"The names in the target's filters that sutler.hcl does not have."`
}

type notificationTargetInput struct {
	Name string `path:"target"`
}

func (s *server) notificationTargetRoutes() {
	const path = "/notification-targets"
	route(s, get("list-notification-targets", path, "List where notifications are sent, and how deliveries went"), s.notificationTargets)
	route(s, post("test-notification-target", path+"/{target}/test", "Send a test message, and wait for the result"), s.testTarget)
	route(s, post("resend-notifications", path+"/{target}/resend", "Try again to send the messages that did not arrive"), s.resend)
}

func (s *server) notificationTargets(ctx context.Context, a access.Actor, _ *struct{}) (*withBody[[]NotificationTarget], error) {
	overview, err := s.portal.Admin.Overview(ctx, a, 0)
	if err != nil {
		return nil, err
	}
	list := []NotificationTarget{}
	for _, t := range overview.Targets {
		list = append(list, NotificationTarget{
			Name:    t.Name,
			Channel: string(t.Channel),
			Sent:    t.Sent,
			Waiting: t.Waiting,
			GivenUp: t.GivenUp,
			Problem: t.Problem,
			Unknown: t.Unknown,
		})
	}
	return &withBody[[]NotificationTarget]{list}, nil
}

func (s *server) testTarget(ctx context.Context, a access.Actor, in *notificationTargetInput) (*struct{}, error) {
	return nil, s.portal.Admin.TestTarget(ctx, a, in.Name, s.guard.BaseURL)
}

func (s *server) resend(ctx context.Context, a access.Actor, in *notificationTargetInput) (*struct{}, error) {
	return nil, s.portal.Admin.Resend(ctx, a, in.Name)
}
