package api_test

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// The columns of the table. The last three are tokens, which are worth nothing to a page: two teams', and that of a service account
// with every action.
var visitors = []string{
	"signed out", Newcomer, Alpha, Beta, Reviewer2, ProdReviewer, Admin, Auditor, "alpha's CI", "beta's CI", "alpha's service account",
}

// Every route, aimed at what team alpha has in dev, with the status that each visitor gets. A post
// that is allowed meets a closed request (409) or bad input (422), so that the walk changes little.
// It goes from the top, and ends with the routes that take access away.
const routeTable = `
                                                             out new alp bet rev prd adm aud aCI bCI aSA
GET  /healthz                                                200 200 200 200 200 200 200 200 200 200 200
GET  /metrics                                                200 200 200 200 200 200 200 200 200 200 200
HEAD /healthz                                                200 200 200 200 200 200 200 200 200 200 200
GET  /readyz                                                 200 200 200 200 200 200 200 200 200 200 200
HEAD /readyz                                                 200 200 200 200 200 200 200 200 200 200 200
GET  /static/*                                               200 200 200 200 200 200 200 200 200 200 200
GET  /api/openapi.json                                       200 200 200 200 200 200 200 200 200 200 200
GET  /api/openapi.yaml                                       200 200 200 200 200 200 200 200 200 200 200
GET  /api/openapi-3.0.json                                   200 200 200 200 200 200 200 200 200 200 200
GET  /api/openapi-3.0.yaml                                   200 200 200 200 200 200 200 200 200 200 200
GET  /api/docs                                               200 200 200 200 200 200 200 200 200 200 200
GET  /sign-in                                                200 200 200 200 200 200 200 200 200 200 200
GET  /auth/start                                             303 303 303 303 303 303 303 303 303 303 303
GET  /auth/callback                                          401 401 401 401 401 401 401 401 401 401 401
GET  /auth/link                                              200 200 200 200 200 200 200 200 200 200 200
POST /auth/link                                              401 401 401 401 401 401 401 401 401 401 401
POST /webhook                                                404 404 404 404 404 404 404 404 404 404 404
POST /demo/sign-in                                           404 404 404 404 404 404 404 404 404 404 404
GET  /                                                       303 200 200 200 200 200 200 200 303 303 303
GET  /profile                                                303 200 200 200 200 200 200 200 303 303 303
GET  /new/:kind                                              303 404 200 200 404 404 404 404 303 303 303
POST /new/:kind                                              401 404 422 403 404 404 404 404 401 401 401
GET  /import/:kind                                           303 404 422 422 404 404 404 404 303 303 303
POST /import/:kind                                           401 404 422 403 404 404 404 404 401 401 401
GET  /inbox                                                  303 403 403 403 200 200 200 200 303 303 303
GET  /inbox/next                                             303 403 403 403 303 303 303 303 303 303 303
GET  /inbox/approve                                          303 403 403 200 200 200 200 200 303 303 303
POST /inbox/approve                                          401 403 403 422 422 422 422 422 401 401 401
GET  /requests                                               303 200 200 200 200 200 200 200 303 303 303
GET  /requests/:id                                           303 404 200 404 200 404 200 200 303 303 303
GET  /requests/:id/live                                      303 404 200 404 200 404 200 200 303 303 303
GET  /requests/:id/runs/:run                                 303 404 200 404 200 404 200 200 303 303 303
GET  /requests/:id/runs/:run/log                             303 404 200 404 200 404 200 200 303 303 303
GET  /requests/:id/amend                                     303 404 409 404 403 404 403 403 303 303 303
POST /requests/:id/amend                                     401 404 409 404 403 404 403 403 401 401 401
GET  /requests/:id/again                                     303 404 409 404 403 404 403 403 303 303 303
POST /requests/:id/approve                                   401 404 403 404 303 404 403 403 401 401 401
POST /requests/:id/waive                                     401 404 403 404 403 404 403 403 401 401 401
GET  /ledger                                                 303 200 200 200 200 200 200 200 303 303 303
POST /resources/:env/:team/:kind/:name/leases/:lease/extend  401 404 404 404 403 404 403 403 401 401 401
POST /requests/:id/accept                                    401 404 403 404 409 404 403 403 401 401 401
POST /requests/:id/apply                                     401 404 403 404 409 404 403 403 401 401 401
POST /requests/:id/reject                                    401 404 403 404 422 404 403 403 401 401 401
POST /requests/:id/request-changes                           401 404 403 404 422 404 403 403 401 401 401
POST /requests/:id/comment                                   401 404 422 404 422 404 422 403 401 401 401
POST /requests/:id/cancel                                    401 404 409 404 403 404 409 403 401 401 401
POST /requests/:id/revert                                    401 404 409 404 403 404 409 403 401 401 401
POST /requests/:id/forget                                    401 404 409 404 403 404 409 403 401 401 401
POST /requests/:id/import                                    401 404 409 404 403 404 403 403 401 401 401
POST /requests/:id/unlock                                    401 404 403 404 403 404 409 403 401 401 401
POST /requests/:id/retry                                     401 404 409 404 409 404 409 403 401 401 401
GET  /bundles                                                303 200 200 200 200 200 200 200 303 303 303
GET  /new-bundle/:bundle                                     303 404 200 200 404 404 404 404 303 303 303
POST /new-bundle/:bundle                                     401 404 422 403 404 404 404 404 401 401 401
GET  /bundles/:id                                            303 404 200 404 200 404 200 200 303 303 303
GET  /bundles/:id/live                                       303 404 200 404 200 404 200 200 303 303 303
GET  /bundles/:id/promote                                    303 404 409 404 403 404 403 403 303 303 303
POST /bundles/:id/promote                                    401 404 409 404 403 404 403 403 401 401 401
POST /bundles/:id/extend                                     401 404 409 404 403 404 403 403 401 401 401
POST /bundles/:id/delete                                     401 404 409 404 403 404 403 403 401 401 401
POST /bundles/:id/approve                                    401 404 403 404 409 404 403 403 401 401 401
POST /bundles/:id/apply                                      401 404 403 404 409 404 403 403 401 401 401
POST /bundles/:id/reject                                     401 404 403 404 409 404 403 403 401 401 401
POST /bundles/:id/cancel                                     401 404 409 404 403 404 409 403 401 401 401
POST /bundles/:id/undo                                       401 404 409 404 403 404 409 403 401 401 401
POST /bundles/:id/retry                                      401 404 409 404 409 404 409 403 401 401 401
GET  /api/v1/catalog/bundles                                 401 200 200 200 200 200 200 200 200 200 200
GET  /api/v1/bundles                                         401 200 200 200 200 200 200 200 200 200 200
POST /api/v1/bundles                                         401 403 422 403 403 403 403 403 403 403 422
GET  /api/v1/bundles/:id                                     401 404 200 404 200 404 200 200 200 404 200
GET  /api/v1/bundles/:id/outputs                             401 404 200 404 200 404 200 200 200 404 200
POST /api/v1/bundles/:id/promote                             401 404 409 404 403 404 403 403 403 404 409
POST /api/v1/bundles/:id/extend                              401 404 409 404 403 404 403 403 403 404 409
POST /api/v1/bundles/:id/delete                              401 404 409 404 403 404 403 403 403 404 409
POST /api/v1/bundles/:id/approve                             401 404 403 404 409 404 403 403 403 404 403
POST /api/v1/bundles/:id/apply                               401 404 403 404 409 404 403 403 403 404 403
POST /api/v1/bundles/:id/reject                              401 404 403 404 409 404 403 403 403 404 403
POST /api/v1/bundles/:id/cancel                              401 404 409 404 403 404 409 403 403 404 409
POST /api/v1/bundles/:id/undo                                401 404 409 404 403 404 409 403 403 404 409
POST /api/v1/bundles/:id/retry                               401 404 409 404 409 404 409 403 403 404 409
GET  /merge-requests/:number                                 303 404 200 404 200 404 200 200 303 303 303
GET  /hand-written                                           303 403 403 403 200 200 200 200 303 303 303
GET  /hand-written/:number                                   303 403 403 403 404 404 404 404 303 303 303
POST /hand-written/:number/release                           401 403 403 403 404 404 404 404 401 401 401
POST /api/v1/applier/commits/:commit/plan                    401 403 403 403 403 403 403 403 403 403 403
POST /api/v1/applier/commits/:commit/gate                    401 403 403 403 403 403 403 403 403 403 403
POST /api/v1/applier/commits/:commit/outputs                 401 403 403 403 403 403 403 403 403 403 403
POST /api/v1/applier/commits/:commit/result                  401 403 403 403 403 403 403 403 403 403 403
GET  /teams                                                  303 200 303 303 200 200 200 200 303 303 303
GET  /teams/:team                                            303 404 200 404 200 200 200 200 303 303 303
GET  /teams/:team/endpoints                                  303 404 200 404 200 200 200 200 303 303 303
GET  /resources                                              303 200 200 200 200 200 200 200 303 303 303
GET  /resources/:env/:team/:kind/:name                       303 404 200 404 200 404 200 200 303 303 303
GET  /resources/:env/:team/:kind/:name/change                303 403 200 403 403 403 403 403 303 303 303
POST /resources/:env/:team/:kind/:name/change                401 403 422 403 403 403 403 403 401 401 401
POST /resources/:env/:team/:kind/:name/end-access            401 404 422 404 403 404 403 403 401 401 401
POST /resources/:env/:team/:kind/:name/sync                  401 403 409 403 409 403 409 403 401 401 401
GET  /resources/:env/:team/:kind/:name/transfer              303 403 200 403 403 403 403 403 303 303 303
POST /resources/:env/:team/:kind/:name/transfer              401 403 422 403 403 403 403 403 401 401 401
GET  /teams/:team/transfer                                   303 404 200 404 403 403 403 403 303 303 303
POST /teams/:team/transfer                                   401 404 422 404 403 403 403 403 401 401 401
POST /teams/:team/delete                                     401 404 403 404 403 403 403 403 401 401 401
POST /teams/:team/forget                                     401 404 403 404 403 403 403 403 401 401 401
POST /resources/:env/:team/:kind/:name/delete                401 403 422 403 403 403 403 403 401 401 401
POST /resources/:env/:team/:kind/:name/release               401 404 403 404 403 404 409 403 401 401 401
POST /resources/:env/:team/:kind/:name/forget                401 403 422 403 403 403 403 403 401 401 401
GET  /resources/:env/:team/:kind/:name/promote               303 404 200 404 403 404 403 403 303 303 303
POST /resources/:env/:team/:kind/:name/promote               401 404 422 404 403 404 403 403 401 401 401
GET  /resources/:env/:team/:kind/:name/roll-back/:id         303 403 200 403 403 403 403 403 303 303 303
POST /resources/:env/:team/:kind/:name/roll-back/:id         401 403 422 403 403 403 403 403 401 401 401
GET  /resources/:env/:team/:kind/:name/keep                  303 403 409 403 403 403 403 403 303 303 303
POST /resources/:env/:team/:kind/:name/keep                  401 403 409 403 403 403 403 403 401 401 401
GET  /resources/:env/:team/:kind/:name/history               303 404 200 404 200 404 200 200 303 303 303
POST /resources/:env/:team/:kind/:name/rotate                401 403 409 403 403 403 403 403 401 401 401
POST /resources/:env/:team/:kind/:name/secrets/:output/reveal 401 404 404 404 403 404 403 403 401 401 401
POST /api/v1/resources/:env/:team/:kind/:name/rotate         401 403 409 403 403 403 403 403 403 403 409
POST /api/v1/resources/:env/:team/:kind/:name/secrets/:output/reveal 401 404 404 404 403 404 403 403 403 404 403
POST /resources/:env/:team/:kind/:name/refresh               401 404 303 404 303 404 303 403 401 401 401
GET  /resources/:env/:team/:kind/:name/state                 303 403 403 403 403 403 200 403 303 303 303
GET  /resources/:env/:team/:kind/:name/state/:version        303 403 403 403 403 403 200 403 303 303 303
POST /resources/:env/:team/:kind/:name/state/restore         401 403 403 403 403 403 422 403 401 401 401
GET  /attention                                              303 200 200 200 200 200 200 200 303 303 303
POST /attention/sync                                         401 422 422 422 422 422 422 422 401 401 401
GET  /operations                                             303 403 403 403 403 403 200 200 303 303 303
POST /freezes                                                401 403 403 403 403 403 422 403 401 401 401
POST /freezes/:freeze/lift                                   401 403 403 403 403 403 303 403 401 401 401
GET  /unclaimed                                              303 403 403 403 403 403 200 200 303 303 303
POST /unclaimed/claim                                        401 403 403 403 403 403 404 403 401 401 401
POST /unclaimed/recover                                      401 403 403 403 403 403 303 403 401 401 401
GET  /notifications                                          303 200 200 200 200 200 200 200 303 303 303
GET  /notifications/count                                    303 200 200 200 200 200 200 200 303 303 303
POST /notifications/read                                     401 303 303 303 303 303 303 303 401 401 401
POST /notifications/mail                                     401 303 303 303 303 303 303 303 401 401 401
GET  /overview                                               303 403 403 403 403 403 200 200 303 303 303
POST /targets/:target/test                                   401 403 403 403 403 403 404 403 401 401 401
POST /targets/:target/resend                                 401 403 403 403 403 403 404 403 401 401 401
GET  /people                                                 303 403 403 403 403 403 200 200 303 303 303
GET  /audit                                                  303 403 403 403 403 403 200 200 303 303 303
GET  /audit/export                                           303 403 403 403 403 403 200 200 303 303 303
GET  /tokens                                                 303 200 200 200 200 200 200 200 303 303 303
POST /tokens                                                 401 403 422 403 403 403 403 403 401 401 401
GET  /api/v1/requests                                        401 200 200 200 200 200 200 200 200 200 200
POST /api/v1/requests                                        401 403 422 403 403 403 403 403 403 403 422
POST /api/v1/requests/preview                                401 403 200 403 403 403 403 403 403 403 200
GET  /api/v1/requests/:id                                    401 404 200 404 200 404 200 200 200 404 200
GET  /api/v1/requests/:id/detail                             401 404 200 404 200 404 200 200 200 404 200
POST /api/v1/requests/:id/comment                            401 404 422 404 422 404 422 403 403 404 422
POST /api/v1/requests/:id/request-changes                    401 404 403 404 422 404 403 403 403 404 403
POST /api/v1/requests/:id/amend                              401 404 409 404 403 404 403 403 403 404 409
POST /api/v1/requests/:id/approve                            401 404 403 404 409 404 403 403 403 404 403
POST /api/v1/requests/:id/waive                              401 404 403 404 403 404 403 403 403 404 403
GET  /api/v1/ledger                                          401 200 200 200 200 200 200 200 200 200 200
POST /api/v1/resources/:env/:team/:kind/:name/end-access     401 404 422 404 403 404 403 403 403 404 403
POST /api/v1/resources/:env/:team/:kind/:name/leases/:lease/extend 401 404 404 404 403 404 403 403 403 404 404
POST /api/v1/requests/:id/accept                             401 404 403 404 409 404 403 403 403 404 403
POST /api/v1/requests/:id/apply                              401 404 403 404 409 404 403 403 403 404 403
POST /api/v1/requests/:id/reject                             401 404 403 404 422 404 403 403 403 404 403
POST /api/v1/requests/:id/cancel                             401 404 409 404 403 404 409 403 403 404 409
POST /api/v1/requests/:id/revert                             401 404 409 404 403 404 409 403 403 404 409
POST /api/v1/requests/:id/forget                             401 404 409 404 403 404 409 403 403 404 409
POST /api/v1/requests/:id/import                             401 404 409 404 403 404 403 403 403 404 409
POST /api/v1/requests/:id/unlock                             401 404 403 404 403 404 409 403 403 404 403
POST /api/v1/requests/:id/retry                              401 404 409 404 409 404 409 403 403 404 409
GET  /api/v1/resources/:env/:team/:kind/:name                401 404 200 404 200 404 200 200 200 404 200
GET  /api/v1/resources/:env/:team/:kind/:name/outputs        401 404 200 404 200 404 200 200 200 404 200
GET  /api/v1/resources                                       401 200 200 200 200 200 200 200 200 200 200
POST /api/v1/teams/:team/requests                            401 404 422 404 403 403 403 403 403 404 403
GET  /api/v1/teams/:team/endpoints                           401 404 200 404 200 200 200 200 200 404 200
POST /api/v1/resources/:env/:team/:kind/:name/release        401 404 403 404 403 404 409 403 403 404 403
POST /api/v1/resources/:env/:team/:kind/:name/refresh        401 404 202 404 202 404 202 403 403 404 202
GET  /api/v1/resources/:env/:team/:kind/:name/history        401 404 200 404 200 404 200 200 200 404 200
GET  /api/v1/resources/:env/:team/:kind/:name/state          401 403 403 403 403 403 200 403 403 403 403
GET  /api/v1/resources/:env/:team/:kind/:name/state/:version 401 403 403 403 403 403 200 403 403 403 403
POST /api/v1/resources/:env/:team/:kind/:name/state/restore  401 403 403 403 403 403 422 403 403 403 403
GET  /api/v1/attention                                       401 200 200 200 200 200 200 200 200 200 200
POST /api/v1/attention/sync                                  401 422 422 422 422 422 422 422 422 422 422
GET  /api/v1/operations                                      401 403 403 403 403 403 200 200 403 403 403
POST /api/v1/freezes                                         401 403 403 403 403 403 422 403 403 403 403
POST /api/v1/freezes/:freeze/lift                            401 403 403 403 403 403 404 403 403 403 403
GET  /api/v1/unclaimed                                       401 403 403 403 403 403 200 200 403 403 403
POST /api/v1/unclaimed/claim                                 401 403 403 403 403 403 404 403 403 403 403
POST /api/v1/unclaimed/recover                               401 403 403 403 403 403 200 403 403 403 403
GET  /api/v1/catalog                                         401 200 200 200 200 200 200 200 200 200 200
GET  /api/v1/audit                                           401 403 403 403 403 403 200 200 403 403 403
GET  /api/v1/resources/:env/:team/:kind/:name/promotion      401 404 200 404 403 404 403 403 409 404 200
GET  /api/v1/hand-written                                    401 403 403 403 200 200 200 200 403 403 403
GET  /api/v1/hand-written/:number                            401 403 403 403 404 404 404 404 403 403 403
POST /api/v1/hand-written/:number/release                    401 403 403 403 404 404 404 404 403 403 403
GET  /api/v1/notifications                                   401 200 200 200 200 200 200 200 403 403 403
POST /api/v1/notifications/read                              401 200 200 200 200 200 200 200 403 403 403
GET  /api/v1/notifications/mail                              401 200 200 200 200 200 200 200 403 403 403
POST /api/v1/notifications/mail                              401 200 200 200 200 200 200 200 403 403 403
GET  /api/v1/notification-targets                            401 403 403 403 403 403 200 200 403 403 403
POST /api/v1/notification-targets/:target/test               401 403 403 403 403 403 404 403 403 403 403
POST /api/v1/notification-targets/:target/resend             401 403 403 403 403 403 404 403 403 403 403
GET  /api/v1/people                                          401 403 403 403 403 403 200 200 403 403 403
GET  /api/v1/tokens                                          401 200 200 200 200 200 200 200 403 403 403
GET  /setup                                                  303 403 403 403 403 403 200 403 303 303 303
POST /setup/check                                            401 403 403 403 403 403 303 403 401 401 401
POST /setup/prove                                            401 403 403 403 403 403 303 403 401 401 401
GET  /api/v1/setup                                           401 403 403 403 403 403 200 403 403 403 403
POST /api/v1/setup/check                                     401 403 403 403 403 403 202 403 403 403 403
POST /api/v1/setup/prove                                     401 403 403 403 403 403 202 403 403 403 403
GET  /service-accounts                                       303 200 200 200 200 200 200 200 303 303 303
POST /service-accounts                                       401 403 403 403 403 403 403 403 401 401 401
GET  /service-accounts/:team/:account                        303 404 200 404 404 404 200 200 303 303 303
POST /service-accounts/:team/:account/change                 401 404 403 404 404 404 403 403 401 401 401
POST /service-accounts/:team/:account/resume                 401 404 403 404 404 404 403 403 401 401 401
POST /service-accounts/:team/:account/delete                 401 404 403 404 404 404 303 403 401 401 401
POST /service-accounts/:team/:account/tokens                 401 404 403 404 404 404 403 403 401 401 401
POST /service-accounts/:team/:account/tokens/:token/revoke   401 404 303 404 404 404 303 403 401 401 401
GET  /api/v1/service-accounts                                401 200 200 200 200 200 200 200 403 403 403
POST /api/v1/service-accounts                                401 403 403 403 403 403 403 403 403 403 403
GET  /api/v1/service-accounts/:team/:account                 401 404 200 404 404 404 200 200 403 403 403
POST /api/v1/service-accounts/:team/:account/change          401 404 403 404 404 404 403 403 403 403 403
POST /api/v1/service-accounts/:team/:account/resume          401 404 403 404 404 404 403 403 403 403 403
POST /api/v1/service-accounts/:team/:account/delete          401 404 403 404 404 404 204 403 403 403 403
POST /api/v1/tokens/:token/revoke                            401 404 204 404 404 404 204 403 403 403 403
POST /tokens/:token/revoke                                   401 404 303 404 404 404 303 403 401 401 401
POST /people/:user/revoke                                    401 403 403 403 403 403 303 403 401 401 401
POST /api/v1/people/:user/revoke                             401 403 403 403 403 403 204 403 401 403 403
POST /sign-out                                               303 303 303 303 303 303 303 303 303 303 303`

