package web

import (
	"context"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/transferviews"
)

func (s resourceHandlers) transferRoutes(r router) {
	r.get(resourceRoute+"/transfer", s.transferForm)
	r.post(resourceRoute+"/transfer", s.transfer)
	r.get("/teams/:team/transfer", s.teamTransferForm)
	r.post("/teams/:team/transfer", s.submitForTeam(request.Transfer))
	r.post("/teams/:team/delete", s.submitForTeam(request.Delete))
	r.post("/teams/:team/forget", s.submitForTeam(request.Forget))
}

// followMove calls next, unless the page is under a resource's former address. A visit is then led to the new address, by a
// redirect that no browser keeps, since the resource can move back. A form is refused.
func (s *server) followMove(c echo.Context, a access.Actor, next handler) error {
	if !strings.HasPrefix(c.Path(), resourceRoute) {
		return next(c, a)
	}
	now, err := s.portal.Resources.MovedTo(c.Request().Context(), a, resourceID(c))
	switch {
	case err != nil:
		return err
	case !now.Valid():
		return next(c, a)
	case c.Request().Method != http.MethodGet:
		return page.WithLinks(resources.ErrMoved(now), page.Link{Label: "Open the resource", Path: paths.Resource(now)})
	}
	c.Response().Header().Set("Cache-Control", "no-store")
	return c.Redirect(http.StatusTemporaryRedirect, paths.Moved(c.Request().URL, now))
}

// transferIn reads a transfer from the query of its page, or from the posted form.
func transferIn(c echo.Context) requests.Submission {
	return requests.Submission{
		Action: request.Transfer, Resource: resourceID(c), Answers: forms.Typed{}, OnPage: true,
		ToTeam: c.FormValue("to_team"), ToName: c.FormValue("to_name"), Reason: c.FormValue("reason"), Ticket: c.FormValue("ticket"),
	}
}

func (s resourceHandlers) transferForm(c echo.Context, a access.Actor) error {
	return s.showTransfer(c, a, http.StatusOK, nil)
}

func (s resourceHandlers) transfer(c echo.Context, a access.Actor) error {
	id, err := once(s.server, c, a, func(ctx context.Context) (request.ID, error) {
		r, err := s.portal.Requests.Submit(ctx, a, transferIn(c))
		return r.ID, err
	})
	if correctable(err) {
		return s.showTransfer(c, a, fault.From(err).Status(), problemsOf(err))
	}
	if err != nil {
		return err
	}
	return redirect(c, paths.Request(id))
}

// showTransfer shows the form. refused are the problems of the post that has led to it, if any.
func (s resourceHandlers) showTransfer(c echo.Context, a access.Actor, status int, refused []fault.Problem) error {
	v := transferviews.Form{Typed: transferIn(c), Refused: refused}
	var err error
	v.Preview, err = s.portal.Requests.Preview(c.Request().Context(), a, v.Typed)
	if err != nil {
		return s.showMissing(c, a, err)
	}
	v.Freeze = freezeView(v.Preview.Freeze)
	if v.Typed.ToTeam != "" {
		v.Obstacles = v.Problems
	}
	if v.Refusal != nil {
		v.Obstacles = append(v.Obstacles, problemsOf(v.Refusal)...)
	}
	return render(c, status, transferviews.Page(s.frame(c), v))
}

// teamSubmissionIn reads what is asked for all of a team's resources, from the query of its page or from the posted form.
func teamSubmissionIn(c echo.Context, action request.Action) requests.TeamSubmission {
	return requests.TeamSubmission{
		Action: action, Team: c.Param("team"), ToTeam: c.FormValue("to_team"),
		Reason: c.FormValue("reason"), Ticket: c.FormValue("ticket"), Confirm: c.FormValue("confirm"),
	}
}

func (s resourceHandlers) teamTransferForm(c echo.Context, a access.Actor) error {
	return s.showTeamForm(c, a, http.StatusOK, transferviews.TeamForm{Typed: teamSubmissionIn(c, request.Transfer)})
}

// showTeamForm adds to v what the team has and, once a receiving team is chosen, what would become of each resource.
func (s resourceHandlers) showTeamForm(c echo.Context, a access.Actor, status int, v transferviews.TeamForm) error {
	ctx := c.Request().Context()
	var err error
	v.Holdings, err = s.portal.Requests.Holdings(ctx, a, v.Typed.Team)
	if err != nil {
		return err
	}
	if v.Typed.ToTeam != "" {
		trial := requests.TeamSubmission{Action: request.Transfer, Team: v.Team, ToTeam: v.Typed.ToTeam, DryRun: true}
		v.Trial, err = s.portal.Requests.SubmitForTeam(ctx, a, trial)
	}
	if correctable(err) {
		v.Refused = problemsOf(err)
	} else if err != nil {
		return err
	}
	return render(c, status, transferviews.TeamPage(s.frame(c), v))
}

func (s resourceHandlers) submitForTeam(action request.Action) handler {
	return func(c echo.Context, a access.Actor) error {
		sub := teamSubmissionIn(c, action)
		done, err := once(s.server, c, a, func(ctx context.Context) (requests.TeamOutcome, error) {
			return s.portal.Requests.SubmitForTeam(ctx, a, sub)
		})
		if correctable(err) {
			return s.showTeamForm(c, a, fault.From(err).Status(), transferviews.TeamForm{Typed: sub, Refused: problemsOf(err)})
		}
		if err != nil {
			return err
		}
		return render(c, http.StatusOK, transferviews.OutcomePage(s.frame(c), sub, done))
	}
}
