package stories

import (
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func plans(s OnForge) int { return s.Engine.Count("plan") }

func TestForgeThatClosesAMergeRequestDuringItsPlanEndsTheRequest(t *testing.T) {
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		for name, s := range map[string]OnForge{"polling": NewOnForge(t, start, nil), "webhooks": NewOnForge(t, start, nil).OnlyWebhooks()} {
			s.Open().Engine.Hold("plan")
			r := s.Submit(Alpha, s.Submission("create", Note, `{}`))
			Eventually(t, "it is proposed and being planned", func() bool { r = s.Get(r); return r.MergeRequest != nil && plans(s) == 1 })
			s.Site.CloseMR(1)
			if name == "webhooks" {
				s.Deliver(`{"action": "closed", "number": 1}`, HookSecret).Expect(204)
				s.Deliver(`{"action": "opened", "number": 1}`, HookSecret).Expect(204)
			}
			s.Await(r, "cancelled")
			s.Engine.Release("plan")
			s.Land(s.InReview(Note, `{}`), "done")
			Equal(t, "the first request, by "+name, s.Get(r).Phase, "cancelled")
		}
	})
}

func TestForgeDeliveriesAreCheckedAndOnlyEverWake(t *testing.T) {
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s, told := NewOnForge(t, start, nil).OnlyWebhooks(), NewReceiver(t, 200)
		s.AddWebhook("told", told)
		s.Open()
		const lie = `{"action": "closed", "number": 1, "pull_request": {"number": 1, "merged": true}}`
		flood := func() {
			var all sync.WaitGroup
			for _, id := range []string{"a", "a", "b", "c"} {
				all.Go(func() {
					Equal(t, "status", s.Deliver(lie, HookSecret, "X-GitHub-Delivery", id, "X-Gitea-Delivery", id, "X-Gitlab-Event-UUID", id).Status, 204)
				})
			}
			all.Wait()
		}
		r := s.Submit(Alpha, s.Submission("create", Note, `{}`))
		flood()
		r = s.Await(r, "in_review")
		flood()
		s.Approve(Reviewer2, r).Expect(200)
		flood()
		s.AwaitComment(s.Await(r, "done"), "Done")
		Equal(t, "plans, with the final one", plans(s), 2)
		Equal(t, "effects", s.Effects(), []string{"one"})
		Equal(t, "notifications", told.Types(t, 2), []string{"request.review", "request.done"})

		s.Deliver(strings.Repeat(" ", 1<<20+1), HookSecret).Expect(413)
		s.Deliver(lie, "").Expect(401)
		s.Deliver(lie, "another secret").Expect(401, "SUTLER_WEBHOOK_SECRET")
		_, err := s.Command(s.Scratch, "doctor")
		Contains(t, fmt.Sprint(err), "had the wrong secret")
	})
}

func TestForgeRepliesThatAreLostDoubleNothing(t *testing.T) {
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewOnForge(t, start, nil).Open()
		for _, call := range []string{forgetest.Pushing, forgetest.Opening, forgetest.Commenting, forgetest.Merging} {
			s.Site.Line.Lose(call)
		}
		submit := func() api.Request {
			return Decode[api.Request](s.Call(Alpha, "POST", "/requests", s.Submission("create", Note, `{}`), "Idempotency-Key", "once").Expect(201))
		}
		r := submit()
		Equal(t, "the second submission", submit().ID, r.ID)
		s.AwaitComment(s.Land(s.Await(r, "in_review"), "done"), "Done")
		Equal(t, "every reply was lost once", s.Site.Line.Mend(), true)
		Equal(t, "merge requests", len(s.Site.MRs()), 1)
		Equal(t, "effects", s.Effects(), []string{"one"})
	})
}

func TestForgeOutageDelaysRequestsAndLosesNoneEvenAcrossARestart(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewOnForge(t, start, nil).Open()
		approved, cancelled, b := s.InReview(Note, `{}`), s.InReview("dev/alpha/note/two", `{}`), s.SignIn(Admin)
		s.Site.Line.SetDown(true)
		s.Approve(Reviewer2, approved).Expect(200)
		s.Decide(Alpha, "cancel", cancelled, nil).Expect(200)
		submitted := s.Submit(Alpha, s.Submission("create", "dev/alpha/note/three", `{}`))
		for _, r := range []api.Request{approved, submitted} {
			Eventually(t, r.Name+" has met the outage", func() bool { return strings.Contains(s.Get(r).WaitingFor, "will try again by itself") })
		}
		s.Stop(syscall.SIGTERM)
		s.Start()
		Eventually(t, "the admin is told", func() bool { return strings.Contains(b.Text("/"), "cannot reach the git server") })
		Equal(t, "effects", s.Effects(), []string{})

		s.Site.Line.SetDown(false)
		s.Await(approved, "done")
		s.Await(submitted, "in_review")
		forgetest.Await(t, "the cancelled one is closed", func() bool { return s.MR(cancelled).State == forge.Closed })
		Eventually(t, "the notice goes", func() bool { return !strings.Contains(b.Text("/"), "cannot reach the git server") })
	})
}

func TestAnAppsTokenIsRenewedBetweenSubmitAndMerge(t *testing.T) {
	t.Parallel()
	s := NewOnForge(t, forgetest.StartGitHub, nil)
	hub := s.Site.Hand.(*forgetest.FakeGitHub)
	// Sutler renews a token a minute before its end.
	r := s.Connect(hub.InstallApp(s.Site.Settings, time.Minute+2*time.Second)).Open().InReview(Note, `{}`)
	hub.ExpireTokens()
	s.AwaitComment(s.Land(r, "done"), "Done")
	Absent(t, s.OnDisk()+s.Read("server.log"), forgetest.AppTokenPrefix)
}
