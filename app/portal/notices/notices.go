// Package notices shows people the notices that concern them, and says who gets a notice by mail.
package notices

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/notify"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

const (
	// KeptDays is how long a notice stays in the portal.
	KeptDays = 30
	// MaxUnread is as far as unread notices are counted.
	MaxUnread = 100

	day = 24 * time.Hour
)

// Service reads each person's feed of notices.
type Service struct {
	store  *store.Store
	source *platform.Source
	users  *identity.Directory
	// mailsPeople is true if the server has a target that mails people their own notices.
	mailsPeople bool
	now         func() time.Time
}

// New returns the service. targets are where notices go besides the portal.
func New(db *store.Store, source *platform.Source, users *identity.Directory, targets []notify.Target, now func() time.Time) *Service {
	mailsPeople := slices.ContainsFunc(targets, func(t notify.Target) bool { return t.Name == notify.People })
	return &Service{store: db, source: source, users: users, mailsPeople: mailsPeople, now: now}
}

// feedOf selects the actor's notices by the roles that they have now, so losing a role hides its notices.
func (s *Service) feedOf(a access.Actor) store.Feed {
	return store.Feed{
		User: a.ID, Roles: rolesOf(a), Sees: listing.Scope(a), Reviews: store.Scope{Areas: a.Reviews}, Since: s.now().Add(-KeptDays * day),
	}
}

// rolesOf lists the actor's roles that a notice can call on.
func rolesOf(a access.Actor) []string {
	roles := slices.Clone(a.Roles())
	if a.Admin {
		roles = append(roles, request.RoleAdmins)
	}
	if a.Waiver {
		roles = append(roles, request.RoleWaivers)
	}
	return roles
}

// Unread counts the actor's unread notices, up to MaxUnread.
func (s *Service) Unread(ctx context.Context, a access.Actor) (int, error) {
	feed := s.feedOf(a)
	feed.Limit = MaxUnread
	return s.store.CountUnread(ctx, feed)
}

// Notices is a page of a person's notices, newest first.
type Notices struct {
	Items []store.FeedItem
	// Next is the cursor for the next page, or "" at the end.
	Next string
	// MailTo is the address that their notices can be mailed to. It is "" if the server mails nobody, or if
	// Unverified: the identity provider has vouched for no address of theirs.
	MailTo                string
	Unverified, WantsMail bool
}

// List returns a page of the actor's notices, from the newest or from the cursor after.
func (s *Service) List(ctx context.Context, a access.Actor, onlyUnread bool, after string) (Notices, error) {
	account, err := s.store.Account(ctx, a.ID)
	if err != nil {
		return Notices{}, fmt.Errorf("read the actor's account: %w", err)
	}
	feed := s.feedOf(a)
	feed.OnlyUnread, feed.After, feed.Limit = onlyUnread, after, listing.PageSize+1
	items, err := s.store.Feed(ctx, feed)
	if err != nil {
		return Notices{}, fmt.Errorf("list the notices: %w", err)
	}
	page := Notices{Items: items}
	if len(items) > listing.PageSize {
		page.Items = items[:listing.PageSize]
		page.Next = items[listing.PageSize-1].ID
	}
	if s.mailsPeople {
		page.WantsMail = account.WantsMail
		page.Unverified = !account.EmailVerified
		if account.EmailVerified {
			page.MailTo = account.Email
		}
	}
	return page, nil
}

// MarkRead marks the actor's notices as read, up to the newest that was on their screen. One that came since stays unread.
func (s *Service) MarkRead(ctx context.Context, a access.Actor, upTo string) error {
	return s.store.MarkRead(ctx, a.ID, upTo)
}

// MarkResourceRead marks as read the actor's notices that lead to a resource's page, which they have just opened.
func (s *Service) MarkResourceRead(ctx context.Context, a access.Actor, id request.ResourceID) error {
	if err := a.Check(access.See, id); err != nil {
		return err
	}
	return s.store.MarkResourceRead(ctx, a.ID, id)
}

// SetWantsMail switches the actor's own mail on or off.
func (s *Service) SetWantsMail(ctx context.Context, a access.Actor, wants bool) error {
	return s.store.SetWantsMail(ctx, a.ID, wants)
}
