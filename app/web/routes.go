package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/static"
	"github.com/sutler-portal/sutler/views/apiviews"
	"github.com/sutler-portal/sutler/views/paths"
)

// The handlers of each feature have a type of their own.
type (
	signInHandlers   struct{ *server }
	formHandlers     struct{ *server }
	requestHandlers  struct{ *server }
	mergeHandlers    struct{ *server }
	resourceHandlers struct{ *server }
	accountHandlers  struct{ *server }
	adminHandlers    struct{ *server }
)

// router adds routes that need a sign-in.
type router struct {
	echo   *echo.Echo
	server *server
}

func (r router) get(path string, h handler)  { r.echo.GET(path, r.server.signedIn(h)) }
func (r router) post(path string, h handler) { r.echo.POST(path, r.server.signedIn(h)) }

const resourceRoute = "/resources/:env/:team/:kind/:name"

func (s *server) addRoutes(e *echo.Echo, reference apiviews.Reference) {
	e.GET("/static/*", echo.StaticDirectoryHandler(static.FS, false), cacheForGood)
	e.GET(paths.APIReference, s.public(func(c echo.Context) error {
		return render(c, http.StatusOK, apiviews.ReferencePage(s.frame(c), reference))
	}))
	signInHandlers{s}.routes(e)

	r := router{echo: e, server: s}
	r.get("/", s.home)
	r.get(paths.Bell, s.bell)
	formHandlers{s}.routes(r)
	requestHandlers{s}.routes(r)
	bundleHandlers{s}.routes(r)
	mergeHandlers{s}.routes(r)
	resourceHandlers{s}.routes(r)
	resourceHandlers{s}.transferRoutes(r)
	resourceHandlers{s}.secretRoutes(r)
	accountHandlers{s}.routes(r)
	serviceAccountHandlers{s}.routes(r)
	adminHandlers{s}.routes(r)
}

func (s signInHandlers) routes(e *echo.Echo) {
	e.GET("/sign-in", s.signInPage)
	e.POST("/sign-out", s.signOut)
	e.GET(LinkPath, s.linkPage)
	e.POST(LinkPath, s.useLink, s.anonymous)
	if s.portal.SSO != nil {
		e.GET(paths.SSO, s.beginSignIn, s.anonymous)
		e.GET(CallbackPath, s.finishSignIn, s.anonymous)
	}
	if s.ext.Identify != nil {
		e.POST(s.ext.SignInPath, s.signInToDemo, s.anonymous)
	}
}

func (s formHandlers) routes(r router) {
	form := func(path string, open formOpener) {
		r.get(path, s.showForm(open))
		r.post(path, s.postForm(open))
	}
	form("/new/:kind", s.openNew)
	form("/import/:kind", s.openImport)
	form("/requests/:id/amend", s.openAmendment)
	r.get("/requests/:id/again", s.askAgain)
	form(resourceRoute+"/change", s.openChange)
	form(resourceRoute+"/promote", s.openPromotion)
	form(resourceRoute+"/roll-back/:id", s.openRollBack)
	form(resourceRoute+"/keep", s.openKeepDrift)
}

func (s requestHandlers) routes(r router) {
	r.get(paths.Inbox, s.inbox)
	r.get(paths.NextInInbox, s.nextInInbox)
	r.get(paths.LowRisk, s.lowRisk)
	r.post(paths.LowRisk, s.approveLowRisk)
	r.get("/requests", s.list)
	r.get("/requests/:id", s.request)
	r.get("/requests/:id/live", s.liveRequest)
	r.get("/requests/:id/runs/:run", s.wholeLog)
	r.get("/requests/:id/runs/:run/log", s.liveLog)
	for verb, do := range s.decisions() {
		r.post("/requests/:id/"+verb, s.decide(verb, do))
	}
}

func (s mergeHandlers) routes(r router) {
	r.get("/merge-requests/:number", s.mergeRequest)
	r.get("/hand-written", s.manualMRs)
	r.get("/hand-written/:number", s.manualMR)
	r.post("/hand-written/:number/release", s.releaseManualMR)
}

func (s resourceHandlers) routes(r router) {
	r.get(resourceRoute, s.resource)
	r.get(resourceRoute+"/history", s.history)
	r.post(resourceRoute+"/sync", s.sync)
	r.post(resourceRoute+"/refresh", s.refresh)
	r.post(resourceRoute+"/delete", s.remove(request.Delete))
	r.post(resourceRoute+"/forget", s.remove(request.Forget))
	r.post(resourceRoute+"/leases/:lease/extend", s.extendLease)
	r.post(resourceRoute+"/end-access", s.endAccess)
	r.post(resourceRoute+"/release", s.release)
	r.get(resourceRoute+"/state", s.states)
	r.get(resourceRoute+"/state/:version", s.downloadState)
	r.post(resourceRoute+"/state/restore", s.restoreState)

	r.get("/resources", s.list)
	r.get("/attention", s.attention)
	r.post("/attention/sync", s.syncAll)
	r.get("/unclaimed", s.unclaimed)
	r.post("/unclaimed/claim", s.claim)
	r.post("/unclaimed/recover", s.recoverOwners)
	r.get("/teams", s.teams)
	r.get("/teams/:team", s.team)
	r.get("/teams/:team/endpoints", s.endpoints)
	r.get("/ledger", s.ledger)
}

func (s accountHandlers) routes(r router) {
	r.get("/profile", s.profile)
	r.get("/tokens", s.tokens)
	r.post("/tokens", s.makeToken)
	r.post("/tokens/:token/revoke", s.revokeToken)
	r.get("/notifications", s.notifications)
	r.post("/notifications/read", s.markRead)
	r.post("/notifications/mail", s.switchMail)
}

func (s adminHandlers) routes(r router) {
	r.get("/overview", s.overview)
	r.post("/targets/:target/test", s.testTarget)
	r.post("/targets/:target/resend", s.resend)
	r.get(paths.Setup, s.setup)
	r.post(paths.Setup+"/check", s.startCheckup(false))
	r.post(paths.Setup+"/prove", s.startCheckup(true))
	r.get("/operations", s.operations)
	r.post("/freezes", s.freeze)
	r.post("/freezes/:freeze/lift", s.liftFreeze)
	r.get("/people", s.people)
	r.post("/people/:user/revoke", s.revokeAccess)
	r.get("/audit", s.auditLog)
	r.get("/audit/export", s.exportAudit)
}
