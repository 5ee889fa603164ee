package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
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

func (s *server) requestRoutes() {
	route(s, withStatus(http.StatusCreated, post("submit", "/requests", "Submit a request")), s.submit)
	route(s, get("list-requests", "/requests", "List requests, newest first"), s.listRequests)
	route(s, get("get-request", "/requests/{id}", "Read a request"), s.request)
}

func (s *server) request(ctx context.Context, a access.Actor, in *requestInput) (*requestOutput, error) {
	return s.answer(s.portal.Requests.Get(ctx, a, request.ID(in.ID)))
}

func (s *server) submit(ctx context.Context, a access.Actor, in *submitInput) (*submitOutput, error) {
	body := in.Body
	answers, err := answersOf(body)
	if err != nil {
		return nil, err
	}
	r, err := s.portal.Requests.Submit(ctx, a, requests.Submission{
		Action:   request.Action(request.CleanName(body.Action)),
		Resource: request.ResourceID{Environment: body.Environment, Team: body.Team, Kind: body.Kind, Name: body.Name},
		Source:   request.Source{Environment: body.PromoteFrom, Request: request.ID(request.CleanName(body.RollBackTo))},
		Answers:  answers,
		Reason:   body.Reason,
		Ticket:   body.Ticket,
		Until:    body.ExpiresAt,
		Confirm:  body.Confirm,
		Key:      in.Key,
	})
	if err != nil {
		return nil, err
	}
	return &submitOutput{Location: s.guard.BaseURL + Prefix + "/requests/" + string(r.ID), Body: s.requestOf(r)}, nil
}

// answersOf returns a submission's values or its typed texts, laid over its preset if it names one.
func answersOf(body Submission) (forms.Answers, error) {
	if len(body.Typed) > 0 && len(body.Values) > 0 {
		return nil, fault.InvalidField("typed", "Send either values or typed, not both.")
	}
	var answers forms.Answers = forms.JSON(body.Values)
	if len(body.Typed) > 0 {
		answers = forms.Typed(body.Typed)
	}
	if body.Preset != "" {
		answers = forms.Preset{Name: body.Preset, Answers: answers}
	}
	return answers, nil
}

func (s *server) listRequests(ctx context.Context, a access.Actor, in *listInput) (*pageOutput[Request], error) {
	query := requests.Query{Search: in.search(in.Team), Phase: in.Phase, Mine: in.Mine, After: request.ID(in.After), Limit: in.Limit}
	page, err := s.portal.Requests.List(ctx, a, query)
	if err != nil {
		return nil, err
	}
	if len(page.Requests) == 0 {
		if err := s.portal.Offers.CheckSpelling(query.Search); err != nil {
			return nil, err
		}
	}
	out := &pageOutput[Request]{Body: s.requestsOf(page.Requests)}
	if page.Next != "" {
		out.Link = s.nextLink("/requests", in.Filter,
			"team", in.Team, "phase", in.Phase, "mine", strconv.FormatBool(in.Mine), "limit", strconv.Itoa(in.Limit), "after", string(page.Next))
	}
	return out, nil
}

// answer answers a call with the request that the portal has returned, or with its error.
func (s *server) answer(r request.Request, err error) (*requestOutput, error) {
	if err != nil {
		return nil, err
	}
	return &requestOutput{s.requestOf(r)}, nil
}

// requestURL returns the address of a request's page.
func (s *server) requestURL(id request.ID) string { return s.guard.BaseURL + "/requests/" + string(id) }

func (s *server) requestsOf(list []request.Request) []Request {
	out := []Request{}
	for _, r := range list {
		out = append(out, s.requestOf(r))
	}
	return out
}

func (s *server) requestOf(r request.Request) Request {
	out := Request{
		ID:           string(r.ID),
		URL:          s.requestURL(r.ID),
		Title:        r.Title(),
		Action:       string(r.Action),
		Environment:  r.Resource.Environment,
		Team:         r.Resource.Team,
		Kind:         r.Resource.Kind,
		Name:         r.Resource.Name,
		Reason:       r.Reason,
		Ticket:       r.Ticket,
		Caveat:       r.Source.Caveat(),
		RequestedBy:  r.Asked.By.Name,
		CreatedAt:    r.Asked.At,
		Revision:     r.Current.Number,
		Phase:        string(r.Phase()),
		WaitingFor:   r.Wording().WaitingFor(),
		Turn:         string(r.Turn()),
		NeedsUnlock:  r.OrphanedLock != nil,
		WaitingSince: r.WaitingSince().UTC(),
		ApprovedBy:   []string{},
		AlsoHappens:  alsoOf(&r),
		Applier:      string(r.Current.Enforcement()),
		Guardrails:   guardrailsOf(&r),
		MergeRequest: s.mergeRequestOf(&r),
	}
	if pause := r.Current.Pause; pause != nil && r.Closed == nil {
		out.NotBefore = pause.Until.UTC()
	}
	for _, milestone := range r.Wording().Progress() {
		out.Progress = append(out.Progress, Milestone(milestone))
	}
	if p := r.Current.Plan; p != nil {
		out.Seal = r.Seal().String()
		out.Plan = new(Plan(p.Summary))
		out.PlanUnread = p.Unread
	}
	for _, approval := range r.Current.Approvals {
		out.ApprovedBy = append(out.ApprovedBy, approval.Approver())
	}
	return out
}

// alsoOf returns nil unless the plan does more than was asked for.
func alsoOf(r *request.Request) *Also {
	p := r.Current.Plan
	if p == nil || p.Unrelated == nil {
		return nil
	}
	also := &Also{Plan: Plan(p.Unrelated.Summary), Objects: p.Unrelated.Objects}
	if accepted := r.Current.Accepted; accepted != nil && accepted.Seal == p.Seal {
		also.AcceptedBy = accepted.By.Name
	}
	return also
}

func (s *server) mergeRequestOf(r *request.Request) *MergeRequest {
	latest := r.LatestMR()
	if latest == nil {
		return nil
	}
	mr := MergeRequest(*latest)
	if strings.HasPrefix(mr.URL, "/") { // The embedded forge's pages are the portal's own.
		mr.URL = s.guard.BaseURL + mr.URL
	}
	return &mr
}
