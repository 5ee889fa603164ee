package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

var newApprovals = flag.String("new-approvals", "", "Write testdata/half-approved/NAME for this engine, for later builds to land.")

// Each directory there has the data directory of one release, once for each engine, since a seal covers the engine's version.
// None is ever changed.
const halfApproved = "testdata/half-approved"

// engineName is such as "opentofu-v1.11.5".
func engineName(t *testing.T) string {
	version, err := run(t, "", nil, engine, "version")
	must(t, err)
	return strings.ToLower(strings.Join(strings.Fields(version)[:2], "-"))
}

func writeHalfApproved(t *testing.T, file string) {
	s := startNotes(t, scaffold.Files{
		"policies/note.rego":        []byte(notePolicy),
		"roots/store/prod.tfvars":   []byte("stores = {}\n"),
		"roots/store/a.auto.tfvars": []byte("region = \"north\"\n"),
		"roots/store/main.tf": []byte(`
variable "region" { type = string }
variable "stores" { type = map(object({ size = optional(number, 1) })) }
resource "terraform_data" "store" {
  for_each = var.stores
  input    = { size = each.value.size, region = var.region }
}`),
	})
	repo := s.clone()
	repo.Replace("sutler.hcl", `kind "note"`, `policy {
  waivers { groups = ["platform"] }
}
kind "store" {
  shared "prod" {
    root     = "roots/store"
    file     = "prod.tfvars"
    variable = "stores"
  }
}
kind "note"`)
	repo.Push()

	s.landInProd(s.inReview("prod/alpha/note/changed", `{"gpus": 1}`), "done")
	leased := s.wish("create", "prod/alpha/note/leased", `{"text": "short"}`)
	leased.ExpiresAt, leased.Ticket = "365 days", "OPS-1"
	waived := s.await(s.submit(alpha, s.wish("create", "prod/alpha/note/waived", `{"gpus": 9}`)), "held")
	s.decide(reviewer2, "waive", waived, api.Waiver{Seal: waived.Seal, Reason: "For the launch."}).expect(200)
	for _, r := range []api.Request{
		waived, s.submit(alpha, leased),
		s.submit(alpha, s.wish("update", "prod/alpha/note/changed", `{"gpus": 2}`)),
		s.submit(alpha, s.wish("create", "prod/alpha/store/entry", `{"size": 2}`)),
	} {
		s.approve(reviewer1, s.await(r, "in_review")).expect(200)
	}
	must(t, os.MkdirAll(filepath.Dir(file), 0o750))
	s.pack(file)
}

func TestRequestsThatAnEarlierReleaseLeftHalfApprovedLand(t *testing.T) {
	t.Parallel()
	own := engineName(t) + ".zip"
	if *newApprovals != "" {
		writeHalfApproved(t, filepath.Join(halfApproved, *newApprovals, own))
	}
	releases, err := filepath.Glob(filepath.Join(halfApproved, "*"))
	if err != nil || len(releases) == 0 {
		t.Fatal("there is no fixture", err)
	}
	for _, release := range releases {
		file := filepath.Join(release, own)
		_, err := os.Stat(file)
		sameEngine := err == nil
		if !sameEngine {
			file = filepath.Join(release, "opentofu-v1.11.5.zip")
		}
		s := newServer(t).forNotes()
		s.unpack(file)
		open := decode[[]api.Request](s.start().call(admin, "GET", "/requests?phase=open", nil).expect(200))
		equal(t, "how many requests are open", len(open), 4)
		for _, r := range open {
			s.landHalfApproved(r, sameEngine)
		}
	}
}

// landHalfApproved gives only the missing approval. With another engine the final plan has another seal, and needs both again.
func (s *server) landHalfApproved(r api.Request, sameEngine bool) {
	equal(s.t, "who has approved "+r.Name, r.ApprovedBy, []string{reviewer1})
	s.approve(reviewer2, r).expect(200)
	if r.Lease != nil && r.Lease.ExpiresAt.Before(time.Now()) {
		contains(s.t, s.await(r, "held").WaitingFor, "needs a new end")
		return
	}
	s.decide(reviewer2, "apply", r, api.Consent{Seal: r.Seal}).expect(200)
	if sameEngine {
		equal(s.t, "the approvals that "+r.Name+" landed with", s.await(r, "done").ApprovedBy, []string{reviewer1, reviewer2})
		return
	}
	if r.Policy.WaivedBy != "" {
		r = s.await(r, "held")
		s.decide(reviewer2, "waive", r, api.Waiver{Seal: r.Seal, Reason: "As before."}).expect(200)
	}
	s.landInProd(s.await(r, "in_review"), "done")
}
