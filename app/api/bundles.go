package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/bundles"
)

// Bundle is one request for a bundle: an ordinary request for each of its parts, decided on together.
type Bundle struct {
	ID          string    `json:"id"`
	URL         string    `json:"url" doc:"The page with every part."`
	Title       string    `json:"title"`
	Action      string    `json:"action" enum:"create,promote,extend,delete,undo"`
	Bundle      string    `json:"bundle" doc:"The name of the bundle block in sutler.hcl."`
	Environment string    `json:"environment"`
	Team        string    `json:"team"`
	Name        string    `json:"name"`
	Reason      string    `json:"reason"`
	RequestedBy string    `json:"requested_by"`
	CreatedAt   time.Time `json:"created_at"`
	Phase       string    `json:"phase" enum:"planning,in_review,approved,applying,done,held,failed,interrupted,rejected,cancelled"`
	WaitingFor  string    `json:"waiting_for" doc:"What the bundle is waiting for, as a sentence."`
	Seal        string    `json:"seal" doc:"A fingerprint of the seals of all parts. Send it with a decision. It is empty while a part is being planned."`
	Requests    []Request `json:"requests" doc:"The request of each part that you may see. Each comes after those that it waits for."`
	Later       []string  `json:"planned_later,omitempty" doc:"The parts that are planned and reviewed only after another part is applied, because they need one of its outputs."`
	From        string    `json:"from,omitempty" doc:"The request that a promotion starts from, or that an undo takes back."`
	UndoneBy    string    `json:"undone_by,omitempty" doc:"The request that takes this one back."`
}

// BundlePart is a request's place in a bundle.
type BundlePart struct {
	BundleID string   `json:"bundle_id,omitempty" doc:"If the request is for a part of a bundle: the ID of the request for the whole."`
	Part     string   `json:"part,omitempty" doc:"The name of that part."`
	After    []string `json:"after,omitempty" doc:"The requests of the parts that have to be finished before this one is applied."`
}

// BundleTerms are what a new bundle and a promotion both take.
type BundleTerms struct {
	Target    string                                `json:"target,omitempty" doc:"The account, region or cluster for each new part that can go there."`
	Targets   map[string]string                     `json:"targets,omitempty" doc:"For each part that goes elsewhere, its target."`
	Values    map[string]map[string]json.RawMessage `json:"values,omitempty" doc:"For each part, the value of each of its fields."`
	Typed     map[string]map[string]string          `json:"typed,omitempty" doc:"Use this instead of values to send each field as text."`
	Secrets   map[string][]string                   `json:"secret_fields,omitempty" doc:"For each part, the fields for which you send a secret. Each has to be a secret field."`
	Reason    string                                `json:"reason"`
	Ticket    string                                `json:"ticket,omitempty"`
	ExpiresAt string                                `json:"expires_at,omitempty" doc:"An end date for all new parts. Send an RFC 3339 time, or text such as 30d or Friday."`
}

// BundleSubmission asks for a new bundle.
type BundleSubmission struct {
	Bundle      string `json:"bundle" doc:"The name of a bundle block in sutler.hcl."`
	Environment string `json:"environment"`
	Team        string `json:"team"`
	Name        string `json:"name" doc:"The parts are named after it."`
	BundleTerms
}

// BundleExplanation gives the reason for a decision on a bundle.
type BundleExplanation struct {
	Reason string `json:"reason,omitempty" doc:"It is required for reject."`
	Seal   string `json:"seal,omitempty" doc:"The bundle's seal that you read. If a part has changed since, the answer is 409."`
}

// BundleRemoval asks to delete a bundle, or to undo a request for one.
type BundleRemoval struct {
	Reason  string `json:"reason"`
	Ticket  string `json:"ticket,omitempty"`
	Confirm string `json:"confirm" doc:"Repeat the bundle's name here."`
}

// BundleExtension asks for a later end of a temporary bundle.
type BundleExtension struct {
	ExpiresAt string `json:"expires_at,omitempty" doc:"The new end date. Leave it out to add as long as was first asked for."`
}

// BundleOnOffer is a bundle that you can ask for.
type BundleOnOffer struct {
	Name        string        `json:"name"`
	Label       string        `json:"label"`
	Description string        `json:"description,omitempty"`
	Parts       []PartOnOffer `json:"parts"`
	Places      []string      `json:"places" doc:"Where you can ask for it, each as ENV/TEAM."`
}

// PartOnOffer is one part of a BundleOnOffer.
type PartOnOffer struct {
	Name  string   `json:"name"`
	Label string   `json:"label"`
	Kind  string   `json:"kind" doc:"The catalog has the fields of this kind."`
	After []string `json:"after,omitempty" doc:"The parts that are applied before it."`
	Set   []string `json:"set,omitempty" doc:"The fields that the bundle sets. Leave them out of values."`
}

