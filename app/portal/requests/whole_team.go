package requests

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// MaxForTeam is the most requests that one call to SubmitForTeam opens.
const MaxForTeam = 100

// TeamSubmission asks for the same thing for each resource of a team: a transfer or, where the team is gone, also a removal.
type TeamSubmission struct {
	Action request.Action
	Team   string
	// Environment and Kind narrow the resources, unless they are "".
	Environment, Kind string
	ToTeam            string
	Reason, Ticket    string
	// Confirm is the team's name, typed to delete or forget its resources.
	Confirm string
	// DryRun only checks each request.
	DryRun bool
}

// Result is what became of one resource of a TeamSubmission.
type Result string

// The results.
const (
	Opened Result = "opened"
	// WouldOpen is Opened for a dry run.
	WouldOpen Result = "would_open"
	// OpenAlready means that an earlier request asks for the same.
	OpenAlready Result = "open_already"
	Refused     Result = "skipped"
)

// Outcome is a Result with its resource.
type Outcome struct {
	Resource request.ResourceID
	Result   Result
	// Request is the one that was opened or, for a resource that has one already, that one.
	Request request.ID
	// Reason says why it was refused.
	Reason string
}

// TeamOutcome is what became of a TeamSubmission.
type TeamOutcome struct {
	Outcomes []Outcome
	// Left counts the resources that were not looked at, because MaxForTeam requests had been opened.
	Left int
}

// With returns the outcomes that have that result.
func (t TeamOutcome) With(result Result) []Outcome {
	return slices.DeleteFunc(slices.Clone(t.Outcomes), func(o Outcome) bool { return o.Result != result })
}

// Holdings is what a team has, for someone who may give it away.
type Holdings struct {
	Team string
	// Gone is true if sutler.hcl no longer has the team.
	Gone      bool
	Resources int
	// Receivers are all other teams.
	Receivers []string
	// Open are the newest of its open requests.
	Open []request.Request
}

// Holdings returns what the page shows on which all of a team's resources are transferred.
func (s *Service) Holdings(ctx context.Context, a access.Actor, team string) (Holdings, error) {
	main, err := s.source.Main()
	if err != nil {
		return Holdings{}, err
	}
	team = request.CleanName(team)
	if err := s.checkActsForTeam(ctx, a, team); err != nil {
		return Holdings{}, err
	}
	h := Holdings{Team: team, Gone: !main.Catalog.HasTeam(team)}
	for _, other := range main.Catalog.Teams {
		if other.Name != team {
			h.Receivers = append(h.Receivers, other.Name)
		}
	}
	scope, search := listing.Scope(a), store.Search{Team: team}
	h.Resources, err = s.store.CountResources(ctx, store.ResourceFilter{Scope: scope, Search: search})
	if err != nil {
		return Holdings{}, err
	}
	h.Open, err = s.store.Requests(ctx, store.RequestFilter{Scope: scope, Search: search, OnlyOpen: true, Limit: listing.SummarySize})
	return h, err
}

// checkActsForTeam lets the team's members through, and an admin if the team is gone.
func (s *Service) checkActsForTeam(ctx context.Context, a access.Actor, team string) error {
	main, err := s.source.Main()
	if err != nil {
		return err
	}
	if !request.ValidName(team) || !a.KnowsTeam(team) {
		return access.ErrNotFound()
	}
	owned, err := s.store.CountResources(ctx, store.ResourceFilter{Scope: listing.Scope(a), Search: store.Search{Team: team}})
	if err != nil {
		return err
	}
	anyOfTheirs := request.ResourceID{Team: team}
	switch {
	case owned == 0 && !s.source.HadTeam(main, team):
		return access.ErrNotFound()
	case a.Can(access.Give, anyOfTheirs), a.Can(access.TakeOver, anyOfTheirs):
		return nil
	case !main.Catalog.HasTeam(team):
		return fault.Forbidden("Team %s is no longer in sutler.hcl, so only an admin can act on its resources.", team)
	}
	return fault.Forbidden("Only a person in team %s can give its resources away.", team)
}

// SubmitForTeam opens an ordinary request for each of a team's resources. One that is refused does not stop the others. It is safe
// to repeat: a resource that has such a request already is left as it is.
func (s *Service) SubmitForTeam(ctx context.Context, a access.Actor, sub TeamSubmission) (TeamOutcome, error) {
	sub.Team, sub.ToTeam = request.CleanName(sub.Team), request.CleanName(sub.ToTeam)
	owned, err := s.resourcesFor(ctx, a, sub)
	if err != nil && sub.DryRun {
		return TeamOutcome{}, err
	}
	if err != nil {
		return TeamOutcome{}, s.recorder.IfRefused(ctx, a, audit.Submit, err)
	}
	ids, err := s.inOrderFor(ctx, sub.Action, owned)
	if err != nil {
		return TeamOutcome{}, err
	}
	var all TeamOutcome
	opened := 0
	for i, id := range ids {
		if opened == MaxForTeam {
			all.Left = len(owned) - i
			break
		}
		outcome, err := s.submitOneForTeam(ctx, a, sub, id, ids[:i])
		if err != nil {
			return TeamOutcome{}, fmt.Errorf("ask to %s %s: %w", sub.Action, id, err)
		}
		if outcome.Result == Opened || outcome.Result == WouldOpen {
			opened++
		}
		all.Outcomes = append(all.Outcomes, outcome)
	}
	return all, nil
}

