package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// MaxReport is the most that a plan or a state may hold, in bytes.
const MaxReport = 64 << 20

// Result is how an external applier's apply ended.
type Result struct {
	Result string `json:"result" enum:"applied,failed"`
}

// Receipt names the request that a commit is about.
type Receipt struct {
	Request  string `json:"request"`
	URL      string `json:"url"`
	Standing string `json:"standing" doc:"The request's status as a sentence. It has no values and no names of people, so it is safe for a CI log."`
}

type showJSONInput struct {
	Commit  string `path:"commit"`
	RawBody []byte `contentType:"application/json"`
}

type resultInput struct {
	Commit string `path:"commit"`
	Body   Result
}

type receiptOutput struct{ Body Receipt }

const applierPath = "/applier/commits/{commit}/"

func (s *server) applierRoutes() {
	s.showJSONRoute("report-plan", "plan",
		"As an external applier, report a plan as `show -json` prints it",
		s.portal.Appliers.ReportPlan)
	s.showJSONRoute("gate", "gate",
		"As an external applier, check that a plan is the approved one, and record that its apply begins",
		s.portal.Appliers.Gate)
	s.showJSONRoute("report-outputs", "outputs",
		"As an external applier, report the state as `show -json` prints it, so that Sutler can publish the outputs",
		s.portal.Appliers.ReportOutputs)

	op := post("report-result", applierPath+"result", "As an external applier, report how an apply ended")
	op.Middlewares = huma.Middlewares{s.onlyAppliers}
	route(s, op, s.reportResult)
}

// showJSONReport takes the output of the engine's `show -json` for a commit.
type showJSONReport func(ctx context.Context, a access.Actor, commit string, body []byte) (request.Request, error)

// showJSONRoute registers an applier's operation whose body is passed on unread.
func (s *server) showJSONRoute(id, name, summary string, report showJSONReport) {
	op := post(id, applierPath+name, summary)
	op.MaxBodyBytes = MaxReport
	op.BodyReadTimeout = time.Minute
	op.SkipValidateBody = true
	op.Middlewares = huma.Middlewares{s.onlyAppliers}
	route(s, op, func(ctx context.Context, a access.Actor, in *showJSONInput) (*receiptOutput, error) {
		return s.receipt(report(ctx, a, in.Commit, in.RawBody))
	})
}

func (s *server) reportResult(ctx context.Context, a access.Actor, in *resultInput) (*receiptOutput, error) {
	return s.receipt(s.portal.Appliers.ReportResult(ctx, a, in.Commit, in.Body.Result == "applied"))
}

// receipt answers an applier's call with the outcome of the portal's.
func (s *server) receipt(r request.Request, err error) (*receiptOutput, error) {
	if err != nil {
		return nil, err
	}
	return &receiptOutput{Receipt{Request: string(r.ID), URL: s.requestURL(r.ID), Standing: r.Wording().WaitingForInLog()}}, nil
}

// onlyAppliers refuses before a large body is read.
func (s *server) onlyAppliers(ctx huma.Context, next func(huma.Context)) {
	actor, _ := ctx.Context().Value(actorKey{}).(access.Actor)
	if err := actor.CheckApplier(); err != nil {
		_ = huma.WriteErr(s.api, ctx, http.StatusForbidden, err.Error()) // The caller has gone if this fails.
		return
	}
	next(ctx)
}
