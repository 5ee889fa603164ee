package identity

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
)

const maxServiceDescription = 200

// ServiceAccountForm is a service account's description and rights, as typed. A field that is nil stays as it is.
type ServiceAccountForm struct {
	Description *string
	// Environments and Kinds set no limit if they are empty. With no Actions, the account only reads.
	Environments, Kinds, Actions *[]string
	MembersMakeTokens            *bool
}

// ServiceChoices are what an account can be limited to.
type ServiceChoices struct {
	Environments, Kinds []string
	// HasLeads is false where every member manages the accounts.
	HasLeads bool
}

// ServiceChoices returns the choices for an account of a team that the actor manages.
func (s *Service) ServiceChoices(a access.Actor, account access.ServiceAccount) (ServiceChoices, error) {
	if err := a.CheckManageServiceAccounts(account.Team); err != nil {
		return ServiceChoices{}, err
	}
	c, err := s.catalog()
	if err != nil {
		return ServiceChoices{}, err
	}
	choices := choicesFor(account, c)
	choices.HasLeads = slices.Contains(a.Leads, account.Team)
	return choices, nil
}

// choicesFor lists what is offered to the account's team, and also what the account is limited to already. Without those, a form
// could drop the last name of a limit, and so lift the limit.
func choicesFor(account access.ServiceAccount, c *catalog.Catalog) ServiceChoices {
	var choices ServiceChoices
	for _, environment := range c.Environments {
		for _, kind := range c.Kinds {
			if !c.Withholds(request.ResourceID{Environment: environment.Name, Team: account.Team, Kind: kind.Name}) {
				choices.Environments = appendNew(choices.Environments, environment.Name)
				choices.Kinds = appendNew(choices.Kinds, kind.Name)
			}
		}
	}
	choices.Environments = appendNew(choices.Environments, account.Environments...)
	choices.Kinds = appendNew(choices.Kinds, account.Kinds...)
	return choices
}

func appendNew(list []string, names ...string) []string {
	for _, name := range names {
		if !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}

// applyTo returns the account as the form changes it, or all that is wrong with the result.
func (f ServiceAccountForm) applyTo(account access.ServiceAccount, c *catalog.Catalog) (access.ServiceAccount, error) {
	var problems input.Problems
	if !request.ValidName(account.Name) {
		problems.Add("name", request.NameRule)
	}
	if f.Description != nil {
		account.Description = strings.Join(strings.Fields(*f.Description), " ")
	}
	if utf8.RuneCountInString(account.Description) > maxServiceDescription {
		problems.Add("description", fmt.Sprintf("Keep this to %d characters.", maxServiceDescription))
	} else {
		account.Description = input.Note("description", account.Description, &problems)
	}
	choices := choicesFor(account, c)
	if f.Environments != nil {
		account.Environments = choose("environments", *f.Environments, choices.Environments, &problems)
	}
	if f.Kinds != nil {
		account.Kinds = choose("kinds", *f.Kinds, choices.Kinds, &problems)
	}
	if f.Actions != nil {
		account.Actions = choose("actions", *f.Actions, access.ServiceActions, &problems)
	}
	if f.MembersMakeTokens != nil {
		account.MembersMakeTokens = *f.MembersMakeTokens
	}
	return account, problems.Err()
}

// choose returns the choices that were typed, in the order of the choices, or nil for an empty list. A blank is refused and not
// skipped: a script's unset variable must not lift a limit.
func choose[T ~string](field string, typed []string, choices []T, problems *input.Problems) []T {
	var names []T
	for _, text := range typed {
		words := strings.FieldsFunc(request.CleanName(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		if len(words) == 0 {
			words = []string{""}
		}
		for _, word := range words {
			names = append(names, T(word))
		}
	}
	var chosen []T
	var offered []string
	for _, choice := range choices {
		offered = append(offered, string(choice))
		if slices.Contains(names, choice) {
			chosen = append(chosen, choice)
		}
	}
	unknown := slices.IndexFunc(names, func(name T) bool { return !slices.Contains(choices, name) })
	if unknown >= 0 {
		problems.Add(field, fmt.Sprintf("%.40q is not one of the choices: %s.", names[unknown], strings.Join(offered, ", ")))
	}
	return chosen
}
