package web

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/views/accountviews"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
)

type serviceAccountHandlers struct{ *server }

func (s serviceAccountHandlers) routes(r router) {
	const account = paths.ServiceAccounts + "/:team/:account"
	r.get(paths.ServiceAccounts, s.list)
	r.post(paths.ServiceAccounts, s.create)
	r.get(account, s.account)
	r.post(account+"/change", s.change)
	r.post(account+"/resume", s.resume)
	r.post(account+"/delete", s.delete)
	r.post(account+"/tokens", s.makeToken)
	r.post(account+"/tokens/:token/revoke", s.revokeToken)
}

func (s serviceAccountHandlers) list(c echo.Context, a access.Actor) error {
	blank := access.ServiceAccount{Team: request.CleanName(c.QueryParam("team"))}
	return s.showList(c, a, http.StatusOK, accountviews.ServiceForm{Shown: blank})
}

func (s serviceAccountHandlers) showList(c echo.Context, a access.Actor, status int, form accountviews.ServiceForm) error {
	list, err := s.portal.Identity.ServiceAccounts(c.Request().Context(), a, c.QueryParam("q"), numberIn(c, "page"))
	if err != nil {
		return err
	}
	teams := slices.DeleteFunc(slices.Clone(a.Teams), func(team string) bool { return a.CheckManageServiceAccounts(team) != nil })
	if len(teams) > 0 {
		if !slices.Contains(teams, form.Shown.Team) {
			form.Shown.Team = teams[0]
		}
		form.Choices, err = s.portal.Identity.ServiceChoices(a, access.ServiceAccount{Team: form.Shown.Team})
		if err != nil {
			return err
		}
	}
	return render(c, status, accountviews.ServiceAccountsPage(s.frame(c), accountviews.ServiceAccounts{List: list, Teams: teams, Form: form}))
}

func (s serviceAccountHandlers) create(c echo.Context, a access.Actor) error {
	at := identity.ServiceAccountAddress{Team: c.FormValue("team"), Name: c.FormValue("name")}
	form, typed := postedServiceForm(c)
	address, err := once(s.server, c, a, func(ctx context.Context) (string, error) {
		made, err := s.portal.Identity.CreateServiceAccount(ctx, a, at, form)
		return made.Address(), err
	})
	if fault.Is(err, fault.KindInternal) {
		return err
	}
	if err != nil {
		typed.Team, typed.Name = at.Team, at.Name
		return s.showList(c, a, fault.From(err).Status(), accountviews.ServiceForm{Shown: typed, Problems: problemsOf(err)})
	}
	return redirect(c, paths.ServiceAccount(address))
}

// postedServiceForm returns the form with every field set, and the same as an account to show again if the form is refused.
func postedServiceForm(c echo.Context) (identity.ServiceAccountForm, access.ServiceAccount) {
	posted := c.Request().PostForm
	typed := access.ServiceAccount{
		Description:       posted.Get("description"),
		Environments:      posted["environments"],
		Kinds:             posted["kinds"],
		MembersMakeTokens: posted.Get("members_make_tokens") == "true",
	}
	for _, action := range posted["actions"] {
		typed.Actions = append(typed.Actions, request.Action(action))
	}
	return identity.ServiceAccountForm{
		Description:       new(typed.Description),
		Environments:      new(posted["environments"]),
		Kinds:             new(posted["kinds"]),
		Actions:           new(posted["actions"]),
		MembersMakeTokens: new(typed.MembersMakeTokens),
	}, typed
}

func serviceAccountIn(c echo.Context) identity.ServiceAccountAddress {
	return identity.ServiceAccountAddress{Team: c.Param("team"), Name: c.Param("account")}
}

func backToServiceAccount(c echo.Context) error {
	at := serviceAccountIn(c)
	return redirect(c, paths.ServiceAccount(url.PathEscape(at.Team)+"/"+url.PathEscape(at.Name)))
}

func withWayToServiceAccounts(err error) error {
	return page.WithLinks(err, page.Link{Label: "Back to the service accounts", Path: paths.ServiceAccounts})
}

func (s serviceAccountHandlers) account(c echo.Context, a access.Actor) error {
	return s.showAccount(c, a, http.StatusOK, accountviews.ServiceAccount{})
}

func (s serviceAccountHandlers) showAccount(c echo.Context, a access.Actor, status int, v accountviews.ServiceAccount) error {
	account, err := s.portal.Identity.ServiceAccount(c.Request().Context(), a, serviceAccountIn(c))
	if err != nil {
		return withWayToServiceAccounts(err)
	}
	v.ServiceAccount = account
	if len(v.Form.Problems) == 0 {
		v.Form.Shown = account.ServiceAccount
	}
	if account.CanManage {
		v.Form.Choices, err = s.portal.Identity.ServiceChoices(a, account.ServiceAccount)
		if err != nil {
			return err
		}
	}
	v.Token.Barred = a.CheckNewServiceToken(account.ServiceAccount)
	v.Token.Form.Nonce = rand.Text()
	return render(c, status, accountviews.ServiceAccountPage(s.frame(c), v))
}

func (s serviceAccountHandlers) change(c echo.Context, a access.Actor) error {
	form, typed := postedServiceForm(c)
	_, err := s.portal.Identity.ChangeServiceAccount(c.Request().Context(), a, serviceAccountIn(c), form)
	if fault.Is(err, fault.KindInternal) {
		return err
	}
	if err != nil {
		refused := accountviews.ServiceForm{Shown: typed, Problems: problemsOf(err)}
		return s.showAccount(c, a, fault.From(err).Status(), accountviews.ServiceAccount{Form: refused})
	}
	return backToServiceAccount(c)
}

func (s serviceAccountHandlers) resume(c echo.Context, a access.Actor) error {
	if err := s.portal.Identity.ResumeServiceAccount(c.Request().Context(), a, serviceAccountIn(c)); err != nil {
		return withWayToServiceAccounts(err)
	}
	return backToServiceAccount(c)
}

func (s serviceAccountHandlers) delete(c echo.Context, a access.Actor) error {
	err := doOnce(s.server, c, a, func(ctx context.Context) error {
		return s.portal.Identity.DeleteServiceAccount(ctx, a, serviceAccountIn(c))
	})
	if err != nil {
		return withWayToServiceAccounts(err)
	}
	return redirect(c, paths.ServiceAccounts)
}

// makeToken answers with the page itself, since a redirect would have to carry or store the secret.
func (s serviceAccountHandlers) makeToken(c echo.Context, a access.Actor) error {
	form := identity.TokenForm{Name: c.FormValue("name"), Days: c.FormValue("days"), Nonce: c.FormValue("nonce")}
	secret, err := s.portal.Identity.MakeServiceToken(c.Request().Context(), a, serviceAccountIn(c), form)
	if fault.Is(err, fault.KindInternal) {
		return err
	}
	if err != nil {
		refused := accountviews.Tokens{Form: form, Problems: problemsOf(err)}
		return s.showAccount(c, a, fault.From(err).Status(), accountviews.ServiceAccount{Token: refused})
	}
	return s.showAccount(c, a, http.StatusCreated, accountviews.ServiceAccount{Token: accountviews.Tokens{Secret: secret}})
}

func (s serviceAccountHandlers) revokeToken(c echo.Context, a access.Actor) error {
	if err := s.portal.Identity.RevokeToken(c.Request().Context(), a, c.Param("token")); err != nil {
		return withWayToServiceAccounts(err)
	}
	return backToServiceAccount(c)
}
