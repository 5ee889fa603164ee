package embedded_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge/embedded"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

func TestContract(t *testing.T) {
	forgetest.Run(t, func(t *testing.T) forgetest.Subject {
		repo, err := gitrepo.Import(filepath.Join(t.TempDir(), "repo.git"), testrepo.New(t, nil), func(*gitrepo.Repo) error { return nil })
		if err != nil {
			t.Fatal(err)
		}
		return forgetest.Subject{Forge: embedded.New(repo, storetest.Open(t, time.Now), time.Now), Repo: repo, Person: testrepo.Clone(t, repo.Dir())}
	})
}