type bundleSubmitInput struct {
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"If you repeat the call with the same key, you get the same request and not a second one."`
	Body BundleSubmission
}

type bundlePromoteInput struct {
	ID   string `path:"id"`
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"If you repeat the call with the same key, you get the same request and not a second one."`
	Body BundleTerms
}

type bundleListInput struct {
	After string `query:"after" doc:"Continue after the request with this ID."`
}

type newBundleOutput struct {
	Location string `header:"Location"`
	Body     Bundle
}

func (s *server) bundleRoutes() {
	service := s.portal.Bundles
	opening := func(verb, summary string) huma.Operation {
		return withStatus(http.StatusCreated, bundleDecision(verb, summary))
	}
	route(s, get("list-bundles-on-offer", "/catalog/bundles", "List the bundles that you can ask for"), s.bundlesOnOffer)
	route(s, withStatus(http.StatusCreated, post("submit-bundle", "/bundles", "Request all parts of a bundle at once")), s.submitBundle)
	route(s, get("list-bundles", "/bundles", "List the requests for bundles, newest first"), s.listBundles)
	route(s, get("get-bundle", "/bundles/{id}", "Read a request for a bundle"), s.bundle)
	route(s, get("get-bundle-outputs", "/bundles/{id}/outputs", "Read the outputs of a bundle's parts"), s.bundleOutputs)
	s.withBundleConsent("approve", "Approve the plans of all parts that you can approve", service.Approve)
	s.withBundleConsent("apply", "Start the applies of an approved bundle, if the environment needs that step", service.Apply)
	s.withBundleReason("reject", "Reject all parts that are not done", service.Reject)
	s.withBundleReason("cancel", "Cancel all parts that are not done", service.Cancel)
	s.withBundleReason("retry", "Make a new plan for each part that is on hold, failed or interrupted", service.Retry)
	route(s, opening("undo", "Give up a bundle that cannot be finished, and request to take back what it applied"), s.removal(service.Undo))
	route(s, opening("delete", "Request to delete all parts of a bundle"), s.removal(service.Delete))
	route(s, opening("promote", "Request all parts of a bundle in the next environment"), s.promoteBundle)
	route(s, opening("extend", "Request a later end date for all parts of a bundle"), s.extendBundle)
}

func bundleDecision(verb, summary string) huma.Operation {
	return post(verb+"-bundle", "/bundles/{id}/"+verb, summary)
}

func (s *server) bundlesOnOffer(_ context.Context, a access.Actor, _ *struct{}) (*withBody[[]BundleOnOffer], error) {
	offer, err := s.portal.Offers.Offer(a)
	if err != nil {
		return nil, err
	}
	list := []BundleOnOffer{}
	for _, b := range offer.Bundles {
		out := BundleOnOffer{Name: b.Name, Label: b.Label, Description: b.Description}
		for _, part := range b.Parts {
			out.Parts = append(out.Parts, PartOnOffer{Name: part.Name, Label: part.Label, Kind: part.Kind, After: part.After, Set: part.SetFields()})
		}
		for _, place := range b.Places {
			out.Places = append(out.Places, place.Environment.Name+"/"+place.Team)
		}
		list = append(list, out)
	}
	return &withBody[[]BundleOnOffer]{list}, nil
}

func (s *server) submitBundle(ctx context.Context, a access.Actor, in *bundleSubmitInput) (*newBundleOutput, error) {
	body := in.Body
	sub, err := body.submission(in.Key)
	if err != nil {
		return nil, err
	}
	sub.Bundle = request.ResourceID{Environment: body.Environment, Team: body.Team, Kind: body.Bundle, Name: body.Name}
	return s.newBundleFor(a)(s.portal.Bundles.Submit(ctx, a, sub))
}

func (s *server) promoteBundle(ctx context.Context, a access.Actor, in *bundlePromoteInput) (*newBundleOutput, error) {
	sub, err := in.Body.submission(in.Key)
	if err != nil {
		return nil, err
	}
	sub.PromoteFrom = request.BatchID(in.ID)
	return s.newBundleFor(a)(s.portal.Bundles.Submit(ctx, a, sub))
}

func (t BundleTerms) submission(key string) (bundles.Submission, error) {
	if len(t.Typed) > 0 && len(t.Values) > 0 {
		return bundles.Submission{}, fault.InvalidField("typed", "Send either values or typed, not both.")
	}
	answers := map[string]forms.Answers{}
	for part, values := range t.Values {
		answers[part] = forms.JSON(values)
	}
	for part, typed := range t.Typed {
		answers[part] = forms.Typed(typed)
	}
	return bundles.Submission{
		Answers: answers, Target: t.Target, Targets: t.Targets, Reason: t.Reason, Ticket: t.Ticket, Until: t.ExpiresAt, Key: key,
		SecretFields: t.Secrets,
	}, nil
}

func (s *server) extendBundle(ctx context.Context, a access.Actor, in *decisionInput[*BundleExtension]) (*newBundleOutput, error) {
	body := cmp.Or(in.Body, &BundleExtension{})
	return s.newBundleFor(a)(s.portal.Bundles.Extend(ctx, a, request.BatchID(in.ID), body.ExpiresAt))
}

