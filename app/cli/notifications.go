package cli

import (
	"context"
	"strconv"

	"github.com/sutler-portal/sutler/app/api"
)

// Notifications is `sutler notifications`.
type Notifications struct {
	List ListNotifications `cmd:"" default:"withargs" help:"List your notifications, newest first."`
	Read ReadNotifications `cmd:"" help:"Mark your notifications as read."`
	Mail MailNotifications `cmd:"" help:"Show whether you get your notifications by email, or turn that on or off."`
}

// ListNotifications is `sutler notifications list`.
type ListNotifications struct {
	Unread  bool `help:"List only the unread ones."`
	Listing `embed:""`
}

// Run lists the caller's notifications.
func (cmd ListNotifications) Run(ctx context.Context, t Terminal) error {
	return table[api.Notification]{
		header: "ID,WHEN,UNREAD,REQUEST,WHAT HAPPENED",
		row: func(n api.Notification) []string {
			return []string{n.ID, age(n.At) + " ago", yesOrNo(n.Unread), n.Request, n.Headline}
		},
		empty: "There are no notifications to show.",
	}.list(ctx, t, cmd.Listing, "/notifications?unread="+strconv.FormatBool(cmd.Unread))
}

// ReadNotifications is `sutler notifications read`.
type ReadNotifications struct {
	UpTo       string `arg:"" optional:"" name:"id" help:"Mark this notification and all older ones. The default is all of them."`
	Connection `embed:""`
}

// Run marks notifications as read.
func (cmd ReadNotifications) Run(ctx context.Context, t Terminal) error {
	c, err := cmd.open(t)
	if err != nil {
		return err
	}
	if cmd.UpTo == "" {
		newest, err := fetchAll[api.Notification](ctx, c, "/notifications?unread=true", 1)
		if err != nil {
			return err
		}
		if len(newest) == 0 {
			return t.say("Unread notifications: 0")
		}
		cmd.UpTo = newest[0].ID
	}
	left, err := fetch[api.UnreadCount](ctx, c, call{path: "/notifications/read", body: api.ReadMark{UpTo: cmd.UpTo}})
	if err != nil {
		return err
	}
	return t.say("Unread notifications: %d", left.Unread)
}

// MailNotifications is `sutler notifications mail`.
type MailNotifications struct {
	Choice     *string `arg:"" optional:"" enum:"on,off" help:"on or off."`
	Output     `embed:""`
	Connection `embed:""`
}

// Run makes the choice, if there is one, and prints whether the caller gets emails.
func (cmd MailNotifications) Run(ctx context.Context, t Terminal) error {
	what := call{path: "/notifications/mail"}
	if cmd.Choice != nil {
		what.body = api.MailChoice{Enabled: *cmd.Choice == "on"}
	}
	mail, err := ask[api.MailSetting](ctx, t, cmd.Connection, what)
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(t.Out, mail)
	case mail.Address == "":
		return t.say("You get no emails. Either this portal sends none, or it has no verified address for you.")
	case mail.Enabled:
		return t.say("Emails are on. They go to %s.", mail.Address)
	}
	return t.say("Emails are off.")
}

// NotificationTargets is `sutler notification-targets`.
type NotificationTargets struct {
	List   ListTargets  `cmd:"" default:"withargs" help:"List the targets, and how deliveries went in the last seven days."`
	Test   TestTarget   `cmd:"" help:"Send a test message to a target."`
	Resend ResendTarget `cmd:"" help:"Try again to send the messages that did not reach a target."`
}

// ListTargets is `sutler notification-targets list`.
type ListTargets struct {
	Listing `embed:""`
}

// Run lists the targets of notifications.
func (cmd ListTargets) Run(ctx context.Context, t Terminal) error {
	return table[api.NotificationTarget]{
		header: "NAME,CHANNEL,SENT,WAITING,GIVEN UP,PROBLEM",
		row: func(n api.NotificationTarget) []string {
			return []string{n.Name, n.Channel, strconv.Itoa(n.Sent), strconv.Itoa(n.Waiting), strconv.Itoa(n.GivenUp), n.Problem}
		},
		empty: "The server's config file has no notification targets.",
	}.list(ctx, t, cmd.Listing, "/notification-targets")
}

// NamedTarget names a target of notifications.
type NamedTarget struct {
	Name       string `arg:"" predictor:"notification-target" help:"The target's name in the server's config file."`
	Connection `embed:""`
}

// TestTarget is `sutler notification-targets test`.
type TestTarget struct {
	NamedTarget `embed:""`
}

// Run sends a test message.
func (cmd TestTarget) Run(ctx context.Context, t Terminal) error {
	return cmd.perform(ctx, t, itemPath("/notification-targets", cmd.Name)+"/test", noBody, cmd.Name+" accepted the test message.")
}

// ResendTarget is `sutler notification-targets resend`.
type ResendTarget struct {
	NamedTarget `embed:""`
}

// Run has the failed deliveries tried again.
func (cmd ResendTarget) Run(ctx context.Context, t Terminal) error {
	return cmd.perform(ctx, t, itemPath("/notification-targets", cmd.Name)+"/resend", noBody,
		"Sutler will now send again any message that did not reach "+cmd.Name+".")
}
