package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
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
	Target       string      `json:"target,omitempty" doc:"The account, region or cluster that the resource is in, if its environment has several."`
	Reason       string      `json:"reason"`
	Ticket       string      `json:"ticket,omitempty"`
	Caveat       string      `json:"caveat,omitempty" doc:"What a promotion, a roll back or keep_drift does not do, such as copying data."`
	RequestedBy  string      `json:"requested_by"`
	CreatedAt    time.Time   `json:"created_at"`
	Revision     int         `json:"revision" doc:"It starts at 1, and goes up when the request is edited, retried or reverted."`
	Phase        string      `json:"phase" enum:"planning,in_review,approved,applying,done,held,failed,interrupted,rejected,cancelled"`
	WaitingFor   string      `json:"waiting_for" doc:"What the request is waiting for and who has to act, as a sentence."`
	Turn         string      `json:"turn,omitempty" enum:"team,reviewers,sutler" doc:"Who has to act next. It is left out once the request is closed."`
	Awaits       string      `json:"awaits,omitempty" enum:"team,reviewers,platform_team,date,other_request,sutler" doc:"What the request is waiting for, in more detail than turn. date means a freeze or a grace period. It is left out once the request is closed."`
	NotBefore    time.Time   `json:"not_before,omitzero" doc:"If the approved request is waiting for a freeze or a grace period: when that ends."`
	NeedsUnlock  bool        `json:"needs_unlock,omitempty" doc:"True if an interrupted apply may have left the Terraform state locked. An admin can unlock it."`
	WaitingSince time.Time   `json:"waiting_since" doc:"When the current wait began. For a closed request, when it closed."`
	Progress     []Milestone `json:"progress"`
	Seal         string      `json:"seal" doc:"A fingerprint of the plan, the end date, the ticket and the policy results. Send it with a decision, so that you decide only on what you have read. It is empty until there is a plan."`
	Plan         *Plan       `json:"plan,omitempty" doc:"How many objects the requested change adds, changes and destroys."`
	AlsoHappens  *Also       `json:"also_happens,omitempty" doc:"Only if the plan also changes other infrastructure that is managed together with this resource."`
	ApprovedBy   []string    `json:"approved_by" doc:"Who has approved the current plan."`
	PlanUnread   bool        `json:"plan_unread,omitempty" doc:"True if the platform team's pipeline made the plan and did not send it to Sutler. The counts then mean nothing."`
	Applier      string      `json:"applier,omitempty" enum:"enforced,observed" doc:"Only if the platform team's pipeline applies the change. enforced means that it can apply only the approved plan, and observed means that nothing checks this."`
	Guardrails
	Transfer
	BundlePart
	MergeRequest *MergeRequest `json:"merge_request,omitempty" doc:"The request's newest pull request (merge request on GitLab), if it has one."`
}

// Milestone is one point on a request's way.
type Milestone struct {
	Name    string `json:"name" enum:"submitted,shared,planned,reviewed,merged,applied,ready" doc:"shared is there only if another team has to agree before the plan."`
	Reached bool   `json:"reached"`
}

// Plan counts the planned changes. A replacement is one add and one destroy.
type Plan struct {
	Add     int `json:"add"`
	Change  int `json:"change"`
	Destroy int `json:"destroy"`
	Import  int `json:"import,omitempty"`
	Forget  int `json:"forget,omitempty" doc:"How many objects Sutler stops managing without deleting them."`
}

// Also counts what a plan does besides what was asked for.
type Also struct {
	Plan
	Objects    int    `json:"objects"`
	AcceptedBy string `json:"accepted_by,omitempty" doc:"The reviewer who accepted these other changes. The request is on hold until one does."`
}

// MergeRequest points to the forge.
type MergeRequest struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
}

