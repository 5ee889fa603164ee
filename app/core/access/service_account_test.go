package access_test

import (
	"testing"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

func serviceActor(t *testing.T, account access.ServiceAccount) access.Actor {
	t.Helper()
	c := &catalog.Catalog{}
	c.Teams = []settings.Team{{Name: "alpha"}, {Name: "beta"}}
	c.Environments = []settings.Environment{{Name: "dev"}, {Name: "prod"}, {Name: "closed", Teams: settings.Only{"beta"}}}
	account.ID, account.Team, account.Name = "svc-one", "alpha", "ci"
	a, err := access.ServiceToken{Account: account}.Actor(c)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func requestFor(t *testing.T, action request.Action, resource string) *request.Request {
	t.Helper()
	id, err := request.ParseResourceID(resource)
	if err != nil {
		t.Fatal(err)
	}
	return &request.Request{Action: action, Resource: id}
}

func TestAServiceAccountActsOnlyWithinItsRights(t *testing.T) {
	reader := access.ServiceAccount{}
	everything := access.ServiceAccount{Actions: access.ServiceActions}
	narrow := access.ServiceAccount{Actions: []request.Action{request.Update}, Environments: settings.Only{"dev"}, Kinds: settings.Only{"dns"}}
	const own = "dev/alpha/dns/api"
	for i, tt := range []struct {
		account  access.ServiceAccount
		right    access.Right
		action   request.Action
		resource string
		want     int
	}{
		{reader, access.See, request.Delete, own, 200},
		{reader, access.Ask, request.Create, own, 403},
		{reader, access.Discuss, request.Create, own, 403},
		{reader, access.Maintain, request.Sync, own, 403},
		{narrow, access.Ask, request.Update, own, 200},
		{narrow, access.Retry, request.Sync, own, 200},
		{narrow, access.Discuss, request.Delete, own, 200},
		{narrow, access.Ask, request.Create, own, 403},
		{narrow, access.Withdraw, request.Delete, own, 403},
		{narrow, access.Retry, request.Forget, own, 403},
		{narrow, access.See, request.Update, "prod/alpha/dns/api", 403},
		{narrow, access.See, request.Update, "dev/alpha/bucket/api", 403},
		{everything, access.Withdraw, request.Delete, own, 200},
		{everything, access.Withdraw, request.Transfer, own, 403},
		{everything, access.See, request.Create, "dev/beta/dns/api", 404},
		{everything, access.See, request.Create, "closed/alpha/dns/api", 200},
		{everything, access.Ask, request.Create, "closed/alpha/dns/api", 403},
		{everything, access.Review, request.Create, own, 403},
		{everything, access.Decide, request.Create, own, 403},
		{everything, access.Waive, request.Create, own, 403},
		{everything, access.Unlock, request.Create, own, 403},
	} {
		a, r := serviceActor(t, tt.account), requestFor(t, tt.action, tt.resource)
		got := 200
		if err := a.CheckOn(tt.right, r); err != nil {
			got = fault.From(err).Status()
		}
		if got != tt.want || a.CanOn(tt.right, r) != (got == 200) {
			t.Errorf("row %d: status %d, want %d; CanOn says %t", i, got, tt.want, a.CanOn(tt.right, r))
		}
	}
}

func TestAServiceAccountHasNoRoleThatCouldApprove(t *testing.T) {
	a := serviceActor(t, access.ServiceAccount{Actions: access.ServiceActions})
	roles := a.RolesOn(requestFor(t, request.Create, "dev/alpha/dns/api").Resource)
	if len(roles) > 0 || a.SpeaksFor("alpha") || a.HasInbox() || a.CheckPersonal() == nil {
		t.Errorf("it has the roles %v, or passes for a person", roles)
	}
}