// walk holds what the table's routes are aimed at, and who aims them.
type walk struct {
	*Server
	browsers map[string]*Session
	names    *strings.Replacer
	// bundle is the path of a request for a bundle that was cancelled.
	bundle string
}

func newWalk(t *testing.T) walk {
	s, resource := StartCompany(t), "dev/alpha/note/"+Private
	addApprovers(s)
	s.Engine.Hold("plan")
	bundle := cancelledBundle(s)
	r := s.Submit(Alpha, s.Submission("create", resource, `{"text": "`+Private+`"}`))
	own := s.SignIn(Alpha)
	Eventually(t, "the plan runs", func() bool { return strings.Contains(own.Page("/requests/"+r.ID).Body, "/log?") })
	run := own.Page("/requests/" + r.ID).Find(`/runs/([^/]*)/log`)
	s.Engine.Release("plan")
	r = s.Await(r, "in_review")
	s.Approve(AlphaLead, r).Expect(200)
	s.Approve(NetworkApprover, r).Expect(200)
	s.Land(r, "done")
	s.Await(s.Submit(Alpha, s.Submission("update", resource, `{"gpus": 1}`)), "in_review")

	s.Tokens["alpha's CI"], s.Tokens["beta's CI"] = s.SignIn(Reviewer1).MakeToken(Private, "alpha"), s.SignIn(Beta).MakeToken("CI", "beta")
	everyAction := url.Values{"actions": {"create,update,sync,import,delete,forget"}, "description": {Private}}
	s.Tokens["alpha's service account"] = s.SignIn(AlphaLead).MakeServiceAccount("alpha/pipeline", everyAction)
	s.SSO.Set(Newcomer, InGroups("ml-alpha"))
	s.Tokens[Newcomer] = s.SignIn(Newcomer).MakeToken("from before", "")
	s.SSO.Set(Newcomer, InGroups())

	w := walk{Server: s, bundle: bundle, browsers: map[string]*Session{}}
	for _, who := range allVisitors() {
		if w.browsers[who] = s.SignedOut(); !strings.Contains(who, " ") {
			w.browsers[who] = s.SignIn(who)
		}
	}
	user := w.browsers[Admin].Page("/people").Find(`id="(user-\w+)"><div><strong>` + Reviewer1)
	w.names = strings.NewReplacer(":env/:team/:kind/:name", resource, ":kind", "note", ":team", "alpha", ":id", r.ID, ":run", run, ":number", "1", ":version", "1", ":user", user, "*", "app.js")
	return w
}

