package accountviews

import (
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// ServiceAccounts is the view model of the list of service accounts.
type ServiceAccounts struct {
	List listing.Paged[identity.ServiceAccount]
	// Teams are those for which the person can make an account. Form is for one of them.
	Teams []string
	Form  ServiceForm
}

// ServiceAccount is the view model of one service account's page.
type ServiceAccount struct {
	identity.ServiceAccount
	Form ServiceForm
	// Token is the form for a new token. It has no List.
	Token Tokens
}

// ServiceForm is the form with a service account's description and rights.
type ServiceForm struct {
	// Shown has what the account has now or, if the form was refused, what was typed. Problems then say why.
	Shown    access.ServiceAccount
	Choices  identity.ServiceChoices
	Problems widgets.FormProblems
}

func (v ServiceAccounts) teamTabs() []ui.Tab {
	var tabs []ui.Tab
	for _, team := range v.Teams {
		tabs = append(tabs, ui.Tab{Label: team, URL: paths.ServiceAccounts + "?team=" + team, Current: team == v.Form.Shown.Team})
	}
	return tabs
}

func (v ServiceAccount) path() string { return paths.ServiceAccount(v.Address()) }

var actionLabels = map[request.Action]string{
	request.Create: "Create new resources",
	request.Update: "Change resources and extend end dates",
	request.Sync:   "Apply what is in the repository",
	request.Import: "Import existing resources",
	request.Delete: "Delete resources, with their data",
	request.Forget: "Stop managing resources",
}
