package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// feedOf is the feed of a new user who sees everything.
func (f *fixture) feedOf(name string, roles ...string) store.Feed {
	f.t.Helper()
	user, err := f.SaveUser(f.ctx, access.User{Person: request.Person{ID: name}, Subject: name}, nil)
	f.want(err, nil)
	return store.Feed{User: user, Roles: roles, Sees: store.Scope{All: true}, Limit: 10}
}

// wantFeed checks a feed's topics, newest first, each with whether it is unread. The bell has to agree.
func (f *fixture) wantFeed(feed store.Feed, want string) {
	f.t.Helper()
	items, err := f.Feed(f.ctx, feed)
	f.want(err, nil)
	var got []string
	unread := 0
	for _, item := range items {
		got = append(got, fmt.Sprint(item.Topic, ":", item.Unread))
		if item.Unread {
			unread++
		}
	}
	counted, err := f.CountUnread(f.ctx, feed)
	f.want(err, nil)
	if fmt.Sprint(got) != want || counted != unread {
		f.t.Errorf("the feed is %v with %d on the bell, want %s", got, counted, want)
	}
}

func TestACallOnARoleReachesItsHoldersOnceAndEndsWhenItIsAnswered(t *testing.T) {
	f := open(t)
	admin, waiver := f.feedOf("admin", request.RoleAdmins), f.feedOf("waiver", request.RoleWaivers)
	author := f.feedOf("author", request.RoleAdmins, request.RoleWaivers)
	elsewhere := f.feedOf("elsewhere", request.RoleWaivers)
	elsewhere.Sees = store.Scope{Teams: []string{"beta"}}
	r := f.draft("req-1", "one")
	r.Current.Made.By.ID = author.User
	claim := f.claimed(r)

	f.record(claim, func(r *request.Request) {
		r.Work().Planned(request.Plan{Policy: &request.Policy{Denials: []string{"Too large"}}})
	})
	f.wantFeed(waiver, "[failed:true]")
	f.wantFeed(author, "[failed:true]")
	f.wantFeed(admin, "[]")
	f.wantFeed(elsewhere, "[]")

	f.pass(time.Second)
	f.record(claim, func(r *request.Request) { r.HoldFor(request.Hold{Cause: request.HoldSetup}) })
	f.wantFeed(waiver, "[failed:false]")
	f.wantFeed(author, "[failed:true failed:true]")
	f.wantFeed(admin, "[failed:true]")
}

func TestOpeningAResourceReadsOnlyTheNoticesThatLeadToIt(t *testing.T) {
	f := open(t)
	member, colleague := f.feedOf("member"), f.feedOf("colleague")
	member.Sees, colleague.Sees = store.Scope{Teams: []string{"alpha"}}, store.Scope{Teams: []string{"alpha"}}
	r := f.draft("req-1", "one")
	r.Current.Made.By.ID = member.User
	claim := f.claimed(r)
	// The team hears of a request that ends a lease in notices that lead to the resource.
	stop := func(r *request.Request) {
		r.Source.Expiry = "req-0"
		r.HoldFor(request.Hold{Cause: request.HoldPlanFailed, At: f.now()})
	}
	f.record(claim, stop)

	f.want(f.MarkResourceRead(f.ctx, colleague.User, request.ResourceID{Team: "alpha", Name: "other"}), nil)
	f.want(f.MarkResourceRead(f.ctx, member.User, r.Resource), nil)
	f.wantFeed(colleague, "[lease:true]")
	f.wantFeed(member, "[failed:true]")

	f.want(f.MarkResourceRead(f.ctx, colleague.User, r.Resource), nil)
	f.pass(time.Second)
	f.record(claim, stop)
	f.wantFeed(colleague, "[lease:true lease:false]")
}
