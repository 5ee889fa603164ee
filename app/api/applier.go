package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views"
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
	Standing string `json:"standing" doc:"Where it stands, in words that quote no value and no person."`
}

type shownInput struct {
	Commit  string `path:"commit"`
	RawBody []byte `contentType:"application/json"`
}

type resultInput struct {
	Commit string `path:"commit"`
	Body   Result
}

type receiptOutput struct{ Body Receipt }

func (s *server) applierRoutes() {
	receipt := func(r request.Request, err error) (*receiptOutput, error) {
		if err != nil {
			return nil, err
		}
		return &receiptOutput{Receipt{string(r.ID), s.gate.BaseURL + views.RequestPath(r.ID), r.Brief()}}, nil
	}
	shown := func(op huma.Operation, take func(context.Context, access.Actor, string, []byte) (request.Request, error)) {
		op.MaxBodyBytes, op.BodyReadTimeout, op.SkipValidateBody = MaxReport, time.Minute, true
		op.Middlewares = huma.Middlewares{s.onlyAppliers}
		route(s, op, func(ctx context.Context, a access.Actor, in *shownInput) (*receiptOutput, error) {
			return receipt(take(ctx, a, in.Commit, in.RawBody))
		})
	}
	const path = "/applier/commits/{commit}/"
	shown(post("report-plan", path+"plan", "As an external applier, report a plan as `show -json` prints it"), s.portal.ReportPlan)
	shown(post("gate", path+"gate", "As an external applier, ask whether a plan is the approved one, and record that its apply begins"), s.portal.Gate)
	shown(post("report-outputs", path+"outputs", "As an external applier, report the state as `show -json` prints it, for its outputs"), s.portal.ReportOutputs)
	op := post("report-result", path+"result", "As an external applier, report how an apply ended")
	op.Middlewares = huma.Middlewares{s.onlyAppliers}
	route(s, op, func(ctx context.Context, a access.Actor, in *resultInput) (*receiptOutput, error) {
		return receipt(s.portal.ReportResult(ctx, a, in.Commit, in.Body.Result == "applied"))
	})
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
