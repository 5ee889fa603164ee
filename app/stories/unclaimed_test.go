package stories

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// unclaimed lists each entry as its key, with the team that git names.
func unclaimed(s *Server) (list []string) {
	s.T.Helper()
	for _, u := range Decode[[]api.Unclaimed](s.Call(Admin, "GET", "/unclaimed", nil).Expect(200)) {
		list = append(list, strings.TrimSpace(u.Key+" "+u.Team))
	}
	return list
}

func TestAnAdminGivesEntriesToTeamsAndGitRemembersWhose(t *testing.T) {
	t.Parallel()
	s := StartStores(t, StoresFile, "stores = {\n  ML_Data = { size = 500 } # Past the limit since before it.\n  spare = {}\n  wrong = {}\n}\n")
	Equal(t, "unclaimed at first", unclaimed(s), []string{"ML_Data", "spare", "wrong"})
	claim := api.Claim{Environment: " Dev", Kind: "store", Key: "ML_Data", Team: "Alpha"}
	resource := Decode[api.Claimed](s.Call(Admin, "POST", "/unclaimed/claim", claim).Expect(200, "dev/alpha/store/ml-data-")).ID
	s.Call(Alpha, "GET", "/resources/"+resource, nil).Expect(200, `"size":500`, `"sync":"unknown"`)
	claim.Team = "beta"
	s.Call(Admin, "POST", "/unclaimed/claim", claim).Expect(409, "A team already has")
	claim.Key, claim.Team = "wrong", "gamma"
	s.Call(Admin, "POST", "/unclaimed/claim", claim).Expect(422, "body.team")

	b := s.SignIn(Admin)
	b.Post("/unclaimed/claim", url.Values{"environment": {"dev"}, "kind": {"store"}, "key": {"wrong"}, "team": {"beta"}}).Expect(303)
	b.Post("/resources/dev/beta/store/wrong/release", nil).Expect(303)
	s.Call(Beta, "GET", "/resources/dev/beta/store/wrong", nil).Expect(404)

	s.Land(accept(s, s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/store/asked", `{}`)), "held")), "done")
	Equal(t, "an output that a neighbour's apply brought", s.Output(resource, "uri"), "store://research/ML_Data")
	r := s.Await(s.Submit(Alpha, s.Submission("update", resource, `{"note": "ours"}`)), "in_review")
	s.Call(Admin, "POST", "/resources/"+resource+"/release", nil).Expect(409, "open request")
	s.Decide(Alpha, "cancel", r, nil).Expect(200)
	Equal(t, "unclaimed", unclaimed(s), []string{"spare", "wrong"})
	s.Stop(syscall.SIGTERM)

	// A new database, with only the repo left.
	fresh := NewServer(t).ForNotes()
	Must(t, os.CopyFS(filepath.Join(fresh.Data, "repo.git"), os.DirFS(s.Repo)))
	fresh.Start()
	Equal(t, "what git says", unclaimed(fresh), []string{"ML_Data alpha", "spare", "wrong", "asked beta"})
	fresh.Call(Admin, "POST", "/unclaimed/recover", nil).Expect(200, `"given":2`)
	Equal(t, "left after recovery", unclaimed(fresh), []string{"spare", "wrong"})
	fresh.Call(Alpha, "GET", "/resources/"+resource, nil).Expect(200)
	fresh.Call(Beta, "GET", "/resources/dev/beta/store/asked", nil).Expect(200)
}