func (s *server) removal(
	remove func(context.Context, access.Actor, request.BatchID, bundles.Removal) (*bundle.Request, error),
) handler[decisionInput[BundleRemoval], newBundleOutput] {
	return func(ctx context.Context, a access.Actor, in *decisionInput[BundleRemoval]) (*newBundleOutput, error) {
		return s.newBundleFor(a)(remove(ctx, a, request.BatchID(in.ID), bundles.Removal(in.Body)))
	}
}

func (s *server) withBundleConsent(
	verb, summary string, decide func(context.Context, access.Actor, request.BatchID, request.Consent) (*bundle.Request, error),
) {
	route(s, bundleDecision(verb, summary), func(ctx context.Context, a access.Actor, in *decisionInput[Consent]) (*withBody[Bundle], error) {
		return s.bundleFor(a)(decide(ctx, a, request.BatchID(in.ID), request.Consent(in.Body)))
	})
}

func (s *server) withBundleReason(verb, summary string, decide bundles.Decision) {
	handle := func(ctx context.Context, a access.Actor, in *decisionInput[*BundleExplanation]) (*withBody[Bundle], error) {
		body := cmp.Or(in.Body, &BundleExplanation{})
		return s.bundleFor(a)(decide(ctx, a, request.BatchID(in.ID), body.Reason, body.Seal))
	}
	route(s, bundleDecision(verb, summary), handle)
}

func (s *server) bundle(ctx context.Context, a access.Actor, in *requestInput) (*withBody[Bundle], error) {
	return s.bundleFor(a)(s.portal.Bundles.Get(ctx, a, request.BatchID(in.ID)))
}

func (s *server) bundleOutputs(
	ctx context.Context, a access.Actor, in *requestInput,
) (*withBody[map[string]map[string]json.RawMessage], error) {
	outputs, err := s.portal.Bundles.Outputs(ctx, a, request.BatchID(in.ID))
	if err != nil {
		return nil, err
	}
	return &withBody[map[string]map[string]json.RawMessage]{outputs}, nil
}

func (s *server) listBundles(ctx context.Context, a access.Actor, in *bundleListInput) (*pageOutput[Bundle], error) {
	page, err := s.portal.Bundles.List(ctx, a, request.BatchID(in.After))
	if err != nil {
		return nil, err
	}
	out := &pageOutput[Bundle]{Body: []Bundle{}}
	for _, q := range page.Requests {
		out.Body = append(out.Body, s.bundleOf(a, q))
	}
	if page.Next != "" {
		out.Link = s.nextLink("/bundles", Filter{}, "after", string(page.Next))
	}
	return out, nil
}

// bundleFor answers an actor's call with the request that the portal has returned, or with its error.
func (s *server) bundleFor(a access.Actor) func(*bundle.Request, error) (*withBody[Bundle], error) {
	return func(q *bundle.Request, err error) (*withBody[Bundle], error) {
		if err != nil {
			return nil, err
		}
		return &withBody[Bundle]{s.bundleOf(a, q)}, nil
	}
}

// newBundleFor is bundleFor for a request that the call has opened.
func (s *server) newBundleFor(a access.Actor) func(*bundle.Request, error) (*newBundleOutput, error) {
	return func(q *bundle.Request, err error) (*newBundleOutput, error) {
		if err != nil {
			return nil, err
		}
		return &newBundleOutput{Location: s.guard.BaseURL + Prefix + "/bundles/" + string(q.ID), Body: s.bundleOf(a, q)}, nil
	}
}

func (s *server) bundleOf(a access.Actor, q *bundle.Request) Bundle {
	at := q.Bundle.ID
	out := Bundle{
		ID: string(q.ID), URL: s.guard.BaseURL + "/bundles/" + string(q.ID), Title: q.Title, Action: string(q.Action),
		Bundle: at.Kind, Environment: at.Environment, Team: at.Team, Name: at.Name,
		Reason: q.Reason, RequestedBy: q.Asked.By.Name, CreatedAt: q.Asked.At,
		Phase: string(q.Phase()), WaitingFor: q.WaitingFor(), Seal: q.SealText(), Requests: []Request{},
		From: string(q.From), UndoneBy: string(q.UndoneBy),
	}
	for i, r := range q.Members {
		if !a.CanOn(access.See, r) {
			continue
		}
		out.Requests = append(out.Requests, s.requestOf(a, *r))
		if q.PlannedLater(r) {
			out.Later = append(out.Later, q.Places[i].Name)
		}
	}
	return out
}

func bundlePartOf(r *request.Request) (out BundlePart) {
	if r.Part == nil {
		return out
	}
	out.BundleID, out.Part = string(r.Part.Batch), r.Part.Name
	for _, id := range r.Part.After {
		out.After = append(out.After, string(id))
	}
	return out
}
