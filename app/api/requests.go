package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal"
)

// Request is one change to one resource.
type Request struct {
	ID           string      `json:"id"`
	URL          string      `json:"url" doc:"The request's page."`
	Title        string      `json:"title"`
	Action       string      `json:"action"`
	Environment  string      `json:"environment"`
	Team         string      `json:"team"`
	Kind         string      `json:"kind"`
	Name         string      `json:"name"`
	Reason       string      `json:"reason"`
	Ticket       string      `json:"ticket,omitempty"`
	Caveat       string      `json:"caveat,omitempty" doc:"For a promotion, a roll back, or the keeping of a drift: what it does not do."`
	RequestedBy  string      `json:"requested_by"`
	CreatedAt    time.Time   `json:"created_at"`
	Revision     int         `json:"revision"`
	Phase        string      `json:"phase" enum:"planning,in_review,approved,applying,done,held,failed,interrupted,rejected,cancelled"`
	WaitingFor   string      `json:"waiting_for" doc:"Whose turn it is, as a sentence."`
	Turn         string      `json:"turn,omitempty" enum:"team,reviewers,sutler" doc:"Who has to act. Left out once it is closed."`
	NotBefore    time.Time   `json:"not_before,omitzero" doc:"When the grace period or the freeze ends that an approved request waits for."`
	NeedsUnlock  bool        `json:"needs_unlock,omitempty" doc:"An interrupted apply may have left the state locked, which an admin can release."`
	WaitingSince time.Time   `json:"waiting_since" doc:"When that wait began, or the request closed."`
	Progress     []Milestone `json:"progress"`
	Seal         string      `json:"seal" doc:"Send it back with a decision. It covers the plan, the lease, the ticket and what policy says. Empty until there is a plan."`
	Plan         *Plan       `json:"plan,omitempty" doc:"Counts what was asked for."`
	AlsoHappens  *Also       `json:"also_happens,omitempty" doc:"Only where the plan of a shared root does more than that."`
	ApprovedBy   []string    `json:"approved_by" doc:"Who has approved this seal."`
	PlanUnread   bool        `json:"plan_unread,omitempty" doc:"An external applier has made the plan and not reported it, so its counts say nothing."`
	Applier      string      `json:"applier,omitempty" enum:"enforced,observed" doc:"Only where the root has an external applier: whether the gate holds it to the approved plan."`
	Guardrails
	MergeRequest *MergeRequest `json:"merge_request,omitempty" doc:"The newest one, if there is any."`
}

// Milestone is one point on a request's way.
type Milestone struct {
	Name    string `json:"name" enum:"submitted,planned,reviewed,merged,applied,ready"`
	Reached bool   `json:"reached"`
}

// Plan counts the planned changes. A replacement is one add and one destroy.
type Plan struct {
	Add     int `json:"add"`
	Change  int `json:"change"`
	Destroy int `json:"destroy"`
	Import  int `json:"import,omitempty"`
	Forget  int `json:"forget,omitempty" doc:"Objects that Sutler stops managing, and keeps."`
}

// Also counts what a plan does besides what was asked for.
type Also struct {
	Plan
	Objects    int    `json:"objects"`
	AcceptedBy string `json:"accepted_by,omitempty" doc:"The request is held until a reviewer accepts it."`
}

// MergeRequest points to the forge.
type MergeRequest struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
}

// Submission asks for a change.
type Submission struct {
	Action      string                     `json:"action" doc:"create, update, sync, delete, import, or forget, which stops managing it and keeps it."`
	Environment string                     `json:"environment"`
	Team        string                     `json:"team"`
	Kind        string                     `json:"kind"`
	Name        string                     `json:"name"`
	Values      map[string]json.RawMessage `json:"values,omitempty" doc:"By field. An update changes only the fields that it sends."`
	Typed       map[string]string          `json:"typed,omitempty" doc:"Instead of values: each field's text, read as the form reads it."`
	Preset      string                     `json:"preset,omitempty" doc:"One of the kind's presets, which values or typed then go over."`
	Reason      string                     `json:"reason"`
	Ticket      string                     `json:"ticket,omitempty"`
	ExpiresAt   string                     `json:"expires_at,omitempty" doc:"Makes a lease of what is created, or of what an update adds to amounts. RFC 3339, or as the form reads it."`
	Confirm     string                     `json:"confirm,omitempty" doc:"The resource's name, to delete or forget it."`
	PromoteFrom string                     `json:"promote_from,omitempty" doc:"With create or update: an environment whose applied values to start from. No data is copied."`
	RollBackTo  string                     `json:"roll_back_to,omitempty" doc:"With update: an earlier request whose values to start from. It restores settings, not data."`
}

