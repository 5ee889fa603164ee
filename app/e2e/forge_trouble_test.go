package e2e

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
)

func (s sited) plans() int { return strings.Count(s.read("plans"), "plan") }

func TestForgeThatClosesAMergeRequestDuringItsPlanEndsTheRequest(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		for name, s := range map[string]sited{"polling": newSited(t, start, nil), "webhooks": newSited(t, start, nil).onlyWebhooks()} {
			s.open().hold("hold-plan")
			r := s.submit(alpha, s.wish("create", note, `{}`))
			eventually(t, "it is proposed and being planned", func() bool { r = s.get(r); return r.MergeRequest != nil && s.plans() == 1 })
			s.site.CloseMR(1)
			if name == "webhooks" {
				s.deliver(`{"action": "closed", "number": 1}`, hookSecret).expect(204)
				s.deliver(`{"action": "opened", "number": 1}`, hookSecret).expect(204)
			}
			s.await(r, "cancelled")
			s.release("hold-plan")
			s.land(s.inReview(note, `{}`), "done")
			equal(t, "the first request, by "+name, s.get(r).Phase, "cancelled")
		}
	})
}

func TestForgeDeliveriesAreCheckedAndOnlyEverWake(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s, told := newSited(t, start, nil).onlyWebhooks(), newReceiver(t, 200)
		s.tellWebhook("told", told)
		s.open()
		const lie = `{"action": "closed", "number": 1, "pull_request": {"number": 1, "merged": true}}`
		flood := func() {
			var all sync.WaitGroup
			for _, id := range []string{"a", "a", "b", "c"} {
				all.Go(func() {
					equal(t, "status", s.deliver(lie, hookSecret, "X-GitHub-Delivery", id, "X-Gitea-Delivery", id, "X-Gitlab-Event-UUID", id).status, 204)
				})
			}
			all.Wait()
		}
		r := s.submit(alpha, s.wish("create", note, `{}`))
		flood()
		r = s.await(r, "in_review")
		flood()
		s.approve(reviewer2, r).expect(200)
		flood()
		s.awaitComment(s.await(r, "done"), "Done")
		equal(t, "plans, with the final one", s.plans(), 2)
		equal(t, "effects", s.effects(), []string{"one"})
		equal(t, "notifications", told.types(t, 2), []string{"request.review", "request.done"})

		s.deliver(strings.Repeat(" ", 1<<20+1), hookSecret).expect(413)
		s.deliver(lie, "").expect(401)
		s.deliver(lie, "another secret").expect(401, "SUTLER_WEBHOOK_SECRET")
		_, err := s.command(s.scratch, "doctor")
		contains(t, fmt.Sprint(err), "had the wrong secret")
	})
}

func TestForgeRepliesThatAreLostDoubleNothing(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil).open()
		for _, call := range []string{forgetest.Pushing, forgetest.Opening, forgetest.Commenting, forgetest.Merging} {
			s.site.Line.Lose(call)
		}
		submit := func() api.Request {
			return decode[api.Request](s.call(alpha, "POST", "/requests", s.wish("create", note, `{}`), "Idempotency-Key", "once").expect(201))
		}
		r := submit()
		equal(t, "the second submission", submit().ID, r.ID)
		s.awaitComment(s.land(s.await(r, "in_review"), "done"), "Done")
		equal(t, "every reply was lost once", s.site.Line.Mend(), true)
		equal(t, "merge requests", len(s.site.MRs()), 1)
		equal(t, "effects", s.effects(), []string{"one"})
	})
}

func TestForgeOutageDelaysRequestsAndLosesNoneEvenAcrossARestart(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil).open()
		approved, cancelled, b := s.inReview(note, `{}`), s.inReview("dev/alpha/note/two", `{}`), s.signIn(admin)
		s.site.Line.SetDown(true)
		s.approve(reviewer2, approved).expect(200)
		s.decide(alpha, "cancel", cancelled, nil).expect(200)
		submitted := s.submit(alpha, s.wish("create", "dev/alpha/note/three", `{}`))
		for _, r := range []api.Request{approved, submitted} {
			eventually(t, r.Name+" has met the outage", func() bool { return strings.Contains(s.get(r).WaitingFor, "will try again by itself") })
		}
		s.stop(syscall.SIGTERM)
		s.start()
		eventually(t, "the admin is told", func() bool { return strings.Contains(b.text("/"), "cannot read the forge") })
		equal(t, "effects", s.effects(), []string{})

		s.site.Line.SetDown(false)
		s.await(approved, "done")
		s.await(submitted, "in_review")
		forgetest.Await(t, "the cancelled one is closed", func() bool { return s.mr(cancelled).State == forge.Closed })
		eventually(t, "the notice goes", func() bool { return !strings.Contains(b.text("/"), "cannot read the forge") })
	})
}

func TestAnAppsTokenIsRenewedBetweenSubmitAndMerge(t *testing.T) {
	t.Parallel()
	s := newSited(t, forgetest.StartGitHub, nil)
	hub := s.site.Hand.(*forgetest.FakeGitHub)
	// Sutler renews a token a minute before its end.
	r := s.connect(hub.InstallApp(s.site.Settings, time.Minute+2*time.Second)).open().inReview(note, `{}`)
	hub.ExpireTokens()
	s.awaitComment(s.land(r, "done"), "Done")
	absent(t, s.onDisk()+s.read("server.log"), forgetest.AppTokenPrefix)
}
