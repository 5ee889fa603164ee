package embedded_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/embedded"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAMergeRequestOutlastsItsCommits(t *testing.T) {
	for _, state := range []forge.State{forge.Open, forge.Closed, forge.Merged} {
		t.Run(string(state), func(t *testing.T) {
			t.Parallel()
			ctx, db := t.Context(), storetest.Open(t, time.Now)
			repo := must(gitrepo.Import(filepath.Join(t.TempDir(), "repo.git"), testrepo.New(t, nil), func(*gitrepo.Repo) error { return nil }))
			person, bare := testrepo.Clone(t, repo.Dir()), testrepo.Checkout{T: t, Dir: repo.Dir()}
			start := person.Git("rev-parse", "HEAD")
			person.Git("checkout", "--quiet", "-b", "change")
			person.Write("file", "text")
			head := person.Push()

			f := embedded.New(repo, db, time.Now)
			mr := must(f.Open(ctx, forge.Draft{Branch: "change", Title: "Change"}))
			if state == forge.Merged {
				must(f.Merge(ctx, forge.MergeOptions{Number: mr.Number, Branch: "change", Head: head}))
			}
			if state == forge.Closed {
				if err := f.Close(ctx, mr); err != nil {
					t.Fatal(err)
				}
			}
			bare.Git("update-ref", "refs/heads/main", start)
			bare.Git("branch", "--delete", "--force", "change")
			bare.Git("gc", "--quiet", "--prune=now")

			restarted := embedded.New(must(gitrepo.Open(repo.Dir())), db, time.Now)
			if open, err := restarted.List(ctx); err != nil || len(open) > 0 {
				t.Errorf("open are %v (%v)", open, err)
			}
			page, err := restarted.Page(ctx, mr.Number)
			if err != nil || !page.Pruned || page.Head != head || (page.State == forge.Merged) != (state == forge.Merged) {
				t.Errorf("the page is %+v (%v)", page, err)
			}
		})
	}
}
