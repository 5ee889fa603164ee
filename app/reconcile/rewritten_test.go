package reconcile_test

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/monitor/forgewatch"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// inReviewOnANote returns a rig whose request is in review, on top of a commit that adds NOTES.md, and the clone that made that commit.
func inReviewOnANote(t *testing.T) (*rig, testrepo.Checkout) {
	t.Helper()
	g := newRig(t)
	person := testrepo.Clone(t, g.bare.Dir)
	person.Write("NOTES.md", "A password\n")
	person.Push()
	g.settle(request.InReview)
	return g, person
}

// prune has git drop what no branch holds. Sutler's caches may hold such objects for a while yet.
func (g *rig) prune() {
	g.bare.Git("reflog", "expire", "--expire=now", "--all")
	g.bare.Git("gc", "--quiet", "--prune=now")
}

func TestARequestLandsWithItsApprovalsOnARewrittenMain(t *testing.T) {
	rewrites := map[string]func(testrepo.Checkout){
		"a commit is amended": func(person testrepo.Checkout) {
			person.Write("NOTES.md", "No password\n")
			person.Git("commit", "--quiet", "--all", "--amend", "--no-edit")
		},
		"a commit is dropped": func(person testrepo.Checkout) { person.Git("reset", "--quiet", "--hard", "HEAD~") },
		"history starts anew": func(person testrepo.Checkout) {
			person.Git("checkout", "--quiet", "--orphan", "anew")
			person.Git("commit", "--quiet", "--message", "Start anew")
		},
	}
	for name, rewrite := range rewrites {
		t.Run(name, func(t *testing.T) {
			g, person := inReviewOnANote(t)
			g.approve()
			dropped := person.Git("rev-parse", "HEAD")
			rewrite(person)
			person.Git("push", "--quiet", "--force", "origin", "HEAD:main")
			g.prune()
			must(g.portal.Requests.MergeRequest(t.Context(), reviewer, 1))

			g.settle(request.Done)
			g.check(landedOnce)
			if strings.Contains(g.bare.Git("rev-list", "main"), dropped) {
				t.Error("the merge has brought the dropped commit back")
			}
			if changed := g.bare.Git("diff", "--name-only", person.Git("rev-parse", "HEAD"), "main"); changed != g.request().Slot.File {
				t.Errorf("the merge has changed %q", changed)
			}
		})
	}
}

func TestABranchInReviewLosesTheCommitsThatMainHasDropped(t *testing.T) {
	g, person := inReviewOnANote(t)
	watcher := forgewatch.New(g.worker.Env, g.worker.Appliers(), 0)
	look := func() {
		if err := watcher.Look(t.Context(), true); err != nil {
			t.Fatal(err)
		}
	}
	look()
	seal := g.request().Current.Plan.Seal
	person.Git("push", "--quiet", "--force", "origin", "HEAD~:main")
	look()
	g.settle(request.InReview)
	r := g.request()
	if changed := g.bare.Git("diff", "--name-only", "main..."+r.Branch().Name); changed != r.Slot.File || r.Current.Plan.Seal != seal {
		t.Errorf("the merge request changes %q, with the seal %s", changed, r.Current.Plan.Seal)
	}
}
