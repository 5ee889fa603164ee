// Package notify sends one notice to one place outside the portal: by mail, to a chat, or to a
// signed webhook. It keeps nothing and repeats nothing; package dispatch does that.
package notify

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

const (
	postTimeout = 15 * time.Second
	// mailTimeout is for each of connecting, the greeting, signing in, and sending.
	mailTimeout = 30 * time.Second
	// LongestAttempt is more than any attempt can take.
	LongestAttempt = 6 * mailTimeout
)

// ErrUnanswered marks an attempt that may have arrived, though it was not acknowledged.
var ErrUnanswered = errors.New("it was sent, but no answer came")

// Channel is the way that a target is reached.
type Channel string

// The channels.
const (
	Mail    Channel = "mail"
	Slack   Channel = "slack"
	Webhook Channel = "webhook"
	// MicrosoftTeams has its full name, because a target's teams are its filter.
	MicrosoftTeams Channel = "microsoft_teams"
)

// CarriesID reports whether a receiver can be relied on to tell a repeat from a new message. Not every
// mailbox goes by the Message-ID.
func (c Channel) CarriesID() bool { return c == Webhook }

// People is the name of the target that mails each person their own notices.
const People = "people"

// Target is a place that an admin has named in the server's config file.
type Target struct {
	Name    string
	Channel Channel
	// Recipients are a mail target's addresses. People has none. A chat or a webhook has the single recipient "".
	Recipients []string
	Filter

	send func(ctx context.Context, m Message, recipient string) error
}

// Filter limits what a target is told. Nil Topics are the default ones, and any other nil list sets no limit.
type Filter struct {
	Topics                     []request.Topic
	Environments, Teams, Kinds []string
}

// Matches reports whether the notice passes the target's filter. People get every topic.
func (t Target) Matches(n request.Notice) bool {
	topics := t.Topics
	if topics == nil && t.Name != People {
		topics = request.DefaultTopics
	}
	aboutResource := n.ServiceAccount() == "" // A service account is in no environment, and of no kind.
	placeMatches := !aboutResource || allows(t.Environments, n.Resource.Environment) && allows(t.Kinds, n.Resource.Kind)
	return allows(topics, n.Topic) && allows(t.Teams, n.Resource.Team) && placeMatches
}

func allows[T comparable](list []T, value T) bool { return list == nil || slices.Contains(list, value) }

// Send makes one attempt. Its error names no secret, and is fit to show to an admin.
func (t Target) Send(ctx context.Context, m Message, recipient string) error {
	return t.send(ctx, m, recipient)
}
