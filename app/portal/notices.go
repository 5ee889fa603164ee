package portal

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/notify"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// NoticeDays is how long a notice stays in the portal.
const NoticeDays = 30

// MaxUnread is as far as unread notices are counted.
const MaxUnread = 100

// feed works the audience out as it is read, so a role that is lost takes its notices along.
func (p *Portal) feed(a access.Actor) store.Feed {
	return store.Feed{User: a.ID, Sees: scope(a), Reviews: store.Scope{Areas: a.Reviews}, Since: p.Now().Add(-NoticeDays * day)}
}

// Unread counts the actor's unread notices, up to MaxUnread.
func (p *Portal) Unread(ctx context.Context, a access.Actor) (int, error) {
	feed := p.feed(a)
	feed.Limit = MaxUnread
	return p.Store.CountUnread(ctx, feed)
}

// Notices is a stretch of a person's notices, newest first.
type Notices struct {
	Items []store.FeedItem
	// Next is the after that continues it, or "" at the end.
	Next string
	// MailTo is the address that their notices can be mailed to. It is "" if the server mails nobody, or if
	// Unverified: the identity provider has vouched for no address of theirs.
	MailTo                string
	Unverified, WantsMail bool
}

// Notices lists the actor's notices.
func (p *Portal) Notices(ctx context.Context, a access.Actor, onlyUnread bool, after string) (n Notices, err error) {
	account, err := p.Store.Account(ctx, a.ID)
	if err != nil {
		return n, err
	}
	if slices.ContainsFunc(p.Targets, func(t notify.Target) bool { return t.Name == notify.People }) {
		if n.WantsMail, n.Unverified = account.WantsMail, !account.EmailVerified; !n.Unverified {
			n.MailTo = account.Email
		}
	}
	feed := p.feed(a)
	feed.OnlyUnread, feed.After, feed.Limit = onlyUnread, after, PageSize+1
	if n.Items, err = p.Store.Feed(ctx, feed); len(n.Items) > PageSize {
		n.Items, n.Next = n.Items[:PageSize], n.Items[PageSize-1].ID
	}
	return n, err
}

// MarkRead goes up to the newest notice that the actor had on their screen, so one that came since stays unread.
func (p *Portal) MarkRead(ctx context.Context, a access.Actor, upTo string) error {
	return p.Store.MarkRead(ctx, a.ID, upTo)
}

// SetWantsMail switches the actor's own mail on or off.
func (p *Portal) SetWantsMail(ctx context.Context, a access.Actor, wants bool) error {
	return p.Store.SetWantsMail(ctx, a.ID, wants)
}

// mailLife is how long after the identity provider last vouched for someone they are still mailed.
const mailLife = 30 * 24 * time.Hour

func (p *Portal) mailable(account store.Account, a access.Actor, n request.Notice) bool {
	return account.WantsMail && account.EmailVerified && (p.fromSSO(account) || !p.lapsed(account)) && p.Now().Sub(account.Vouched) < mailLife &&
		a.Can(access.See, n.Resource) && n.Concerns(a.ID, a.Can(access.Review, n.Resource), a.InTeam(n.Resource.Team))
}

// Audience lists the IDs of those who, by their last known groups, get a notice by mail. Mailbox has the last word.
func (p *Portal) Audience(ctx context.Context, n request.Notice) (ids []string, err error) {
	main, err := p.Source.Main()
	if err != nil {
		return nil, err
	}
	accounts, err := p.Store.Accounts(ctx)
	for _, account := range accounts {
		if a, _ := access.Resolve(account.User, main.Catalog); p.mailable(account, a, n) {
			ids = append(ids, account.ID)
		}
	}
	return ids, err
}

// Mailbox returns a user's address if the notice is for them at this moment, and otherwise "". confirmed
// is false where their groups are too old to go by, and only a new sign-in could bring fresh ones.
func (p *Portal) Mailbox(ctx context.Context, user string, n request.Notice) (address string, confirmed bool, err error) {
	account, err := p.Store.Account(ctx, user)
	if err != nil {
		return "", false, err
	}
	if _, err = p.actor(ctx, account, errLapsed); err != nil && !errors.Is(err, errLapsed) {
		return "", false, err
	}
	confirmed = err == nil
	if account, err = p.Store.Account(ctx, user); err != nil { // The identity provider may just have changed it.
		return "", false, err
	}
	a, _, err := p.resolve(account.User)
	if err != nil || !p.mailable(account, a, n) {
		return "", false, err
	}
	return account.Email, confirmed, nil
}