// Submission asks for a change.
type Submission struct {
	Action      string                     `json:"action" doc:"One of create, update, sync, delete, import, forget and transfer. sync applies what is in the repository. forget stops managing the resource and keeps it."`
	Environment string                     `json:"environment"`
	Team        string                     `json:"team"`
	Kind        string                     `json:"kind"`
	Name        string                     `json:"name"`
	Target      string                     `json:"target,omitempty" doc:"The account, region or cluster for a new resource. The catalog lists the choices. You can leave it out if there is a default, or only one."`
	Values      map[string]json.RawMessage `json:"values,omitempty" doc:"The value of each field. The catalog has their schema. An update changes only the fields that you send."`
	Typed       map[string]string          `json:"typed,omitempty" doc:"Use this instead of values to send each field as text. Sutler reads the text as the form does."`
	Secrets     []string                   `json:"secret_fields,omitempty" doc:"The fields for which you send a secret. If one of them is not a secret field, the answer is 422."`
	Preset      string                     `json:"preset,omitempty" doc:"The name of a preset to start from. What you send in values or typed replaces the preset's values."`
	Reason      string                     `json:"reason"`
	Ticket      string                     `json:"ticket,omitempty"`
	ExpiresAt   string                     `json:"expires_at,omitempty" doc:"An end date. It makes a new resource temporary, or the amounts that an update adds. Send an RFC 3339 time, or text such as 30d or Friday."`
	Confirm     string                     `json:"confirm,omitempty" doc:"To delete or forget a resource, repeat its name here."`
	PromoteFrom string                     `json:"promote_from,omitempty" doc:"With create or update: start from the values that the resource has in this other environment. No data is copied."`
	RollBackTo  string                     `json:"roll_back_to,omitempty" doc:"With update: start from the values of the earlier request with this ID. This restores settings, not data."`
	KeepDrift   bool                       `json:"keep_drift,omitempty" doc:"With update: start from the values that the last check found on the real resource, to keep what was changed outside Sutler."`
	ToTeam      string                     `json:"to_team,omitempty" doc:"With transfer: the team that is to get the resource. That team has to approve the request too."`
	ToName      string                     `json:"to_name,omitempty" doc:"With transfer: another name for the resource, if that team has one with the same name. Its real names stay."`
}

