package api

import (
	"context"
	"strconv"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
)

// Notification is something that happened, and that concerns the caller.
type Notification struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	Unread   bool      `json:"unread"`
	Topic    string    `json:"topic"`
	Headline string    `json:"headline" doc:"What happened, in a few words."`
	Resource string    `json:"resource" doc:"The resource's address, ENV/TEAM/KIND/NAME."`
	Request  string    `json:"request,omitempty" doc:"The request's ID, if the notification is about a request."`
	BundleID string    `json:"bundle_id,omitempty" doc:"The ID of a request for a bundle, if the notification is about the whole. Then request is one of its parts."`
	By       string    `json:"by,omitempty" doc:"The person who caused it. It is left out if Sutler did."`
	Text     string    `json:"text,omitempty" doc:"A reason, a comment or an explanation."`
	Next     string    `json:"next,omitempty" doc:"Whose turn it was then, and what they could do."`

	ServiceAccount string `json:"service_account,omitempty" doc:"TEAM/NAME, if it is about a service account. Then resource is empty."`
}

// ReadMark marks notifications as read.
type ReadMark struct {
	UpTo string `json:"up_to" minLength:"1" doc:"The ID of the newest notification that you have read. It and all older ones are marked as read."`
}

// UnreadCount says how many notifications are still unread.
type UnreadCount struct {
	Unread int `json:"unread" doc:"Sutler counts up to 100."`
}

// MailChoice turns the caller's own emails on or off.
type MailChoice struct {
	Enabled bool `json:"enabled"`
}

// MailSetting says whether the caller gets their notifications by email too.
type MailSetting struct {
	Enabled bool   `json:"enabled" doc:"True if Sutler sends you your notifications by email."`
	Address string `json:"address,omitempty" doc:"Where emails would go. It is left out if this portal sends none, or if you have no verified address."`
}

type notificationsInput struct {
	Unread bool   `query:"unread" doc:"List only the unread ones."`
	After  string `query:"after" doc:"Continue after the notification with this ID."`
}

func (s *server) notificationRoutes() {
	route(s, get("list-notifications", "/notifications", "List your notifications, newest first"), personal(s.notifications))
	route(s, post("mark-read", "/notifications/read", "Mark your notifications as read"), personal(s.markRead))
	route(s, get("get-mail", "/notifications/mail", "Find out whether you get your notifications by email"), personal(s.mail))
	route(s, post("set-mail", "/notifications/mail", "Turn your notification emails on or off"), personal(s.setMail))
}

func (s *server) notifications(ctx context.Context, a access.Actor, in *notificationsInput) (*pageOutput[Notification], error) {
	page, err := s.portal.Notices.List(ctx, a, in.Unread, in.After)
	if err != nil {
		return nil, err
	}
	out := &pageOutput[Notification]{Body: []Notification{}}
	for _, item := range page.Items {
		n := Notification{
			ID:       item.ID,
			At:       item.At.UTC(),
			Unread:   item.Unread,
			Topic:    string(item.Topic),
			Headline: item.Headline(),
			Resource: item.Resource.String(),
			Request:  string(item.Request),
			BundleID: string(item.Batch),
			By:       item.By.Name,
			Text:     item.Words,
			Next:     item.Next,

			ServiceAccount: item.ServiceAccount(),
		}
		if n.ServiceAccount != "" {
			n.Resource = ""
		}
		out.Body = append(out.Body, n)
	}
	if page.Next != "" {
		out.Link = s.nextLink("/notifications", Filter{}, "unread", strconv.FormatBool(in.Unread), "after", page.Next)
	}
	return out, nil
}

func (s *server) markRead(ctx context.Context, a access.Actor, in *withBody[ReadMark]) (*withBody[UnreadCount], error) {
	if err := s.portal.Notices.MarkRead(ctx, a, in.Body.UpTo); err != nil {
		return nil, err
	}
	unread, err := s.portal.Notices.Unread(ctx, a)
	if err != nil {
		return nil, err
	}
	return &withBody[UnreadCount]{UnreadCount{Unread: unread}}, nil
}

func (s *server) mail(ctx context.Context, a access.Actor, _ *struct{}) (*withBody[MailSetting], error) {
	page, err := s.portal.Notices.List(ctx, a, true, "")
	if err != nil {
		return nil, err
	}
	return &withBody[MailSetting]{MailSetting{Enabled: page.WantsMail && page.MailTo != "", Address: page.MailTo}}, nil
}

func (s *server) setMail(ctx context.Context, a access.Actor, in *withBody[MailChoice]) (*withBody[MailSetting], error) {
	if err := s.portal.Notices.SetWantsMail(ctx, a, in.Body.Enabled); err != nil {
		return nil, err
	}
	return s.mail(ctx, a, nil)
}
