package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// Revealed is a secret output.
type Revealed struct {
	Value json.RawMessage `json:"value" doc:"The output's value, in its own type. That is usually a string."`
}

// Rotation asks for new values of a resource's secret outputs.
type Rotation struct {
	Reason string `json:"reason,omitempty" doc:"Why. Sutler has a default."`
	Ticket string `json:"ticket,omitempty"`
}

type revealInput struct {
	ResourcePath
	Output string `path:"output"`
}

type rotateInput struct {
	ResourcePath
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"Any text that is unique to this request. It makes the call safe to repeat."`
	Body *Rotation
}

func (s *server) secretRoutes() {
	route(s, post("reveal-secret", resourcePath+"/secrets/{output}/reveal",
		"Reveal a secret output to a member of the resource's team. The audit log records it"), s.reveal)
	route(s, withStatus(http.StatusCreated, post("rotate-secrets", resourcePath+"/rotate",
		"Request new values for a resource's secret outputs")), s.rotate)
}

func (s *server) reveal(ctx context.Context, a access.Actor, in *revealInput) (*withBody[Revealed], error) {
	output, err := s.portal.Secrets.Reveal(ctx, a, request.ResourceID(in.ResourcePath), in.Output)
	if err != nil {
		return nil, err
	}
	return &withBody[Revealed]{Revealed{Value: output.Value}}, nil
}

func (s *server) rotate(ctx context.Context, a access.Actor, in *rotateInput) (*submitOutput, error) {
	body := cmp.Or(in.Body, &Rotation{})
	r, err := s.portal.Requests.Submit(ctx, a, requests.Submission{
		Action: request.Update, Rotate: true, Resource: request.ResourceID(in.ResourcePath), Answers: forms.JSON{},
		Reason: cmp.Or(strings.TrimSpace(body.Reason), requests.RotationReason), Ticket: body.Ticket, Key: in.Key,
	})
	if err != nil {
		return nil, err
	}
	return &submitOutput{Location: s.guard.BaseURL + Prefix + "/requests/" + string(r.ID), Body: s.requestOf(a, r)}, nil
}
