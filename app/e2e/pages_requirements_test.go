//go:build lab

package e2e

import (
	"net/url"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// furnishRequirements has a request in prod wait for the second of its requirements, and returns the pages that show that.
func furnishRequirements(s *Server) []visit {
	repo := s.Clone()
	repo.Replace("sutler.hcl", `team "alpha" { groups = ["ml-alpha"] }`, `team "alpha" {
  groups = ["ml-alpha"]
  leads { groups = ["ml-alpha-leads"] }
}`)
	repo.Replace("sutler.hcl", `environment "prod" {`, `environment "prod" {
  require "lead" {
    team_leads = true
    first      = true
    teams      = ["alpha"]
    kinds      = ["dns"]
  }
  require "network" {
    groups  = ["network"]
    members = ["a-shared-mailbox-with-a-long-name@network-operations.example.com"]
    kinds   = ["dns"]
  }`)
	repo.Push()
	r := s.InReview("prod/alpha/dns/search", `{"records": ["192.0.2.8"]}`)
	s.DemoSignIn(AlphaLead).Post("/requests/"+r.ID+"/approve", url.Values{"seal": {r.Seal}}).Expect(303)
	return []visit{
		{"requirements", NetworkApprover, "/requests/" + r.ID},
		{"home-approver", NetworkApprover, "/"},
		{"who-is-asked", Alpha, "/new/dns?environment=prod"},
	}
}
