package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// ServiceAccounts is `sutler service-accounts`.
type ServiceAccounts struct {
	List   ListServiceAccounts  `cmd:"" default:"withargs" help:"List your teams' service accounts. Admins and auditors see all of them."`
	Show   ShowServiceAccount   `cmd:"" help:"Show what a service account may do, and its tokens."`
	Create CreateServiceAccount `cmd:"" help:"Make a service account. You then make its tokens on its page in the portal."`
	Change ChangeServiceAccount `cmd:"" help:"Change what a service account may do. What you do not name stays as it is."`
	Resume ResumeServiceAccount `cmd:"" help:"Let the tokens of a suspended service account work again."`
	Delete DeleteServiceAccount `cmd:"" help:"Delete a service account. Its tokens stop working at once."`
}

// ServiceAccountArgument names one service account.
type ServiceAccountArgument struct {
	Account string `arg:"" predictor:"service-account" help:"The service account as TEAM/NAME, such as alpha/deploy."`
}

func (arg ServiceAccountArgument) split() (team, name string, err error) {
	team, name, _ = strings.Cut(arg.Account, "/")
	team, name = request.CleanName(team), request.CleanName(name)
	if !request.ValidName(team) || !request.ValidName(name) {
		return "", "", fail(ExitInvalid,
			"Give the service account as TEAM/NAME, such as alpha/deploy. A name has up to 40 lowercase letters, digits and hyphens.")
	}
	return team, name, nil
}

func (arg ServiceAccountArgument) path() (string, error) {
	team, name, err := arg.split()
	return "/service-accounts/" + team + "/" + name, err
}

// ServiceAccountFlags are a service account's description and rights.
type ServiceAccountFlags struct {
	Description       *string `placeholder:"TEXT" help:"What the account is for."`
	Actions           *string `placeholder:"LIST" help:"What it may request: any of create,update,sync,import,delete,forget. With \"none\", which is how a new account starts, it only reads."`
	Environments      *string `placeholder:"LIST" help:"The environments that it is limited to, or \"*\" for no limit."`
	Kinds             *string `placeholder:"LIST" help:"The types of resource that it is limited to, or \"*\" for no limit."`
	MembersMakeTokens *bool   `negatable:"" help:"Let every member make its tokens, and not only the team's leads."`
}

func (f ServiceAccountFlags) settings() api.ServiceAccountSettings {
	return api.ServiceAccountSettings{
		Description:       f.Description,
		Actions:           typedList(f.Actions, "none"),
		Environments:      typedList(f.Environments, "*"),
		Kinds:             typedList(f.Kinds, "*"),
		MembersMakeTokens: f.MembersMakeTokens,
	}
}

// typedList leaves the splitting to the portal. Only the word empty gives an empty list, so that a blank flag cannot lift a limit.
func typedList(typed *string, empty string) *[]string {
	switch {
	case typed == nil:
		return nil
	case request.CleanName(*typed) == empty:
		return &[]string{}
	}
	return &[]string{*typed}
}

// ListServiceAccounts is `sutler service-accounts list`.
type ListServiceAccounts struct {
	Searching `embed:""`
	Listing   `embed:""`
}

// Run lists the service accounts that the caller may know of.
func (cmd ListServiceAccounts) Run(ctx context.Context, t Terminal) error {
	return table[api.ServiceAccount]{
		header: "ACCOUNT,ACTIONS,ENVIRONMENTS,KINDS,PROBLEM",
		row: func(account api.ServiceAccount) []string {
			list := func(names []string, empty string) string { return cmp.Or(strings.Join(names, ","), empty) }
			problem := account.Problem
			if problem == "" && slices.ContainsFunc(account.Tokens, func(token api.Token) bool { return token.Warning != "" }) {
				problem = "A token needs replacing"
			}
			return []string{
				serviceAddress(account), list(account.Actions, "none"), list(account.Environments, "*"), list(account.Kinds, "*"), problem,
			}
		},
		empty: "No service account matches.",
	}.list(ctx, t, cmd.Listing, "/service-accounts?"+api.Query("q", cmd.Search))
}

func serviceAddress(account api.ServiceAccount) string { return account.Team + "/" + account.Name }

