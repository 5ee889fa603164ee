package stories

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// startLabels has a map whose real names come from a value, so that two entries can ask for one.
func startLabels(t *testing.T) *Server {
	s := startHosts(t)
	repo := s.Clone()
	repo.Replace("net/main.tf", `type = optional(string, "A")`, `type = optional(string, "A"), label = string`)
	repo.Replace("net/main.tf", `"${each.key}.`, `"${each.value.label}.`)
	repo.Replace("net/form.hcl", `name = "${var.name}.`, `name = "${var.label}.`)
	repo.Replace("net/form.hcl", `id = "${var.name}.`, `id = "${var.label}.`)
	repo.Push()
	return s
}

func TestNoImportSyncOrNeighbourReachesWhatIsSomeoneElses(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := startLabels(t)
	s.Land(s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/host/b", `{"label": "betas", "ttl": 4242}`)), "in_review"), "done")
	r := s.Await(s.Submit(Alpha, s.Submission("import", "dev/alpha/host/a", `{"label": "betas"}`)), "held")
	Contains(t, r.WaitingFor, "belongs to another resource")
	Equal(t, "the page shows the other's values", strings.Contains(s.SignIn(Alpha).Text("/requests/"+r.ID), "4242 →"), false)
	s.Decide(Alpha, "cancel", r, nil).Expect(200)

	s.Tamper("POST", "record/theirs.dev.test", RecordJSON("theirs.dev.test", 77))
	repo := s.Clone()
	repo.Replace("net/dev.tfvars", `"betas"`, `"theirs"`)
	repo.Push()
	r = s.Await(s.Submit(Beta, s.Submission("sync", "dev/beta/host/b", `{}`)), "held")
	Contains(t, r.WaitingFor, "theirs.dev.test has records already")
	s.Decide(Beta, "cancel", r, nil).Expect(200)

	repo.Write("net/dev.tfvars", "zone = \"dev.test\"\nhosts = {}\n")
	repo.Push()
	Contains(t, s.Await(s.Submit(Alpha, s.Submission("create", "dev/alpha/host/a", `{"label": "mine"}`)), "held").WaitingFor, "would also destroy another resource")
}

func TestAnEntryWithNoObjectOfItsOwnIsNeitherCalledSyncedNorLetGo(t *testing.T) {
	t.Parallel()
	s, resource := startHosts(t), "dev/alpha/host/a"
	repo := s.Clone()
	repo.Replace("net/main.tf", "for_each = var.hosts", `for_each = { pool = { type = "A", ttl = 60 + length(var.hosts) } }`)
	repo.Push()
	r := s.Await(s.AskTo("create", resource), "held")
	s.Decide(Reviewer2, "accept", r, api.Consent{Seal: r.Seal}).Expect(200)
	s.Land(s.Get(r), "done")
	Equal(t, "sync", s.CheckDrift(resource).Sync, "synced")
	s.Tamper("DELETE", "record/pool.dev.test", "")
	Equal(t, "sync once the pool has gone", s.CheckDrift(resource).Sync, "unknown")
	Contains(t, s.Await(s.AskTo("forget", resource), "held").WaitingFor, "only a part of something that is shared")
}

func TestRevertingASyncGoesBackToWhatWasAppliedAndDestroysNothingOlder(t *testing.T) {
	t.Parallel()
	s, resource := newPlain(t, "").Start(), "dev/alpha/plain/a"
	file, state := "environments/"+resource+".tfvars", "/resources/"+resource+"/state"
	latest := func() int64 {
		return Decode[[]api.StateVersion](s.Call(Admin, "GET", state, nil).Expect(200))[0].Version
	}
	revert := func() api.Request {
		r := s.Land(s.Await(s.AskTo("sync", resource), "in_review"), "failed")
		s.Decide(Alpha, "revert", r, nil).Expect(200)
		return s.Land(s.Await(r, "in_review"), "cancelled")
	}
	repo := s.Clone()
	repo.Write("modules/plain/more.tf", `
resource "terraform_data" "picky" {
  input = var.url
  lifecycle {
    postcondition {
      condition     = self.output != "bad"
      error_message = "No."
    }
  }
}`)
	repo.Push()
	s.Land(s.InReview(resource, `{"url": "good"}`), "done")
	good := latest()
	repo = s.Clone()
	repo.Replace(file, "good", "bad")
	repo.Push()
	revert()
	Contains(t, s.OnMainText(file), `"good"`)

	s.Land(s.Await(s.AskTo("forget", resource), "in_review"), "done")
	s.Call(Admin, "POST", state+"/restore", api.Restoring{Version: good, Latest: latest(), Confirm: "a", Reason: "For a test"}).Expect(204)
	repo = s.Clone()
	repo.Write(file, `url = "bad"`)
	repo.Push()
	Equal(t, "the revert of a file whose state is older", *revert().Plan, api.Plan{Forget: 2})
}
