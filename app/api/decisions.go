package api

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// Consent is a reviewer's word on one plan.
type Consent struct {
	Seal    string `json:"seal" doc:"The seal of the plan that was read."`
	Confirm string `json:"confirm,omitempty" doc:"The resource's name, where the plan loses data."`
}

// Waiver sets a plan's denials aside.
type Waiver struct {
	Seal   string `json:"seal" doc:"The seal of the plan that was read."`
	Reason string `json:"reason"`
}

// Explanation gives the reason for a decision.
type Explanation struct {
	Reason string `json:"reason,omitempty" doc:"Required to reject, and to ask for changes."`
	Seal   string `json:"seal,omitempty" doc:"The seal that was read. If the request has another by now, the answer is 409."`
	// Revision is for a request that has no plan yet.
	Revision int `json:"revision,omitempty" minimum:"1" doc:"The revision that was read. If the request has another by now, the answer is 409."`
}

// Comment is a person's words in a request's thread.
type Comment struct {
	Text string `json:"text"`
}

// Amendment changes the values of an open request.
type Amendment struct {
	Values    map[string]json.RawMessage `json:"values,omitempty" doc:"Only the fields to change."`
	Ticket    *string                    `json:"ticket,omitempty" doc:"Only to change it."`
	ExpiresAt *string                    `json:"expires_at,omitempty" doc:"Only to change it. Empty asks for no end."`
	Reason    string                     `json:"reason,omitempty"`
	Seal      string                     `json:"seal,omitempty" doc:"The seal that was read. If the request has another by now, the answer is 409."`
	Revision  int                        `json:"revision,omitempty" minimum:"1" doc:"The revision that was read. Likewise."`
}

type decisionInput[Body any] struct {
	ID   string `path:"id"`
	Body Body
}

func (s *server) decisionRoutes() {
	service := s.portal.Requests
	s.withConsent("accept", "Accept what the plan of a shared root does besides what was asked for", service.Accept)
	s.withConsent("approve", "Approve a plan", service.Approve)
	s.withConsent("apply", "Apply an approved plan, where the environment asks for that", service.Apply)
	s.withReason("reject", "Reject a request", service.Reject)
	s.withReason("request-changes", "Hand a request back to its team, and void its approvals", service.RequestChanges)
	s.withReason("cancel", "Cancel a request", service.Cancel)
	s.withReason("retry", "Plan a held, failed or interrupted request again", service.Retry)
	s.withReason("unlock", "Release the lock that an interrupted apply has left on the state", service.Unlock)
	s.withReason("import", "Turn a request that finds its name in use into one to import what is there", service.ImportInstead)
	s.withReason("forget", "Turn a request that cannot be repaired into one to stop managing its resource", service.ForgetInstead)
	s.withReason("revert", "Ask to undo a request that was merged but not fully applied", service.Revert)
	route(s, decision("comment", "Add to a request's thread"), s.comment)
	route(s, decision("amend", "Change the values of an open request"), s.amend)
	route(s, decision("waive", "Set aside what policy denies of one plan"), s.waive)
}

func (s *server) comment(ctx context.Context, a access.Actor, in *decisionInput[Comment]) (*requestOutput, error) {
	return s.answer(s.portal.Requests.Comment(ctx, a, request.ID(in.ID), in.Body.Text))
}

func (s *server) waive(ctx context.Context, a access.Actor, in *decisionInput[Waiver]) (*requestOutput, error) {
	return s.answer(s.portal.Requests.Waive(ctx, a, request.ID(in.ID), in.Body.Seal, in.Body.Reason))
}

func (s *server) amend(ctx context.Context, a access.Actor, in *decisionInput[Amendment]) (*requestOutput, error) {
	body := in.Body
	sub := s.portal.Requests.NewAmendment(ctx, a, request.ID(in.ID))
	sub.Answers = forms.JSON(body.Values)
	sub.Reason = body.Reason
	sub.Amended = request.Seen{Seal: body.Seal, Revision: cmp.Or(body.Revision, sub.Amended.Revision)}
	if body.Ticket != nil {
		sub.Ticket = *body.Ticket
	}
	if body.ExpiresAt != nil {
		sub.Until = *body.ExpiresAt
	}
	return s.answer(s.portal.Requests.Submit(ctx, a, sub))
}

func decision(verb, summary string) huma.Operation {
	return post(verb, "/requests/{id}/"+verb, summary)
}

// consentDecision is the signature that Approve, Accept and Apply share.
type consentDecision func(context.Context, access.Actor, request.ID, request.Consent) (request.Request, error)

func (s *server) withConsent(verb, summary string, decide consentDecision) {
	route(s, decision(verb, summary), func(ctx context.Context, a access.Actor, in *decisionInput[Consent]) (*requestOutput, error) {
		return s.answer(decide(ctx, a, request.ID(in.ID), request.Consent(in.Body)))
	})
}

func (s *server) withReason(verb, summary string, decide requests.Decision) {
	route(s, decision(verb, summary), func(ctx context.Context, a access.Actor, in *decisionInput[*Explanation]) (*requestOutput, error) {
		body := cmp.Or(in.Body, &Explanation{})
		return s.answer(decide(ctx, a, request.ID(in.ID), body.Reason, request.Seen{Seal: body.Seal, Revision: body.Revision}))
	})
}