// cancelledBundle offers a bundle, and returns the path of a request for it that was cancelled while plans were held.
func cancelledBundle(s *Server) string {
	repo := s.Clone()
	repo.Replace("sutler.hcl", `kind "note"`, "bundle \"pair\" {\npart \"a\" { kind = \"note\" }\npart \"b\" { kind = \"note\" }\n}\n"+`kind "note"`)
	repo.Push()
	b := s.SubmitBundle(Alpha, s.BundleSubmission("dev/alpha/pair/"+Private, `{}`))
	s.DecideBundle(Alpha, "cancel", b, nil).Expect(200)
	return "/bundles/" + b.ID
}

// aimAtServiceAccount fills in a service account and its token. It makes the account again if an earlier visit has used either up.
func (w walk) aimAtServiceAccount(path string) string {
	const address = "/service-accounts/alpha/target"
	reply := w.Call(Alpha, "GET", address, nil)
	if reply.Status == http.StatusNotFound {
		w.browsers[AlphaLead].MakeServiceAccount("alpha/target", url.Values{"description": {Private}})
	} else if len(Decode[api.ServiceAccount](reply).Tokens) == 0 {
		w.browsers[AlphaLead].MakeServiceToken("alpha/target", Private)
	}
	token := Decode[api.ServiceAccount](w.Call(Alpha, "GET", address, nil)).Tokens[0].ID
	return strings.NewReplacer(":account", "target", ":token", token).Replace(path)
}