type submitInput struct {
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"Repeating a call with the same key answers with the same request."`
	Body Submission
}

type submitOutput struct {
	Location string `header:"Location"`
	Body     Request
}

type requestInput struct {
	ID string `path:"id"`
}

type requestOutput struct{ Body Request }

type listInput struct {
	Filter
	Team  string `query:"team"`
	Phase string `query:"phase" doc:"A request's phase, or open."`
	Mine  bool   `query:"mine" doc:"Only those that the caller asked for."`
	After string `query:"after" doc:"Continue after the request with this ID."`
	Limit int    `query:"limit" minimum:"1" maximum:"500" default:"100"`
}

type listOutput struct {
	Link string `header:"Link" doc:"The next page, as rel=next, if there is one."`
	Body []Request
}

func (s *server) requestRoutes() {
	route(s, huma.Operation{OperationID: "submit", Method: http.MethodPost, Path: "/requests", Summary: "Submit a request", DefaultStatus: http.StatusCreated}, s.submit)
	route(s, huma.Operation{OperationID: "list-requests", Method: http.MethodGet, Path: "/requests", Summary: "List requests, newest first"}, s.list)
	route(s, huma.Operation{OperationID: "get-request", Method: http.MethodGet, Path: "/requests/{id}", Summary: "Read a request"},
		func(ctx context.Context, a access.Actor, in *requestInput) (*requestOutput, error) {
			return s.answer(s.portal.Request(ctx, a, request.ID(in.ID)))
		})
}

func (s *server) submit(ctx context.Context, a access.Actor, in *submitInput) (*submitOutput, error) {
	b := in.Body
	var answers catalog.Answers = catalog.JSON(b.Values)
	if len(b.Typed) > 0 {
		if answers = catalog.Typed(b.Typed); len(b.Values) > 0 {
			return nil, fault.InvalidField("typed", "Send either values or typed, not both.")
		}
	}
	if b.Preset != "" {
		answers = catalog.Preset{Name: b.Preset, Answers: answers}
	}
	r, err := s.portal.Submit(ctx, a, portal.Wish{
		Action:   request.Action(request.CleanName(b.Action)),
		Resource: request.ResourceID{Environment: b.Environment, Team: b.Team, Kind: b.Kind, Name: b.Name},
		Source:   request.Source{Environment: b.PromoteFrom, Request: request.ID(request.CleanName(b.RollBackTo))},
		Answers:  answers, Reason: b.Reason, Ticket: b.Ticket, Until: b.ExpiresAt, Confirm: b.Confirm, Key: in.Key,
	})
	if err != nil {
		return nil, err
	}
	return &submitOutput{Location: s.gate.BaseURL + Prefix + "/requests/" + string(r.ID), Body: s.present(r)}, nil
}

func (s *server) list(ctx context.Context, a access.Actor, in *listInput) (*listOutput, error) {
	page, err := s.portal.Requests(ctx, a, portal.Listing{Search: in.search(in.Team), Phase: in.Phase, Mine: in.Mine, After: request.ID(in.After), Limit: in.Limit})
	if err == nil && len(page.Requests) == 0 {
		err = s.portal.Misspelt(in.search(""))
	}
	out := &listOutput{Body: []Request{}}
	for _, r := range page.Requests {
		out.Body = append(out.Body, s.present(r))
	}
	if page.Next != "" {
		out.Link = s.nextLink("/requests", in.Filter,
			"team", in.Team, "phase", in.Phase, "mine", strconv.FormatBool(in.Mine), "limit", strconv.Itoa(in.Limit), "after", string(page.Next))
	}
	return out, err
}

func (s *server) answer(r request.Request, err error) (*requestOutput, error) {
	if err != nil {
		return nil, err
	}
	return &requestOutput{s.present(r)}, nil
}

func (s *server) present(r request.Request) Request {
	id := r.Resource
	out := Request{
		ID: string(r.ID), URL: s.gate.BaseURL + "/requests/" + string(r.ID), Action: string(r.Action),
		Environment: id.Environment, Team: id.Team, Kind: id.Kind, Name: id.Name,
		Reason: r.Reason, Ticket: r.Ticket, RequestedBy: r.Asked.By.Name, CreatedAt: r.Asked.At,
		Revision: r.Current.Number, Phase: string(r.Phase()), WaitingFor: r.WaitingFor(), ApprovedBy: []string{},
		Guardrails: guardrailsOf(&r), NeedsUnlock: r.Stranded != nil, Caveat: r.Source.Caveat(), Title: r.Title(), Turn: string(r.Turn()), WaitingSince: r.WaitingSince().UTC(),
	}
	if r.Current.External != nil {
		out.Applier = map[bool]string{true: "enforced", false: "observed"}[r.Current.Enforced()]
	}
	if pause := r.Current.Pause; pause != nil && r.Closed == nil {
		out.NotBefore = pause.Until.UTC()
	}
	for _, milestone := range r.Progress() {
		out.Progress = append(out.Progress, Milestone(milestone))
	}
	if p := r.Current.Plan; p != nil {
		out.Seal, out.Plan, out.PlanUnread = r.Seal().String(), new(Plan(p.Summary)), p.Unread
		if p.Also != nil {
			out.AlsoHappens = &Also{Plan: Plan(p.Also.Summary), Objects: p.Also.Objects}
		}
		if accepted := r.Current.Accepted; p.Also != nil && accepted != nil && accepted.Seal == p.Seal {
			out.AlsoHappens.AcceptedBy = accepted.By.Name
		}
	}
	for _, approval := range r.Current.Approvals {
		out.ApprovedBy = append(out.ApprovedBy, approval.Approver())
	}
	if mr := r.LatestMR(); mr != nil {
		out.MergeRequest = new(MergeRequest(*mr))
		if strings.HasPrefix(mr.URL, "/") {
			out.MergeRequest.URL = s.gate.BaseURL + mr.URL
		}
	}
	return out
}
