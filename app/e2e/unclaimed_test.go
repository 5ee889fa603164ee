package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
)

// unclaimed lists each entry as its key, with the team that git names.
func (s *server) unclaimed() (list []string) {
	s.t.Helper()
	for _, u := range decode[[]api.Unclaimed](s.call(admin, "GET", "/unclaimed", nil).expect(200)) {
		list = append(list, strings.TrimSpace(u.Key+" "+u.Team))
	}
	return list
}

func TestAnAdminGivesEntriesToTeamsAndGitRemembersWhose(t *testing.T) {
	t.Parallel()
	s := startStores(t, storesFile, "stores = {\n  ML_Data = { size = 500 } # Past the limit since before it.\n  spare = {}\n  wrong = {}\n}\n")
	equal(t, "unclaimed at first", s.unclaimed(), []string{"ML_Data", "spare", "wrong"})
	claim := api.Claim{Environment: " Dev", Kind: "store", Key: "ML_Data", Team: "Alpha"}
	resource := decode[api.Claimed](s.call(admin, "POST", "/unclaimed/claim", claim).expect(200, "dev/alpha/store/ml-data-")).ID
	s.call(alpha, "GET", "/resources/"+resource, nil).expect(200, `"size":500`, `"sync":"unknown"`)
	claim.Team = "beta"
	s.call(admin, "POST", "/unclaimed/claim", claim).expect(409, "A team already has")
	claim.Key, claim.Team = "wrong", "gamma"
	s.call(admin, "POST", "/unclaimed/claim", claim).expect(422, "body.team")

	b := s.signIn(admin)
	b.post("/unclaimed/claim", url.Values{"environment": {"dev"}, "kind": {"store"}, "key": {"wrong"}, "team": {"beta"}}).expect(303)
	b.post("/resources/dev/beta/store/wrong/release", nil).expect(303)
	s.call(beta, "GET", "/resources/dev/beta/store/wrong", nil).expect(404)

	s.land(s.accept(s.await(s.submit(beta, s.wish("create", "dev/beta/store/asked", `{}`)), "held")), "done")
	equal(t, "an output that a neighbour's apply brought", s.output(resource, "uri"), "store://research/ML_Data")
	r := s.await(s.submit(alpha, s.wish("update", resource, `{"note": "ours"}`)), "in_review")
	s.call(admin, "POST", "/resources/"+resource+"/release", nil).expect(409, "open request")
	s.decide(alpha, "cancel", r, nil).expect(200)
	equal(t, "unclaimed", s.unclaimed(), []string{"spare", "wrong"})
	s.stop(syscall.SIGTERM)

	// A new database, with only the repo left.
	fresh := newServer(t).forNotes()
	must(t, os.CopyFS(filepath.Join(fresh.data, "repo.git"), os.DirFS(s.Repo)))
	fresh.start()
	equal(t, "what git says", fresh.unclaimed(), []string{"ML_Data alpha", "spare", "wrong", "asked beta"})
	fresh.call(admin, "POST", "/unclaimed/recover", nil).expect(200, `"given":2`)
	equal(t, "left after recovery", fresh.unclaimed(), []string{"spare", "wrong"})
	fresh.call(alpha, "GET", "/resources/"+resource, nil).expect(200)
	fresh.call(beta, "GET", "/resources/dev/beta/store/asked", nil).expect(200)
}