func (w walk) visit(who, method, route string) Reply {
	w.T.Helper()
	path, b := w.names.Replace(strings.NewReplacer("/bundles/:id", w.bundle, ":bundle", "pair").Replace(route)), w.browsers[who]
	if strings.Contains(path, ":account") {
		path = w.aimAtServiceAccount(path)
	}
	if strings.Contains(path, ":token") {
		w.browsers[Alpha].MakeToken(route+" for "+who, "alpha")
		path = strings.Replace(path, ":token", w.browsers[Alpha].Page("/tokens").Find(`action="/tokens/([^"/]*)/revoke"`), 1)
	}
	apiPath, isAPI := strings.CutPrefix(path, "/api/v1")
	switch verb := path[strings.LastIndex(path, "/")+1:]; {
	case !isAPI && method == http.MethodPost:
		return b.Post(path, url.Values{"team": {"alpha"}}, "Authorization", "Bearer "+w.Tokens[who])
	case !isAPI:
		return Send(w.T, b.HTTP, method, w.URL+path, nil, "Authorization", "Bearer "+w.Tokens[who])
	case method == http.MethodGet:
		return w.Call(who, method, apiPath, nil)
	case route == "/api/v1/bundles":
		return w.Call(who, method, apiPath, w.BundleSubmission("dev/alpha/pair/bad name", `{}`))
	case route == "/api/v1/bundles/:id/promote":
		return w.Call(who, method, apiPath, api.BundleTerms{})
	case route == "/api/v1/bundles/:id/undo" || route == "/api/v1/bundles/:id/delete":
		return w.Call(who, method, apiPath, api.BundleRemoval{})
	case verb == "read":
		return w.Call(who, method, apiPath, api.ReadMark{UpTo: "none"})
	case verb == "mail":
		return w.Call(who, method, apiPath, api.MailChoice{})
	case route == "/api/v1/hand-written/:number/release":
		return w.Call(who, method, apiPath, api.CommitRelease{})
	case route == "/api/v1/teams/:team/requests":
		return w.Call(who, method, apiPath, api.TeamSubmission{Action: "transfer"})
	case verb == "requests" || verb == "preview":
		return w.Call(who, method, apiPath, w.Submission("create", "dev/alpha/note/bad name", `{}`))
	case verb == "service-accounts":
		return w.Call(who, method, apiPath, api.NewServiceAccount{Team: "alpha"})
	case strings.HasSuffix(route, ":account/change"):
		return w.Call(who, method, apiPath, api.ServiceAccountSettings{})
	case verb == "claim":
		return w.Call(who, method, apiPath, api.Claim{Team: "alpha"})
	case verb == "accept" || verb == "approve" || verb == "apply":
		return w.Call(who, method, apiPath, api.Consent{Seal: "old"})
	case verb == "end-access":
		return w.Call(who, method, apiPath, api.AccessEnd{})
	case verb == "freezes":
		return w.Call(who, method, apiPath, api.FreezeWish{})
	case verb == "waive":
		return w.Call(who, method, apiPath, api.Waiver{})
	case verb == "restore":
		return w.Call(who, method, apiPath, api.Restoring{})
	case verb == "comment":
		return w.Call(who, method, apiPath, api.Comment{})
	case verb == "amend":
		return w.Call(who, method, apiPath, api.Amendment{Values: w.Values(`{}`)})
	}
	return w.Call(who, method, apiPath, nil)
}

