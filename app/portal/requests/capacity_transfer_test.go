package requests_test

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// portalHolding returns a portal with no worker, in which each of those resources has been applied with 4 GPUs.
func portalHolding(t *testing.T, settings string, ids ...request.ResourceID) *portal.Portal {
	t.Helper()
	const values = "gpus = 4\n"
	db, files := storetest.Open(t, time.Now), scaffold.Files{"sutler.hcl": []byte(settings)}
	for _, id := range ids {
		files[layout.Slot(id).File] = []byte(values)
		resource := request.Resource{ID: id, Slot: layout.Slot(id), Root: layout.Root(id), Applied: values, AppliedAt: time.Now()}
		if err := db.AssignEntry(t.Context(), resource, nil, audit.New(request.Act{}, audit.AssignEntry, audit.OK, "")); err != nil {
			t.Fatal(err)
		}
	}
	repo := must(gitrepo.Import(filepath.Join(t.TempDir(), "repo.git"), testrepo.New(t, files), func(*gitrepo.Repo) error { return nil }))
	users := &identity.Directory{
		Store: db, Source: platform.NewSource(repo, false), Keys: must(keys.New(make([]byte, keys.Size))),
		Now: time.Now, Logger: slog.New(slog.DiscardHandler),
	}
	return portal.New(portal.Config{Store: db, Source: users.Source, Keys: users.Keys, Directory: users, Now: time.Now, Logger: users.Logger})
}

func TestATransferNeedsRoomInTheReceivingTeamAndKeepsItsFiguresFromTheGivingTeam(t *testing.T) {
	t.Parallel()
	first := request.ResourceID{Environment: "dev", Team: "alpha", Kind: "note", Name: "first"}
	second := request.ResourceID{Environment: "dev", Team: "alpha", Kind: "note", Name: "second"}
	p := portalHolding(t, strings.Replace(withCapacity("total = 6;per_team = 7"), `"ml"`, `"giving"`, 1), first, second)
	in := func(group string) access.Actor {
		a, _ := access.Resolve(access.User{Person: request.Person{ID: group}, Groups: []string{group}}, must(p.Source.Main()).Catalog)
		return a
	}
	giver, receiver := in("giving"), in("ml")
	transfer := func(id request.ResourceID) requests.Submission {
		return requests.Submission{Action: request.Transfer, Resource: id, ToTeam: "beta", Answers: forms.JSON{}, Reason: "For a test"}
	}
	const shared = "gpus in dev +0, "
	unrecorded := requests.PageOptions{Polling: true} // Only someone who has signed in can be recorded as having looked.
	expect := func(where string, pools []platform.Pool, want string) {
		t.Helper()
		var got string
		for _, pool := range pools {
			got += fmt.Sprintf("%s +%v, ", pool.Title(), pool.Asked)
		}
		if got != want {
			t.Errorf("%s shows %q, want %q", where, got, want)
		}
	}

	expect("the preview", must(p.Requests.Preview(t.Context(), giver, transfer(first))).Pools, shared)
	r := must(p.Requests.Submit(t.Context(), giver, transfer(first)))
	expect("the giving team's page", must(p.Requests.RequestPage(t.Context(), giver, r.ID, unrecorded)).Pools, shared)
	expect("the receiving team's page", must(p.Requests.RequestPage(t.Context(), receiver, r.ID, unrecorded)).Pools,
		shared+"gpus of team beta in dev +4, ")

	_, err := p.Requests.Submit(t.Context(), giver, transfer(second))
	if !fault.Is(err, fault.KindConflict) || !strings.Contains(err.Error(), "team beta") || strings.ContainsAny(err.Error(), "37") {
		t.Errorf("the second transfer, for which beta has 3 of 7 free, is told: %v", err)
	}
}
