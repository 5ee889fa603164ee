package api

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// Consent is a reviewer's word on one plan.
type Consent struct {
	Seal    string `json:"seal" doc:"The request's seal, which is the fingerprint of the plan that you read. If the plan has changed since, the answer is 409."`
	Confirm string `json:"confirm,omitempty" doc:"If the plan loses data, repeat the resource's name here."`
}

// Waiver sets a plan's denials aside.
type Waiver struct {
	Seal   string `json:"seal" doc:"The request's seal, which is the fingerprint of the plan that you read. If the plan has changed since, the answer is 409."`
	Reason string `json:"reason"`
}

// Explanation gives the reason for a decision.
type Explanation struct {
	Reason string `json:"reason,omitempty" doc:"It is required for reject and request-changes."`
	Seal   string `json:"seal,omitempty" doc:"The request's seal, which is the fingerprint of the plan that you read. If the plan has changed since, the answer is 409."`
	// Revision is for a request that has no plan yet.
	Revision int `json:"revision,omitempty" minimum:"1" doc:"The revision that you read. If the request has a newer one, the answer is 409."`
}

// Comment is a person's words in a request's thread.
type Comment struct {
	Text string `json:"text"`
}

// Amendment changes the values of an open request.
type Amendment struct {
	Values    map[string]json.RawMessage `json:"values,omitempty" doc:"The new value of each field that you want to change."`
	Typed     map[string]string          `json:"typed,omitempty" doc:"Use this instead of values to send each field as text. Sutler reads the text as the form does."`
	Secrets   []string                   `json:"secret_fields,omitempty" doc:"The fields for which you send a secret. If one of them is not a secret field, the answer is 422."`
	Preset    string                     `json:"preset,omitempty" doc:"The name of a preset to take values from. What you send in values or typed replaces the preset's values."`
	Target    string                     `json:"target,omitempty" doc:"Another target for a new resource. This is possible only until something has been merged or applied."`
	Ticket    *string                    `json:"ticket,omitempty" doc:"A new ticket. Leave it out to keep the current one."`
	ExpiresAt *string                    `json:"expires_at,omitempty" doc:"A new end date. Leave it out to keep the current one, or send an empty string to remove it."`
	Reason    string                     `json:"reason,omitempty"`
	Seal      string                     `json:"seal,omitempty" doc:"The request's seal, which is the fingerprint of the plan that you read. If the plan has changed since, the answer is 409."`
	Revision  int                        `json:"revision,omitempty" minimum:"1" doc:"The revision that you read. If the request has a newer one, the answer is 409."`
}

type decisionInput[Body any] struct {
	ID   string `path:"id"`
	Body Body
}

func (s *server) decisionRoutes() {
	service := s.portal.Requests
	s.withConsent("accept", "Accept the changes in a plan that the request did not ask for", service.Accept)
	s.withConsent("approve", "Approve a plan", service.Approve)
	s.withConsent("apply", "Start the apply of an approved plan, if the environment needs that step", service.Apply)
	s.withReason("reject", "Reject a request", service.Reject)
	s.withReason("request-changes", "Send a request back to its team for changes, and remove its approvals", service.RequestChanges)
	s.withReason("cancel", "Cancel a request", service.Cancel)
	s.withReason("retry", "Make a new plan for a request that is on hold, failed or interrupted", service.Retry)
	s.withReason("unlock", "Release the lock that an interrupted apply left on the Terraform state", service.Unlock)
	s.withReason("import", "Import what exists already, instead of creating it", service.ImportInstead)
	s.withReason("forget", "Stop managing the resource of a request that cannot be fixed, and keep the resource", service.ForgetInstead)
	s.withReason("revert", "Undo a request that was merged but not fully applied", service.Revert)
	route(s, decision("comment", "Comment on a request"), s.comment)
	route(s, decision("amend", "Edit an open request"), s.amend)
	route(s, decision("waive", "Allow one plan although a policy denies it"), s.waive)
}

func (s *server) comment(ctx context.Context, a access.Actor, in *decisionInput[Comment]) (*requestOutput, error) {
	return s.answerFor(a)(s.portal.Requests.Comment(ctx, a, request.ID(in.ID), in.Body.Text))
}

func (s *server) waive(ctx context.Context, a access.Actor, in *decisionInput[Waiver]) (*requestOutput, error) {
	return s.answerFor(a)(s.portal.Requests.Waive(ctx, a, request.ID(in.ID), in.Body.Seal, in.Body.Reason))
}

func (s *server) amend(ctx context.Context, a access.Actor, in *decisionInput[Amendment]) (*requestOutput, error) {
	body := in.Body
	answers, err := answersOf(body.Values, body.Typed, body.Preset)
	if err != nil {
		return nil, err
	}
	sub := s.portal.Requests.NewAmendment(ctx, a, request.ID(in.ID))
	sub.Answers, sub.SecretFields = answers, body.Secrets
	sub.Reason = body.Reason
	sub.Target = body.Target
	sub.Amended = request.Seen{Seal: body.Seal, Revision: cmp.Or(body.Revision, sub.Amended.Revision)}
	if body.Ticket != nil {
		sub.Ticket = *body.Ticket
	}
	if body.ExpiresAt != nil {
		sub.Until = *body.ExpiresAt
	}
	return s.answerFor(a)(s.portal.Requests.Submit(ctx, a, sub))
}

func decision(verb, summary string) huma.Operation {
	return post(verb, "/requests/{id}/"+verb, summary)
}

// consentDecision is the signature that Approve, Accept and Apply share.
type consentDecision func(context.Context, access.Actor, request.ID, request.Consent) (request.Request, error)

func (s *server) withConsent(verb, summary string, decide consentDecision) {
	route(s, decision(verb, summary), func(ctx context.Context, a access.Actor, in *decisionInput[Consent]) (*requestOutput, error) {
		return s.answerFor(a)(decide(ctx, a, request.ID(in.ID), request.Consent(in.Body)))
	})
}

func (s *server) withReason(verb, summary string, decide requests.Decision) {
	route(s, decision(verb, summary), func(ctx context.Context, a access.Actor, in *decisionInput[*Explanation]) (*requestOutput, error) {
		body := cmp.Or(in.Body, &Explanation{})
		return s.answerFor(a)(decide(ctx, a, request.ID(in.ID), body.Reason, request.Seen{Seal: body.Seal, Revision: body.Revision}))
	})
}
