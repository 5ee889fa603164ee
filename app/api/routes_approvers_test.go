package api_test

import (
	"slices"
	"strings"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// approvers are four more visitors. Each gets what another visitor gets, except in the routes of approverTable.
var approvers = []struct{ who, like string }{
	{AlphaLead, Alpha},
	{NetworkApprover, Newcomer},  // The requests ask for their approval.
	{SecurityApprover, Newcomer}, // Only requests in prod do.
	{BetaReviewer, ProdReviewer}, // They review everywhere, but only for team beta.
}

// A dash means no exception.
const approverTable = `
                                                    lead asked unasked beta's
GET  /inbox                                         200  200   200     -
GET  /inbox/next                                    303  303   303     -
GET  /inbox/approve                                 200  200   200     -
POST /inbox/approve                                 422  422   422     -
GET  /requests/:id                                  -    200   -       -
GET  /requests/:id/live                             -    200   -       -
GET  /requests/:id/runs/:run                        -    200   -       -
GET  /requests/:id/runs/:run/log                    -    200   -       -
GET  /merge-requests/:number                        -    200   -       -
GET  /requests/:id/amend                            -    403   -       -
POST /requests/:id/amend                            -    403   -       -
POST /requests/:id/approve                          303  303   -       -
POST /requests/:id/reject                           422  422   -       -
POST /requests/:id/request-changes                  422  422   -       -
POST /requests/:id/comment                          -    422   -       -
POST /requests/:id/waive                            -    403   -       -
POST /requests/:id/accept                           -    403   -       -
POST /requests/:id/apply                            -    403   -       -
POST /requests/:id/cancel                           -    403   -       -
POST /requests/:id/revert                           -    403   -       -
POST /requests/:id/forget                           -    403   -       -
POST /requests/:id/import                           -    403   -       -
POST /requests/:id/unlock                           -    403   -       -
POST /requests/:id/retry                            -    403   -       -
GET  /bundles/:id                                   -    200   -       -
GET  /bundles/:id/live                              -    200   -       -
GET  /bundles/:id/promote                           -    403   -       -
POST /bundles/:id/approve                           409  409   -       -
POST /bundles/:id/reject                            409  409   -       -
POST /bundles/:id/apply                             -    403   -       -
POST /bundles/:id/cancel                            -    403   -       -
POST /bundles/:id/undo                              -    403   -       -
POST /bundles/:id/retry                             -    403   -       -
POST /bundles/:id/promote                           -    403   -       -
POST /bundles/:id/extend                            -    403   -       -
POST /bundles/:id/delete                            -    403   -       -
GET  /api/v1/bundles/:id                            -    200   -       -
GET  /api/v1/bundles/:id/outputs                    -    200   -       -
POST /api/v1/bundles/:id/approve                    409  409   -       -
POST /api/v1/bundles/:id/reject                     409  409   -       -
POST /api/v1/bundles/:id/apply                      -    403   -       -
POST /api/v1/bundles/:id/cancel                     -    403   -       -
POST /api/v1/bundles/:id/undo                       -    403   -       -
POST /api/v1/bundles/:id/retry                      -    403   -       -
POST /api/v1/bundles/:id/promote                    -    403   -       -
POST /api/v1/bundles/:id/extend                     -    403   -       -
POST /api/v1/bundles/:id/delete                     -    403   -       -
GET  /teams                                         -    -     -       303
GET  /teams/:team                                   -    -     -       404
GET  /teams/:team/transfer                          -    -     -       404
POST /teams/:team/transfer                          -    -     -       404
POST /teams/:team/delete                            -    -     -       404
POST /teams/:team/forget                            -    -     -       404
POST /api/v1/teams/:team/requests                   -    -     -       404
GET  /teams/:team/endpoints                         -    -     -       404
GET  /api/v1/requests/:id                           -    200   -       -
GET  /api/v1/requests/:id/detail                    -    200   -       -
POST /api/v1/requests/:id/approve                   409  409   -       -
POST /api/v1/requests/:id/reject                    422  422   -       -
POST /api/v1/requests/:id/request-changes           422  422   -       -
POST /api/v1/requests/:id/comment                   -    422   -       -
POST /api/v1/requests/:id/amend                     -    403   -       -
POST /api/v1/requests/:id/waive                     -    403   -       -
POST /api/v1/requests/:id/accept                    -    403   -       -
POST /api/v1/requests/:id/apply                     -    403   -       -
POST /api/v1/requests/:id/cancel                    -    403   -       -
POST /api/v1/requests/:id/revert                    -    403   -       -
POST /api/v1/requests/:id/forget                    -    403   -       -
POST /api/v1/requests/:id/import                    -    403   -       -
POST /api/v1/requests/:id/unlock                    -    403   -       -
POST /api/v1/requests/:id/retry                     -    403   -       -
GET  /api/v1/teams/:team/endpoints                  -    -     -       404
POST /service-accounts                              422  -     -       -
POST /service-accounts/:team/:account/change        303  -     -       -
POST /service-accounts/:team/:account/resume        303  -     -       -
POST /service-accounts/:team/:account/delete        303  -     -       -
POST /service-accounts/:team/:account/tokens        422  -     -       -
POST /api/v1/service-accounts                       422  -     -       -
POST /api/v1/service-accounts/:team/:account/change 200  -     -       -
POST /api/v1/service-accounts/:team/:account/resume 204  -     -       -
POST /api/v1/service-accounts/:team/:account/delete 204  -     -       -`

// approverRows has the statuses of approverTable by method and route.
func approverRows() map[string][]string {
	rows := map[string][]string{}
	for _, row := range strings.Split(approverTable, "\n")[2:] {
		cells := strings.Fields(row)
		rows[cells[0]+" "+cells[1]] = cells[2:]
	}
	return rows
}

func allVisitors() []string {
	all := slices.Clone(visitors)
	for _, approver := range approvers {
		all = append(all, approver.who)
	}
	return all
}

// statusFor returns what a visitor should get in a row of routeTable.
func statusFor(who string, cells []string) string {
	exceptions := approverRows()[cells[0]+" "+cells[1]]
	for i, approver := range approvers {
		switch {
		case approver.who != who:
		case exceptions != nil && exceptions[i] != "-":
			return exceptions[i]
		default:
			return statusFor(approver.like, cells)
		}
	}
	return cells[2+slices.Index(visitors, who)]
}

// addApprovers gives the approvers their roles, and has them sign in.
func addApprovers(s *Server) {
	repo := s.Clone()
	repo.Replace("sutler.hcl", `team "alpha" { groups = ["ml-alpha"] }`, AlphaWithLeads+`
reviewers {
  groups = ["beta-platform"]
  teams  = ["beta"]
}`)
	repo.Replace("sutler.hcl", `environment "dev" {}`, `environment "dev" {
  require "lead" {
    team_leads = true
    teams      = ["alpha"]
  }
  require "network" { groups = ["network"] }
}`)
	repo.Replace("sutler.hcl", `environment "prod" {`, `environment "prod" {
  require "security" { groups = ["security"] }`)
	repo.Push()
	s.SignInApprovers(AlphaLead, NetworkApprover, SecurityApprover, BetaReviewer)
}
