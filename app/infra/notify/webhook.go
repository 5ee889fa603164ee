package notify

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Payload is the body of a webhook. Receivers rely on the JSON names.
type Payload struct {
	// Type is "request." or "resource." and the topic, or "test".
	Type      string      `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Data      PayloadData `json:"data"`
}

// PayloadData is the notice in a Payload.
type PayloadData struct {
	Summary  string             `json:"summary"`
	URL      string             `json:"url"`
	Request  request.ID         `json:"request,omitempty"`
	BundleID request.BatchID    `json:"bundle_id,omitempty"`
	Revision int                `json:"revision,omitempty"`
	Phase    request.Phase      `json:"phase,omitempty"`
	Resource request.ResourceID `json:"resource,omitzero"`
	Plan     *request.Summary   `json:"plan,omitempty"`
	By       string             `json:"by,omitempty"`
	Text     string             `json:"text,omitempty"`
	// Requirements is left out unless the request needs more than the platform reviewers.
	Requirements []request.Standing `json:"requirements,omitempty"`
	// ServiceAccount is TEAM/NAME. It takes the place of Resource in a notice about a service account.
	ServiceAccount string `json:"service_account,omitempty"`
}

// hook is a receiver of Standard Webhooks.
type hook struct {
	url    string
	signer *standardwebhooks.Webhook
	now    func() time.Time
}

func (h hook) send(ctx context.Context, m Message, _ string) error {
	payload := Payload{Type: "request." + string(m.Topic), Timestamp: m.At.UTC(), Data: PayloadData{
		Summary: m.Subject, URL: m.Link, Request: m.Request, BundleID: m.Batch, Revision: m.Revision, Phase: m.Phase,
		Resource: m.Resource, Plan: m.Plan, By: m.By.Name, Text: m.Words, Requirements: m.Requirements,
	}}
	switch {
	case m.Topic == TopicTest:
		payload.Type = string(TopicTest)
	case m.ServiceAccount() != "":
		payload.Type = "service_account." + string(m.Topic)
		payload.Data.Resource = request.ResourceID{}
		payload.Data.ServiceAccount = m.ServiceAccount()
	case m.Topic.ForOwners():
		payload.Type = "resource." + string(m.Topic)
	}
	body, err := json.Marshal(payload)
	if err != nil {
		return err
	}
	now, header := h.now(), http.Header{}
	signature, err := h.signer.Sign(m.ID, now, body)
	if err != nil {
		return err
	}
	header.Set(standardwebhooks.HeaderWebhookID, m.ID)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return post(ctx, h.url, body, header)
}
