package api

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/access"
	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/request"
)

// Request is one change to one resource.
type Request struct {
	ID           string        `json:"id"`
	URL          string        `json:"url" doc:"The request's page."`
	Action       string        `json:"action"`
	Environment  string        `json:"environment"`
	Team         string        `json:"team"`
	Kind         string        `json:"kind"`
	Name         string        `json:"name"`
	Reason       string        `json:"reason"`
	Ticket       string        `json:"ticket,omitempty"`
	RequestedBy  string        `json:"requested_by"`
	CreatedAt    time.Time     `json:"created_at"`
	Revision     int           `json:"revision"`
	Phase        string        `json:"phase" enum:"planning,in_review,approved,applying,done,held,failed,interrupted,rejected,cancelled"`
	WaitingFor   string        `json:"waiting_for" doc:"Whose turn it is, as a sentence."`
	Seal         string        `json:"seal" doc:"Send it back to approve or apply. Empty until there is a plan."`
	Plan         *Plan         `json:"plan,omitempty"`
	ApprovedBy   []string      `json:"approved_by" doc:"Who has approved this seal."`
	MergeRequest *MergeRequest `json:"merge_request,omitempty" doc:"The newest one, if there is any."`
}

// Plan counts the planned changes. A replacement is one add and one destroy.
type Plan struct {
	Add     int `json:"add"`
	Change  int `json:"change"`
	Destroy int `json:"destroy"`
}

// MergeRequest points to the forge.
type MergeRequest struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
}

// Submission asks for a change.
type Submission struct {
	Action      string                     `json:"action" doc:"create, update or sync."`
	Environment string                     `json:"environment"`
	Team        string                     `json:"team"`
	Kind        string                     `json:"kind"`
	Name        string                     `json:"name"`
	Values      map[string]json.RawMessage `json:"values,omitempty" doc:"By field. An update changes only the fields that it sends."`
	Reason      string                     `json:"reason"`
	Ticket      string                     `json:"ticket,omitempty"`
	ExpiresAt   string                     `json:"expires_at,omitempty" doc:"Refused: this version has no leases."`
	Confirm     string                     `json:"confirm,omitempty" doc:"Needed by no action of this version."`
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
	Team  string `query:"team"`
	Phase string `query:"phase" enum:"planning,in_review,approved,applying,done,held,failed,interrupted,rejected,cancelled"`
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
	if b.ExpiresAt != "" {
		return nil, fault.InvalidField("expires_at", "This version of Sutler has no leases, so nothing would expire. Leave it out.")
	}
	r, err := s.portal.Submit(ctx, a, portal.Wish{
		Action:   request.Action(request.CleanName(b.Action)),
		Resource: request.ResourceID{Environment: b.Environment, Team: b.Team, Kind: b.Kind, Name: b.Name},
		Answers:  catalog.JSON(b.Values), Reason: b.Reason, Ticket: b.Ticket, Key: in.Key,
	})
	if err != nil {
		return nil, err
	}
	return &submitOutput{Location: s.gate.BaseURL + "/api/v1/requests/" + string(r.ID), Body: s.present(r)}, nil
}

func (s *server) list(ctx context.Context, a access.Actor, in *listInput) (*listOutput, error) {
	listing := portal.Listing{Team: request.CleanName(in.Team), After: request.ID(in.After), Limit: in.Limit}
	next := url.Values{"limit": {strconv.Itoa(in.Limit)}}
	if listing.Team != "" {
		next.Set("team", listing.Team)
	}
	if in.Phase != "" {
		listing.Phases = []request.Phase{request.Phase(in.Phase)}
		next.Set("phase", in.Phase)
	}
	page, err := s.portal.Requests(ctx, a, listing)
	out := &listOutput{Body: []Request{}}
	for _, r := range page.Requests {
		out.Body = append(out.Body, s.present(r))
	}
	if page.Next != "" {
		next.Set("after", string(page.Next))
		out.Link = "<" + s.gate.BaseURL + "/api/v1/requests?" + next.Encode() + `>; rel="next"`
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
	}
	if p := r.Current.Plan; p != nil {
		out.Seal, out.Plan = p.Seal.String(), new(Plan(p.Summary))
	}
	for _, approval := range r.Current.Approvals {
		out.ApprovedBy = append(out.ApprovedBy, approval.By.Name)
	}
	if mr := r.LatestMR(); mr != nil {
		out.MergeRequest = new(MergeRequest(*mr))
		if strings.HasPrefix(mr.URL, "/") {
			out.MergeRequest.URL = s.gate.BaseURL + mr.URL
		}
	}
	return out
}
