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
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

var newApprovals = flag.String("new-approvals", "", "Write testdata/half-approved/NAME for this engine, for later builds to land.")

// Each directory there has the data directory of one release, once for each engine, since a seal covers the engine's version.
// None is ever changed.
const halfApproved = "testdata/half-approved"

// engineName is such as "opentofu-v1.11.5".
func engineName(t *testing.T) string {
	version, err := Run(t, "", nil, EngineProgram(), "version")
	Must(t, err)
	return strings.ToLower(strings.Join(strings.Fields(version)[:2], "-"))
}

func writeHalfApproved(t *testing.T, file string) {
	s := StartNotes(t, scaffold.Files{
		"policies/note.rego":        []byte(NotePolicy),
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
	repo := s.Clone()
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

	s.LandInProd(s.InReview("prod/alpha/note/changed", `{"gpus": 1}`), "done")
	leased := s.Submission("create", "prod/alpha/note/leased", `{"text": "short"}`)
	leased.ExpiresAt, leased.Ticket = "365 days", "OPS-1"
	waived := s.Await(s.Submit(Alpha, s.Submission("create", "prod/alpha/note/waived", `{"gpus": 9}`)), "held")
	s.Decide(Reviewer2, "waive", waived, api.Waiver{Seal: waived.Seal, Reason: "For the launch."}).Expect(200)
	for _, r := range []api.Request{
		waived, s.Submit(Alpha, leased),
		s.Submit(Alpha, s.Submission("update", "prod/alpha/note/changed", `{"gpus": 2}`)),
		s.Submit(Alpha, s.Submission("create", "prod/alpha/store/entry", `{"size": 2}`)),
	} {
		s.Approve(Reviewer1, s.Await(r, "in_review")).Expect(200)
	}
	Must(t, os.MkdirAll(filepath.Dir(file), 0o750))
	pack(s, file)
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
		s := NewServer(t).ForNotes()
		unpack(s, file)
		open := Decode[[]api.Request](s.Start().Call(Admin, "GET", "/requests?phase=open", nil).Expect(200))
		Equal(t, "how many requests are open", len(open), 4)
		for _, r := range open {
			landHalfApproved(s, r, sameEngine)
		}
	}
}

// landHalfApproved gives only the missing approval. With another engine the final plan has another seal, and needs both again.
func landHalfApproved(s *Server, r api.Request, sameEngine bool) {
	Equal(s.T, "who has approved "+r.Name, r.ApprovedBy, []string{Reviewer1})
	s.Approve(Reviewer2, r).Expect(200)
	if r.Lease != nil && r.Lease.ExpiresAt.Before(time.Now()) {
		Contains(s.T, s.Await(r, "held").WaitingFor, "needs a new end")
		return
	}
	s.Decide(Reviewer2, "apply", r, api.Consent{Seal: r.Seal}).Expect(200)
	if sameEngine {
		Equal(s.T, "the approvals that "+r.Name+" landed with", s.Await(r, "done").ApprovedBy, []string{Reviewer1, Reviewer2})
		return
	}
	if r.Policy.WaivedBy != "" {
		r = s.Await(r, "held")
		s.Decide(Reviewer2, "waive", r, api.Waiver{Seal: r.Seal, Reason: "As before."}).Expect(200)
	}
	s.LandInProd(s.Await(r, "in_review"), "done")
}
