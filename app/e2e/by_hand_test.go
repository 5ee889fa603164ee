package e2e

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
)

// startLabels has a map whose real names come from a value, so that two entries can ask for one.
func startLabels(t *testing.T) *server {
	s := startHosts(t)
	repo := s.clone()
	repo.Replace("net/main.tf", `type = optional(string, "A")`, `type = optional(string, "A"), label = string`)
	repo.Replace("net/main.tf", `"${each.key}.`, `"${each.value.label}.`)
	repo.Replace("net/form.hcl", `name = "${var.name}.`, `name = "${var.label}.`)
	repo.Replace("net/form.hcl", `id = "${var.name}.`, `id = "${var.label}.`)
	repo.Push()
	return s
}

func TestNoImportSyncOrNeighbourReachesWhatIsSomeoneElses(t *testing.T) {
	t.Parallel()
	s := startLabels(t)
	s.land(s.await(s.submit(beta, s.wish("create", "dev/beta/host/b", `{"label": "betas", "ttl": 4242}`)), "in_review"), "done")
	r := s.await(s.submit(alpha, s.wish("import", "dev/alpha/host/a", `{"label": "betas"}`)), "held")
	contains(t, r.WaitingFor, "belongs to another resource")
	equal(t, "the page shows the other's values", strings.Contains(s.signIn(alpha).text("/requests/"+r.ID), "4242 →"), false)
	s.decide(alpha, "cancel", r, nil).expect(200)

	s.behindItsBack("POST", "record/theirs.dev.test", record("theirs.dev.test", 77))
	repo := s.clone()
	repo.Replace("net/dev.tfvars", `"betas"`, `"theirs"`)
	repo.Push()
	r = s.await(s.submit(beta, s.wish("sync", "dev/beta/host/b", `{}`)), "held")
	contains(t, r.WaitingFor, "theirs.dev.test has records already")
	s.decide(beta, "cancel", r, nil).expect(200)

	repo.Write("net/dev.tfvars", "zone = \"dev.test\"\nhosts = {}\n")
	repo.Push()
	contains(t, s.await(s.submit(alpha, s.wish("create", "dev/alpha/host/a", `{"label": "mine"}`)), "held").WaitingFor, "would also destroy another resource")
}

func TestAnEntryWithNoObjectOfItsOwnIsNeitherCalledSyncedNorLetGo(t *testing.T) {
	t.Parallel()
	s, resource := startHosts(t), "dev/alpha/host/a"
	repo := s.clone()
	repo.Replace("net/main.tf", "for_each = var.hosts", `for_each = { pool = { type = "A", ttl = 60 + length(var.hosts) } }`)
	repo.Push()
	r := s.await(s.askTo("create", resource), "held")
	s.decide(reviewer2, "accept", r, api.Consent{Seal: r.Seal}).expect(200)
	s.land(s.get(r), "done")
	equal(t, "sync", s.checked(resource).Sync, "synced")
	s.behindItsBack("DELETE", "record/pool.dev.test", "")
	equal(t, "sync once the pool has gone", s.checked(resource).Sync, "unknown")
	contains(t, s.await(s.askTo("forget", resource), "held").WaitingFor, "no object of its own to keep")
}

func TestRevertingASyncGoesBackToWhatWasAppliedAndDestroysNothingOlder(t *testing.T) {
	t.Parallel()
	s, resource := newPlain(t, "").start(), "dev/alpha/plain/a"
	file, state := "environments/"+resource+".tfvars", "/resources/"+resource+"/state"
	latest := func() int64 {
		return decode[[]api.StateVersion](s.call(admin, "GET", state, nil).expect(200))[0].Version
	}
	revert := func() api.Request {
		r := s.land(s.await(s.askTo("sync", resource), "in_review"), "failed")
		s.decide(alpha, "revert", r, nil).expect(200)
		return s.land(s.await(r, "in_review"), "cancelled")
	}
	repo := s.clone()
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
	s.land(s.inReview(resource, `{"url": "good"}`), "done")
	good := latest()
	repo = s.clone()
	repo.Replace(file, "good", "bad")
	repo.Push()
	revert()
	contains(t, s.onMainText(file), `"good"`)

	s.land(s.await(s.askTo("forget", resource), "in_review"), "done")
	s.call(admin, "POST", state+"/restore", api.Restoring{Version: good, Latest: latest(), Confirm: "a", Reason: "For a test"}).expect(204)
	repo = s.clone()
	repo.Write(file, `url = "bad"`)
	repo.Push()
	equal(t, "the revert of a file whose state is older", *revert().Plan, api.Plan{Forget: 2})
}
