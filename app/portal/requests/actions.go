package requests

import (
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/offers"
)

// checkAllowed returns why the actor may not ask for that action on that resource, or why nobody can.
func checkAllowed(a access.Actor, c *catalog.Catalog, action request.Action, id request.ResourceID) error {
	if err := checkMayAsk(a, c, action, id); err != nil {
		return err
	}
	if !slices.Contains(request.Actions, action) {
		return fault.InvalidField("action", "Choose one of %v.", request.Actions)
	}
	if err := a.Service.CheckAction(action); err != nil {
		return err
	}
	environment := c.Environment(id.Environment)
	if environment == nil {
		names, _ := offers.Names(a, c)
		return fault.InvalidField("environment", "Choose one of: %s.", strings.Join(names, ", "))
	}
	kind := c.Kind(id.Kind)
	if kind == nil {
		_, names := offers.Names(a, c)
		return fault.InvalidField("kind", "Choose one of: %s.", strings.Join(names, ", "))
	}
	if err := kind.Fault(id.Environment); err != nil {
		return errUnusable(err)
	}
	traits := action.Traits()
	switch {
	case traits.StateOnly && c.Applier(id) != nil:
		return fault.InvalidField("action",
			"The platform team's pipeline applies this resource, so Sutler cannot do this itself. Ask the platform team to do it.")
	case traits.StateOnly && traits.Begins && !kind.Importable():
		return fault.InvalidField("action",
			"An existing %s cannot be imported yet. Ask the platform team to add an import block to its form.hcl.", id.Kind)
	case traits.Destroys && environment.Deletion.Forbidden:
		return fault.Forbidden(
			"The platform team allows no deletions in %s. You can ask Sutler to stop managing it, which keeps the real resource.",
			id.Environment)
	}
	return nil
}

// checkMayAsk lets the resource's team through, for a sync also those who maintain it, and an admin where the team is gone.
func checkMayAsk(a access.Actor, c *catalog.Catalog, action request.Action, id request.ResourceID) error {
	if action.Traits().AppliesGit && a.Can(access.Maintain, id) && !c.Withholds(id) {
		return nil
	}
	switch traits := action.Traits(); {
	case traits.ForOrphans && a.Can(access.TakeOver, id):
		return nil
	case traits.Moves && a.InTeam(id.Team): // A team can also give away what it may no longer ask for.
		return a.Check(access.Give, id)
	}
	if !a.InTeam(id.Team) {
		return fault.Forbidden("You can make requests only for a team that you belong to.")
	}
	return a.Check(access.Ask, id)
}

// checkRemoval adds what a request to delete or forget a resource lacks: the typed name, or a ticket.
func checkRemoval(draft request.Draft, confirm string, rules settings.Deletion, problems *input.Problems) {
	traits := draft.Action.Traits()
	if request.CleanName(confirm) != draft.Resource.Name {
		problems.Add("confirm", "Type "+draft.Resource.Name+" to confirm that "+traits.Consequence)
	}
	if traits.Destroys && rules.NeedsTicket && draft.Ticket == "" {
		problems.Add("ticket", "A deletion in "+draft.Resource.Environment+" needs a ticket. Enter its number or link.")
	}
}

// checkAnswersFitAction refuses an update that changes nothing, and values for an action that takes none.
func checkAnswersFitAction(sub Submission, draft request.Draft) error {
	_, preset := sub.Answers.(forms.Preset)
	answered := preset || len(sub.Answers.Names()) > 0
	switch {
	case sub.Amends == "" && draft.Action == request.Update && !draft.Edit.Writes():
		return fault.InvalidField("", "These are the values that the resource already has. Change one, or go back.")
	case (draft.Action.Ends() || draft.Action.Traits().Moves) && answered:
		return fault.InvalidField("", "A request to %s a resource accepts no values.", draft.Action)
	case !draft.Action.Traits().Moves && sub.ToTeam+sub.ToName != "":
		return fault.InvalidField("to_team", "Only a transfer has a receiving team. Set the action to transfer, or leave this out.")
	case sub.Action.Traits().AppliesGit && answered:
		return fault.InvalidField("",
			"A sync applies the configuration as it is in the repository, so it accepts no values. Use update to change them.")
	}
	return nil
}
