package e2e

import (
	"path"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func sampleRequests(s *Server, query string) []api.Request {
	return Decode[[]api.Request](s.Call(Admin, "GET", "/requests?limit=100&"+query, nil).Expect(200))
}

// resourcesBySync counts the resources by what is known of their sync.
func resourcesBySync(s *Server) map[string]int {
	counts := map[string]int{}
	for _, resource := range Decode[[]api.Listed](s.Call(Admin, "GET", "/resources", nil).Expect(200)) {
		counts[s.Resource(resource.ID).Sync]++
	}
	return counts
}

func TestTheSampleCompanyIsRealAndIsMadeOnce(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	const beingMade, drifted = "The sample company is being made", "dev/alpha/bucket/ranker-checkpoints"
	s := NewServer(t, "--sample").Start()
	awaitOutput := func(words string) {
		Eventually(t, "the demo prints: "+words, func() bool { return strings.Contains(s.Read("server.log"), words) })
	}

	// A visitor takes the name that the sample would use last, and stops the demo half way.
	Contains(t, s.SignedOut().Text("/sign-in"), beingMade, "gamma-engineer")
	own := s.Submit("gamma-engineer", s.Submission("create", "dev/gamma/dns/labelling", `{"records": ["192.0.2.99"]}`))
	Eventually(t, "the first resource exists", func() bool { return len(sampleRequests(s, "phase=done")) > 0 })
	s.Stop(syscall.SIGINT)
	Contains(t, s.Read("server.log"), beingMade, "The sample company is not finished")
	s.Start()
	awaitOutput("sample company is ready")
	Contains(t, s.Read("server.log"), "The sample leaves dev/gamma/dns/labelling as it is")
	Equal(t, "omissions", strings.Count(s.Read("server.log"), "The sample leaves")+strings.Count(s.Read("server.log"), "could not"), 1)
	s.Land(s.Await(own, "in_review"), "done")

	type waiting struct {
		Phase     string
		Approvals int
		LosesData bool
	}
	open, states := map[string]api.Request{}, map[string]waiting{}
	for _, r := range sampleRequests(s, "phase=open") {
		open[r.Name] = r
		states[path.Join(r.Environment, r.Team, r.Kind, r.Name)] = waiting{r.Phase, len(r.ApprovedBy), r.LosesData}
	}
	Equal(t, "open requests", states, map[string]waiting{
		"dev/alpha/dns/mlflow":              {Phase: "in_review"},
		"dev/beta/bucket/eval-transcripts":  {Phase: "in_review"},
		"dev/gamma/bucket/augmented-photos": {Phase: "in_review"},
		"dev/beta/bucket/call-recordings":   {Phase: "in_review", LosesData: true},
		"prod/beta/quota/asr-serving":       {Phase: "in_review", Approvals: 1},
		"dev/alpha/quota/llm-reranker":      {Phase: "held"},
	})
	var speakers []string
	for _, event := range s.Detail(Alpha, open["llm-reranker"]).Events {
		if event.Note != "" && event.By != "Sutler" {
			speakers = append(speakers, event.By)
		}
	}
	Equal(t, "the thread", speakers, []string{Reviewer2, Alpha, Reviewer2})
	Equal(t, "resources", resourcesBySync(s), map[string]int{"synced": 14, "drifted": 1})
	Equal(t, "the drifted one", s.Resource(drifted).Sync, "drifted")
	ledger := Decode[api.Ledger](s.Call(Admin, "GET", "/ledger", nil).Expect(200))
	gpus := map[string][2]float64{}
	for _, pool := range ledger.Capacity {
		gpus[pool.Environment] = [2]float64{pool.Held, pool.Pending}
	}
	Equal(t, "GPUs held and pending", gpus, map[string][2]float64{"dev": {35, 16}, "prod": {4, 2}})
	Equal(t, "leases", len(ledger.Leases), 1)

	// The visitor withdraws one request and undoes the drift. The next start brings back neither.
	s.Decide(Alpha, "cancel", open["mlflow"], nil).Expect(200)
	s.Land(s.Await(s.AskTo("sync", drifted), "in_review"), "done")
	checkTheSamplesSecrets(s)
	requests := len(sampleRequests(s, ""))
	s.Stop(syscall.SIGINT)
	s.Remove("server.log")
	s.Start()
	Absent(t, s.SignedOut().Text("/sign-in"), beingMade)
	Equal(t, "the restored bucket, checked after a restart", s.CheckDrift(drifted).Sync, "synced")
	s.Land(open["call-recordings"], "done") // Its plan is from an earlier start.
	Equal(t, "requests after a restart", len(sampleRequests(s, "")), requests)
	Absent(t, s.Read("server.log"), "sample company")
}