// resourcesFor checks what is the same for all resources of a submission, and lists them.
func (s *Service) resourcesFor(ctx context.Context, a access.Actor, sub TeamSubmission) ([]request.Resource, error) {
	if err := s.checkActsForTeam(ctx, a, sub.Team); err != nil {
		return nil, err
	}
	main, err := s.source.Main()
	if err != nil {
		return nil, err
	}
	if err := sub.check(main.Catalog); err != nil {
		return nil, err
	}
	search, err := listing.Clean(s.source, a, listing.Search{Environment: sub.Environment, Kind: sub.Kind})
	if err != nil {
		return nil, err
	}
	search.Team = sub.Team
	owned, err := s.store.Resources(ctx, store.ResourceFilter{Scope: listing.Scope(a), Search: search})
	if err != nil || len(owned) > 0 {
		return owned, err
	}
	return nil, listing.CheckSpelling(s.source, search)
}

func (sub TeamSubmission) check(c *catalog.Catalog) error {
	var problems input.Problems
	switch traits := sub.Action.Traits(); {
	case !traits.ForOrphans:
		problems.Add("action", "Choose transfer, delete or forget.")
	case traits.Moves && (sub.ToTeam == sub.Team || !c.HasTeam(sub.ToTeam)):
		problems.Add("to_team", "Choose another team that exists. It gets the resources.")
	case traits.Moves:
	case c.HasTeam(sub.Team):
		return fault.Forbidden("Team %s still exists, so it has to remove its resources one at a time.", sub.Team)
	case sub.ToTeam != "":
		problems.Add("to_team", "Only a transfer has a receiving team. Set the action to transfer, or leave this out.")
	case !sub.DryRun && request.CleanName(sub.Confirm) != sub.Team:
		problems.Add("confirm", "Type "+sub.Team+" to confirm that you mean all the resources of that team.")
	}
	if !sub.DryRun || strings.TrimSpace(sub.Reason) != "" {
		input.RequiredNote("reason", sub.Reason, &problems)
	}
	input.Note("ticket", sub.Ticket, &problems)
	return problems.Err()
}

// inOrderFor returns the resources' addresses. For an action that ends them, each comes after those that use it.
func (s *Service) inOrderFor(ctx context.Context, action request.Action, owned []request.Resource) ([]request.ResourceID, error) {
	var ordered []request.ResourceID
	waiting := map[request.ResourceID]bool{}
	for _, resource := range owned {
		waiting[resource.ID] = true
	}
	var add func(id request.ResourceID) error
	add = func(id request.ResourceID) error {
		if !waiting[id] {
			return nil
		}
		waiting[id] = false
		var users []request.User
		var err error
		if action.Ends() {
			users, err = s.store.Users(ctx, id)
		}
		for _, user := range users {
			err = errors.Join(err, add(user.ID))
		}
		ordered = append(ordered, id)
		return err
	}
	for _, resource := range owned {
		if err := add(resource.ID); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

// submitOneForTeam asks for one resource. earlier are those that came before it.
func (s *Service) submitOneForTeam(
	ctx context.Context, a access.Actor, all TeamSubmission, id request.ResourceID, earlier []request.ResourceID,
) (Outcome, error) {
	outcome, refusal := Outcome{Resource: id}, error(nil)
	open, err := lookup.OpenRequest(ctx, s.store, id)
	if err != nil {
		return Outcome{}, err
	}
	sub := Submission{
		Action: all.Action, Resource: id, ToTeam: all.ToTeam, Answers: forms.Typed{}, Reason: all.Reason, Ticket: all.Ticket, Confirm: id.Name,
		LeavingWith: earlier,
	}
	switch {
	case open != nil:
		return all.outcomeOfOpen(open), nil
	case all.DryRun:
		outcome.Result, refusal = WouldOpen, s.checkWithoutReason(ctx, a, sub)
	default:
		var r request.Request
		r, refusal = s.Submit(ctx, a, sub)
		outcome.Result, outcome.Request = Opened, r.ID
	}
	if fault.Is(refusal, fault.KindInternal) {
		return Outcome{}, refusal
	}
	if refusal != nil {
		return Outcome{Resource: id, Result: Refused, Reason: sentencesOf(refusal)}, nil
	}
	return outcome, nil
}

// outcomeOfOpen is the outcome for a resource that has an open request.
func (sub TeamSubmission) outcomeOfOpen(open *request.Request) Outcome {
	outcome := Outcome{Resource: open.Resource, Result: OpenAlready, Request: open.ID}
	asksTheSame := open.Action == sub.Action && !open.Current.Reverts && open.Change().Receiver == sub.ToTeam
	if !asksTheSame {
		outcome.Result, outcome.Reason = Refused, "It has an open request, "+string(open.ID)+". Try again once that is closed."
	}
	return outcome
}

// checkWithoutReason returns why Submit would refuse the submission if it had a reason, or nil.
func (s *Service) checkWithoutReason(ctx context.Context, a access.Actor, sub Submission) error {
	sub.Reason = "Preview"
	v, err := s.validator.validate(ctx, a, sub)
	if err != nil {
		return err
	}
	_, err = buildDraft(sub, v)
	return err
}

// sentencesOf is a fault's message without the names of fields, which the person has not filled in.
func sentencesOf(refusal error) string {
	f := fault.From(refusal)
	var sentences []string
	for _, problem := range f.Problems {
		sentences = append(sentences, problem.Message)
	}
	if len(sentences) == 0 {
		return f.Message
	}
	return strings.Join(sentences, " ")
}
