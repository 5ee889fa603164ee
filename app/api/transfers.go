package api

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// Transfer says where a request takes its resource, and where that resource is now.
type Transfer struct {
	ToTeam  string `json:"to_team,omitempty" doc:"For a transfer: the team that gets the resource."`
	ToName  string `json:"to_name,omitempty" doc:"For a transfer: the resource's name in that team, if it gets another name there."`
	MovedTo string `json:"moved_to,omitempty" doc:"The resource's address now, ENV/TEAM/KIND/NAME, if this request or a later one has transferred it. It is left out if a later one has taken it where you may not see it."`
}

func transferOf(a access.Actor, r *request.Request) Transfer {
	var t Transfer
	if r.Action.Traits().Moves {
		t.ToTeam = r.Move.To.Team
		if r.Move.To.Name != r.Resource.Name {
			t.ToName = r.Move.To.Name
		}
	}
	mayKnow := r.Address() == r.Destination() || a.Can(access.See, r.Address())
	if r.Address() != r.Resource && mayKnow {
		t.MovedTo = r.Address().String()
	}
	return t
}

// addMove adds where a transfer leads. A transfer without a team that can have the resource leads nowhere.
func (p *Preview) addMove(draft request.Draft) {
	if draft.Move == nil {
		return
	}
	p.To = draft.Move.To.String()
	if draft.Move.Slot.File != draft.Slot.File {
		p.File.MovesTo = draft.Move.Slot.File
	}
}

// TeamSubmission asks for the same thing for each resource of a team.
type TeamSubmission struct {
	Action      string `json:"action" doc:"transfer. For a team that is gone, an admin can also send delete or forget."`
	ToTeam      string `json:"to_team,omitempty" doc:"With transfer: the team that is to get the resources."`
	Environment string `json:"environment,omitempty" doc:"Only the resources in this environment."`
	Kind        string `json:"kind,omitempty" doc:"Only the resources of this kind."`
	Reason      string `json:"reason,omitempty" doc:"The reason of each request. It is required, except with dry_run."`
	Ticket      string `json:"ticket,omitempty"`
	Confirm     string `json:"confirm,omitempty" doc:"To delete or forget the resources, repeat the team's name here."`
	DryRun      bool   `json:"dry_run,omitempty" doc:"Only check each request by itself. Nothing is submitted."`
}

// TeamOutcome is what became of a TeamSubmission.
type TeamOutcome struct {
	Resources []ResourceOutcome `json:"resources"`
	Left      int               `json:"left" doc:"How many resources were not looked at, because one call opens at most 100 requests. Repeat the call for them."`
}

// ResourceOutcome is what became of one resource.
type ResourceOutcome struct {
	Resource string `json:"resource" doc:"The resource's address, ENV/TEAM/KIND/NAME."`
	Result   string `json:"result" enum:"opened,would_open,open_already,skipped" doc:"open_already means that an earlier request asks for the same."`
	Request  string `json:"request,omitempty" doc:"The ID of the request that was opened, or that the resource has already."`
	Reason   string `json:"reason,omitempty" doc:"Why it was skipped."`
}

type teamSubmissionInput struct {
	Team string `path:"team"`
	Body TeamSubmission
}

func (s *server) transferRoutes() {
	route(s, post("submit-for-team", "/teams/{team}/requests",
		"Request to transfer each resource of a team, or to delete or forget those of a team that is gone"), s.submitForTeam)
}

func (s *server) submitForTeam(ctx context.Context, a access.Actor, in *teamSubmissionInput) (*withBody[TeamOutcome], error) {
	body := in.Body
	done, err := s.portal.Requests.SubmitForTeam(ctx, a, requests.TeamSubmission{
		Action: request.Action(request.CleanName(body.Action)), Team: in.Team, Environment: body.Environment, Kind: body.Kind,
		ToTeam: body.ToTeam, Reason: body.Reason, Ticket: body.Ticket, Confirm: body.Confirm, DryRun: body.DryRun,
	})
	if err != nil {
		return nil, err
	}
	out := TeamOutcome{Resources: []ResourceOutcome{}, Left: done.Left}
	for _, o := range done.Outcomes {
		out.Resources = append(out.Resources,
			ResourceOutcome{Resource: o.Resource.String(), Result: string(o.Result), Request: string(o.Request), Reason: o.Reason})
	}
	return &withBody[TeamOutcome]{out}, nil
}