type submitInput struct {
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"Any text that is unique to this request. If you repeat the call with the same key, you get the same request and not a second one."`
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
	Phase string `query:"phase" doc:"List only the requests in this phase. open means all that are not closed."`
	Mine  bool   `query:"mine" doc:"List only the requests that you made."`
	After string `query:"after" doc:"Continue after the request with this ID."`
	Limit int    `query:"limit" minimum:"1" maximum:"500" default:"100"`
}

func (s *server) requestRoutes() {
	route(s, withStatus(http.StatusCreated, post("submit", "/requests", "Submit a request")), s.submit)
	route(s, get("list-requests", "/requests", "List requests, newest first"), s.listRequests)
	route(s, get("get-request", "/requests/{id}", "Read a request"), s.request)
}

func (s *server) request(ctx context.Context, a access.Actor, in *requestInput) (*requestOutput, error) {
	return s.answerFor(a)(s.portal.Requests.Get(ctx, a, request.ID(in.ID)))
}

func (s *server) submit(ctx context.Context, a access.Actor, in *submitInput) (*submitOutput, error) {
	submission, err := submissionOf(in.Body)
	if err != nil {
		return nil, err
	}
	submission.Key = in.Key
	r, err := s.portal.Requests.Submit(ctx, a, submission)
	if err != nil {
		return nil, err
	}
	return &submitOutput{Location: s.guard.BaseURL + Prefix + "/requests/" + string(r.ID), Body: s.requestOf(a, r)}, nil
}

func submissionOf(body Submission) (requests.Submission, error) {
	answers, err := answersOf(body.Values, body.Typed, body.Preset)
	if err != nil {
		return requests.Submission{}, err
	}
	action := request.Action(request.CleanName(body.Action))
	if body.KeepDrift && (action != request.Update || body.PromoteFrom != "" || body.RollBackTo != "") {
		return requests.Submission{}, fault.InvalidField("keep_drift",
			"This works only with the action update, and not together with promote_from or roll_back_to.")
	}
	source := request.Source{Environment: body.PromoteFrom, Request: request.ID(request.CleanName(body.RollBackTo)), Drift: body.KeepDrift}
	return requests.Submission{
		Action:       action,
		Resource:     request.ResourceID{Environment: body.Environment, Team: body.Team, Kind: body.Kind, Name: body.Name},
		Source:       source,
		Answers:      answers,
		SecretFields: body.Secrets,
		Reason:       body.Reason,
		Ticket:       body.Ticket,
		Until:        body.ExpiresAt,
		Confirm:      body.Confirm,
		ToTeam:       body.ToTeam,
		ToName:       body.ToName,
		Target:       request.CleanName(body.Target),
	}, nil
}

// answersOf returns the values or the typed texts, laid over the preset if one is named.
func answersOf(values map[string]json.RawMessage, typed map[string]string, preset string) (forms.Answers, error) {
	if len(typed) > 0 && len(values) > 0 {
		return nil, fault.InvalidField("typed", "Send either values or typed, not both.")
	}
	var answers forms.Answers = forms.JSON(values)
	if len(typed) > 0 {
		answers = forms.Typed(typed)
	}
	if preset != "" {
		answers = forms.Preset{Name: preset, Answers: answers}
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
	out := &pageOutput[Request]{Body: s.requestsOf(a, page.Requests)}
	if page.Next != "" {
		out.Link = s.nextLink("/requests", in.Filter,
			"team", in.Team, "phase", in.Phase, "mine", strconv.FormatBool(in.Mine), "limit", strconv.Itoa(in.Limit), "after", string(page.Next))
	}
	return out, nil
}

// answerFor answers an actor's call with the request that the portal has returned, or with its error.
func (s *server) answerFor(a access.Actor) func(request.Request, error) (*requestOutput, error) {
	return func(r request.Request, err error) (*requestOutput, error) {
		if err != nil {
			return nil, err
		}
		return &requestOutput{s.requestOf(a, r)}, nil
	}
}

// requestURL returns the address of a request's page.
func (s *server) requestURL(id request.ID) string { return s.guard.BaseURL + "/requests/" + string(id) }

func (s *server) requestsOf(a access.Actor, list []request.Request) []Request {
	out := []Request{}
	for _, r := range list {
		out = append(out, s.requestOf(a, r))
	}
	return out
}

func (s *server) requestOf(a access.Actor, r request.Request) Request {
	out := Request{
		ID:           string(r.ID),
		URL:          s.requestURL(r.ID),
		Title:        r.Title(),
		Action:       string(r.Action),
		Environment:  r.Resource.Environment,
		Team:         r.Resource.Team,
		Kind:         r.Resource.Kind,
		Name:         r.Resource.Name,
		Target:       s.portal.Offers.TargetName(r.Resource, r.Slot),
		Reason:       r.Reason,
		Ticket:       r.Ticket,
		Caveat:       r.Source.Caveat(),
		RequestedBy:  r.Asked.By.Name,
		CreatedAt:    r.Asked.At,
		Revision:     r.Current.Number,
		Phase:        string(r.Phase()),
		WaitingFor:   r.Wording().WaitingFor(),
		Turn:         string(r.Turn()),
		Awaits:       string(r.Awaits()),
		NeedsUnlock:  r.OrphanedLock != nil,
		WaitingSince: r.WaitingSince().UTC(),
		ApprovedBy:   []string{},
		AlsoHappens:  alsoOf(&r),
		Applier:      string(r.Current.Enforcement()),
		Guardrails:   guardrailsOf(&r),
		Transfer:     transferOf(a, &r),
		BundlePart:   bundlePartOf(&r),
		MergeRequest: s.mergeRequestOf(&r),
	}
	if pause := r.Current.Pause; pause != nil && r.Closed == nil {
		out.NotBefore = pause.Until.UTC()
	}
	for _, milestone := range r.Wording().Progress() {
		out.Progress = append(out.Progress, Milestone(milestone))
	}
	if r.Current.Plan != nil || r.AwaitsOwners() {
		out.Seal = r.Seal().String()
	}
	if p := r.Current.Plan; p != nil {
		out.Plan = new(Plan(p.Summary))
		out.PlanUnread = p.Unread
	}
	for _, approval := range r.Review().Consents() {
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
	return &MergeRequest{Number: latest.Number, URL: s.absolute(latest.URL)}
}
