package api

import (
	"context"
	"net/http"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/views/paths"
)

// ServiceAccount is an identity that belongs to a team. It can read and make requests, and can never approve one.
type ServiceAccount struct {
	ID                string    `json:"id" doc:"What the audit log has as actor_id."`
	URL               string    `json:"url" doc:"Its page, on which its tokens are made."`
	Team              string    `json:"team"`
	Name              string    `json:"name"`
	Description       string    `json:"description"`
	Actions           []string  `json:"actions" doc:"The actions that it may request. With none, it only reads."`
	Environments      []string  `json:"environments" doc:"The environments that it is limited to. An empty list is no limit."`
	Kinds             []string  `json:"kinds" doc:"The kinds that it is limited to. An empty list is no limit."`
	Rights            string    `json:"rights" doc:"What it may do, in words."`
	MembersMakeTokens bool      `json:"members_make_tokens" doc:"True if every member may make its tokens, and not only the team's leads."`
	MadeBy            string    `json:"made_by"`
	CreatedAt         time.Time `json:"created_at"`
	SuspendedAt       time.Time `json:"suspended_at,omitzero" doc:"When Sutler suspended it, because its team was missing from sutler.hcl."`
	Problem           string    `json:"problem,omitempty" doc:"Why none of its tokens works now."`
	Tokens            []Token   `json:"tokens"`
}

// ServiceAccountSettings are what can be changed about a service account. A field that is left out stays as it is.
type ServiceAccountSettings struct {
	Description       *string   `json:"description,omitempty"`
	Actions           *[]string `json:"actions,omitempty" doc:"Any of create, update, sync, import, delete and forget. With none, it only reads."`
	Environments      *[]string `json:"environments,omitempty" doc:"Limits what it reads and requests. An empty list is no limit."`
	Kinds             *[]string `json:"kinds,omitempty" doc:"Limits what it reads and requests. An empty list is no limit."`
	MembersMakeTokens *bool     `json:"members_make_tokens,omitempty" doc:"Lets every member make its tokens, and not only the team's leads."`
}

// NewServiceAccount makes a service account. Without settings, it can only read.
type NewServiceAccount struct {
	Team string `json:"team"`
	Name string `json:"name"`
	ServiceAccountSettings
}

// ServiceAccountPath is exported only so that huma can fill it in where it is embedded.
type ServiceAccountPath struct {
	Team string `path:"team"`
	Name string `path:"account" doc:"The service account's name."`
}

type serviceAccountChange struct {
	ServiceAccountPath
	Body ServiceAccountSettings
}

// serviceAccountRoutes has no route that makes a token, for the reason that accessRoutes gives. The route for all tokens revokes one.
func (s *server) serviceAccountRoutes() {
	const all, one = "/service-accounts", "/service-accounts/{team}/{account}"
	route(s, get("list-service-accounts", all, "List the service accounts that you can see"), s.serviceAccounts)
	route(s, withStatus(http.StatusCreated, post("create-service-account", all, "Make a service account")), s.createServiceAccount)
	route(s, get("get-service-account", one, "Read a service account, with its tokens"), s.serviceAccount)
	route(s, post("change-service-account", one+"/change", "Change what a service account may do"), s.changeServiceAccount)
	route(s, post("resume-service-account", one+"/resume", "Let a suspended service account work again"), s.resumeServiceAccount)
	route(s, post("delete-service-account", one+"/delete", "Delete a service account and its tokens"), s.deleteServiceAccount)
}

func (s *server) serviceAccounts(ctx context.Context, a access.Actor, in *wordsInput) (*pageOutput[ServiceAccount], error) {
	list, err := s.portal.Identity.ServiceAccounts(ctx, a, in.Words, in.Page)
	if err != nil {
		return nil, err
	}
	return numberedPage(list, in.Page, s.serviceAccountOf, s.pageLink("/service-accounts", Filter{Words: in.Words})), nil
}

func (s *server) serviceAccount(ctx context.Context, a access.Actor, in *ServiceAccountPath) (*withBody[ServiceAccount], error) {
	return s.answerServiceAccount(s.portal.Identity.ServiceAccount(ctx, a, identity.ServiceAccountAddress(*in)))
}

func (s *server) createServiceAccount(
	ctx context.Context, a access.Actor, in *withBody[NewServiceAccount],
) (*withBody[ServiceAccount], error) {
	at := identity.ServiceAccountAddress{Team: in.Body.Team, Name: in.Body.Name}
	return s.answerServiceAccount(s.portal.Identity.CreateServiceAccount(ctx, a, at, in.Body.form()))
}

func (s *server) changeServiceAccount(ctx context.Context, a access.Actor, in *serviceAccountChange) (*withBody[ServiceAccount], error) {
	at := identity.ServiceAccountAddress(in.ServiceAccountPath)
	return s.answerServiceAccount(s.portal.Identity.ChangeServiceAccount(ctx, a, at, in.Body.form()))
}

func (s *server) resumeServiceAccount(ctx context.Context, a access.Actor, in *ServiceAccountPath) (*struct{}, error) {
	return nil, s.portal.Identity.ResumeServiceAccount(ctx, a, identity.ServiceAccountAddress(*in))
}

func (s *server) deleteServiceAccount(ctx context.Context, a access.Actor, in *ServiceAccountPath) (*struct{}, error) {
	return nil, s.portal.Identity.DeleteServiceAccount(ctx, a, identity.ServiceAccountAddress(*in))
}

func (in ServiceAccountSettings) form() identity.ServiceAccountForm {
	return identity.ServiceAccountForm{
		Description:       in.Description,
		Environments:      in.Environments,
		Kinds:             in.Kinds,
		Actions:           in.Actions,
		MembersMakeTokens: in.MembersMakeTokens,
	}
}

func (s *server) answerServiceAccount(account identity.ServiceAccount, err error) (*withBody[ServiceAccount], error) {
	if err != nil {
		return nil, err
	}
	return &withBody[ServiceAccount]{s.serviceAccountOf(account)}, nil
}

func (s *server) serviceAccountOf(account identity.ServiceAccount) ServiceAccount {
	out := ServiceAccount{
		ID:                account.ID,
		URL:               s.guard.BaseURL + paths.ServiceAccount(account.Address()),
		Team:              account.Team,
		Name:              account.Name,
		Description:       account.Description,
		Actions:           []string{},
		Environments:      orEmpty(account.Environments),
		Kinds:             orEmpty(account.Kinds),
		Rights:            account.Rights(),
		MembersMakeTokens: account.MembersMakeTokens,
		MadeBy:            account.Made.By.Name,
		CreatedAt:         account.Made.At.UTC(),
		SuspendedAt:       account.Suspended.UTC(),
		Problem:           account.Problem(),
		Tokens:            []Token{},
	}
	for _, action := range account.Actions {
		out.Actions = append(out.Actions, string(action))
	}
	for _, token := range account.Tokens {
		out.Tokens = append(out.Tokens, tokenOf(token))
	}
	return out
}