// ShowServiceAccount is `sutler service-accounts show`.
type ShowServiceAccount struct {
	ServiceAccountArgument `embed:""`
	Output                 `embed:""`
	Connection             `embed:""`
}

// Run prints one service account.
func (cmd ShowServiceAccount) Run(ctx context.Context, t Terminal) error {
	path, err := cmd.path()
	if err != nil {
		return err
	}
	return printServiceAccount(ctx, t, cmd.Connection, cmd.Output, call{path: path})
}

var serviceTokenTable = table[api.Token]{
	header: "ID,NAME,MADE BY,EXPIRES,LAST USED,PROBLEM",
	row: func(token api.Token) []string {
		used := "never"
		if !token.UsedAt.IsZero() {
			used = request.Moment(token.UsedAt)
		}
		return []string{token.ID, token.Name, token.MadeBy, token.ExpiresAt.Format(time.DateOnly), used, cmp.Or(token.Problem, token.Warning)}
	},
	empty: "It has no token.",
}

// printServiceAccount makes a call that answers with a service account.
func printServiceAccount(ctx context.Context, t Terminal, conn Connection, o Output, what call) error {
	account, err := ask[api.ServiceAccount](ctx, t, conn, what)
	if err != nil {
		return err
	}
	return o.show(t, account, func(s *sheet) {
		s.line("Service account " + serviceAddress(account))
		s.note("For", account.Description)
		s.note("Rights", account.Rights)
		if account.MembersMakeTokens {
			s.note("Tokens", "Every member may make them.")
		}
		s.note("Problem", account.Problem)
		serviceTokenTable.section(s, "Tokens", account.Tokens)
		s.line("To make a token, open " + account.URL)
	})
}

// CreateServiceAccount is `sutler service-accounts create`.
type CreateServiceAccount struct {
	ServiceAccountArgument `embed:""`
	ServiceAccountFlags    `embed:""`
	Output                 `embed:""`
	Connection             `embed:""`
}

// Run makes a service account.
func (cmd CreateServiceAccount) Run(ctx context.Context, t Terminal) error {
	team, name, err := cmd.split()
	if err != nil {
		return err
	}
	body := api.NewServiceAccount{Team: team, Name: name, ServiceAccountSettings: cmd.settings()}
	return printServiceAccount(ctx, t, cmd.Connection, cmd.Output, call{path: "/service-accounts", body: body})
}

// ChangeServiceAccount is `sutler service-accounts change`.
type ChangeServiceAccount struct {
	ServiceAccountArgument `embed:""`
	ServiceAccountFlags    `embed:""`
	Output                 `embed:""`
	Connection             `embed:""`
}

// Run changes a service account.
func (cmd ChangeServiceAccount) Run(ctx context.Context, t Terminal) error {
	path, err := cmd.path()
	if err != nil {
		return err
	}
	if cmd.ServiceAccountFlags == (ServiceAccountFlags{}) {
		return fail(ExitInvalid, "Say what to change, for example with --actions create,update.")
	}
	return printServiceAccount(ctx, t, cmd.Connection, cmd.Output, call{path: path + "/change", body: cmd.settings()})
}

// ResumeServiceAccount is `sutler service-accounts resume`.
type ResumeServiceAccount struct {
	ServiceAccountArgument `embed:""`
	Connection             `embed:""`
}

// Run ends a suspension.
func (cmd ResumeServiceAccount) Run(ctx context.Context, t Terminal) error {
	path, err := cmd.path()
	if err != nil {
		return err
	}
	return cmd.perform(ctx, t, path+"/resume", noBody, "The service account "+cmd.Account+" is active.")
}

// DeleteServiceAccount is `sutler service-accounts delete`.
type DeleteServiceAccount struct {
	ServiceAccountArgument `embed:""`
	Connection             `embed:""`
}

// Run deletes a service account.
func (cmd DeleteServiceAccount) Run(ctx context.Context, t Terminal) error {
	path, err := cmd.path()
	if err != nil {
		return err
	}
	return cmd.perform(ctx, t, path+"/delete", noBody, "Deleted the service account "+cmd.Account+", and revoked its tokens.")
}