func TestEveryRouteAsEveryRole(t *testing.T) {
	t.Parallel()
	w, listed := newWalk(t), map[string]bool{}
	for _, row := range strings.Split(routeTable, "\n")[2:] {
		cells := strings.Fields(row)
		method, route := cells[0], cells[1]
		listed[method+" "+route] = true
		for _, who := range allVisitors() {
			got, want := w.visit(who, method, route), statusFor(who, cells)
			if strconv.Itoa(got.Status) != want {
				t.Errorf("%s %s as %s: status %d, want %s", method, route, who, got.Status, want)
			}
			outsider := slices.Contains([]string{"signed out", Newcomer, Beta, ProdReviewer, "beta's CI", SecurityApprover, BetaReviewer}, who)
			shown := got.Body
			if got.Status == http.StatusUnauthorized { // The page offers to send the form again, to the path that the visitor gave.
				shown = strings.ReplaceAll(shown, w.names.Replace(route), "")
			}
			if outsider && strings.Contains(shown, Private) {
				t.Errorf("%s %s shows %s what is alpha's:\n%s", method, route, who, got.Body)
			}
			if policy := got.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'; script-src 'self';") {
				t.Errorf("%s %s has the policy %q", method, route, policy)
			}
		}
	}
	for route := range approverRows() {
		Equal(t, "whether the table has "+route, listed[route], true)
	}
	Equal(t, "the routes in the table", slices.Sorted(maps.Keys(listed)), Routes(t))
}

func TestACallToNoRouteIsPointedToTheList(t *testing.T) {
	t.Parallel()
	reply := StartNotes(t, nil).Call(Alpha, "GET", "/buckets", nil).Expect(404, "/api/docs lists the routes")
	Equal(t, "the type", reply.Header.Get("Content-Type"), "application/problem+json")
}
