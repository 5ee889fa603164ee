package requests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Receivers lists the teams that could be given the resource, as far as sutler.hcl decides that.
func (v *Validation) Receivers() []string {
	var teams []string
	for _, team := range v.main.Catalog.Teams {
		if whyNotReceiver(v.main.Catalog, v.Draft.Resource, v.Draft.Slot, team.Name) == "" {
			teams = append(teams, team.Name)
		}
	}
	return teams
}

// whyNotReceiver says why a team cannot be given the resource, or is "".
func whyNotReceiver(c *catalog.Catalog, id request.ResourceID, at request.Slot, team string) string {
	switch {
	case team == "":
		return "Choose the team that is to get the resource."
	case team == id.Team:
		return "The resource belongs to team " + team + " already. Choose another team."
	case !c.HasTeam(team):
		return "There is no such team. Check its spelling."
	case c.Withholds(id.WithTeam(team)):
		return fmt.Sprintf("The platform team does not offer %s in %s to team %s.", id.Kind, id.Environment, team)
	}
	return c.WhyNotInTarget(id.WithTeam(team), at.Target)
}

// addMove turns the checked values of a resource into those that it has in the receiving team. It adds nothing but a problem
// if that team cannot have it.
func (vr validator) addMove(ctx context.Context, a access.Actor, sub Submission, v *Validation) error {
	from := v.Draft.Resource
	to := from.WithTeam(request.CleanName(sub.ToTeam))
	if name := request.CleanName(sub.ToName); name != "" {
		to.Name = name
	}
	// The values are what they are, and what matters is whether the module takes them for the receiving team.
	v.Problems, v.validValues, v.Draft.Edit.After = nil, false, v.base
	refuse := func(field, message string) error {
		v.Problems = []fault.Problem{{Field: field, Message: message}}
		return nil
	}
	switch why := whyNotReceiver(v.main.Catalog, from, v.Draft.Slot, to.Team); {
	case why != "":
		return refuse("to_team", why)
	case !request.ValidName(to.Name):
		return refuse("to_name", request.NameRule)
	case to.Name != from.Name && !v.Draft.Slot.Traits().NamesTeam:
		return refuse("to_name", "This resource keeps its name, which no other team's resource of this type can have.")
	}
	slot := v.main.SlotAfterTransfer(from, v.Draft.Slot, to)
	if !slot.Traits().NamesTeam {
		slot.OriginalTeam = originalTeamOfEntry(v.baseValues, v.Draft.Slot.OriginalID(from).Team, to.Team)
	}
	form, err := v.main.Form(to, slot)
	if err != nil {
		return errUnusable(err)
	}
	form.Existing, form.Cancel, form.AppliedWith = true, ctx.Done(), &v.Form.Form
	values := withNewOwner(v.baseValues, form.Identity, v.Draft.Slot)
	verdict := form.Check(values, forms.JSON{})
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(verdict.Problems) > 0 {
		why := explainProblems(verdict.Problems, a.Can(access.See, to))
		return refuse("to_team", "The resource cannot be set up for team "+to.Team+" as it is. "+why)
	}
	if err := vr.checkKeepsNames(ctx, v, verdict.Names); err != nil {
		return err
	}
	after, err := form.Render(v.base, verdict.Values)
	if err != nil {
		return err
	}
	after.Moved = slot.File != v.Draft.Slot.File
	v.Draft.Move, v.Draft.Edit.After, v.Draft.Names = &request.Move{To: to, Slot: slot}, after, verdict.Names
	v.Form, v.verdict, v.validValues = form, verdict, true
	if !after.Moved {
		return nil
	}
	inTheWay, err := readSlot(v.main, slot)
	if inTheWay.Present {
		v.moveRefusal = errReceiverHasName(to)
	}
	return err
}

// originalTeamOfEntry returns the team that an entry's real names go by, or "" if that is the receiver. The entry itself knows best:
// it may have been written by hand, or given to a team again. known is what the database says.
func originalTeamOfEntry(entry tfvars.Values, known, receiver string) string {
	original := cmp.Or(textOf(entry[forms.OriginalTeam]), textOf(entry["team"]), known)
	if original == receiver {
		return ""
	}
	return original
}

// textOf is "" for a value that is missing, or is no string.
func textOf(value cty.Value) string {
	if value.IsNull() || value.Type() != cty.String {
		return ""
	}
	return value.AsString()
}

// withNewOwner returns the values with the team and the original team as identity has them. An entry that was written by hand
// keeps the rest of its identity, and gets no team if it names none.
func withNewOwner(values, identity tfvars.Values, at request.Slot) tfvars.Values {
	owned := tfvars.Values{}
	maps.Copy(owned, values)
	team, declared := identity["team"]
	if _, named := owned["team"]; !declared || !named && !at.Traits().NamesTeam {
		return owned
	}
	owned["team"] = team
	if original, moved := identity[forms.OriginalTeam]; moved {
		owned[forms.OriginalTeam] = original
	} else if textOf(owned[forms.OriginalTeam]) != "" { // It goes back to the team that it was made for.
		delete(owned, forms.OriginalTeam)
	}
	return owned
}

// explainProblems says what the receiving team's form makes of the values. A rule's message can quote that team's own values, so
// someone who does not see that team gets only the names of the fields.
func explainProblems(problems []fault.Problem, seesReceiver bool) string {
	var sentences []string
	for _, p := range problems {
		if !seesReceiver {
			sentences = append(sentences, "The rules for that team do not accept "+cmp.Or(p.Field, "its values")+".")
			continue
		}
		sentence := p.Message
		if p.Field != "" {
			sentence = p.Field + ": " + sentence
		}
		sentences = append(sentences, sentence)
	}
	return strings.Join(slices.Compact(sentences), " ")
}

// checkKeepsNames sets a refusal if the resource would get a real name that it does not have now. The plan would show that too,
// but only after the request has been made.
func (vr validator) checkKeepsNames(ctx context.Context, v *Validation, names []request.UniqueName) error {
	held, err := vr.store.NamesOf(ctx, v.Draft.Resource)
	if err != nil {
		return err
	}
	held = append(held, v.Draft.Names...)
	for _, name := range names {
		inScope := func(other request.UniqueName) bool { return other.Scope == name.Scope }
		if i := slices.IndexFunc(held, inScope); i >= 0 && !slices.Contains(held, name) {
			v.moveRefusal = fault.Conflict("This resource cannot be transferred yet, because the %s would become %s, and it would be replaced. "+
				"Ask the platform team to have the module make its names from original_team.", held[i], name.Name)
		}
	}
	return nil
}

func errReceiverHasName(to request.ResourceID) error {
	message := fmt.Sprintf("Team %s cannot have another resource of this type named %s in %s. Give it a new name for that team. "+
		"Its real name stays as it is.", to.Team, to.Name, to.Environment)
	return &fault.Error{Kind: fault.KindConflict, Message: message, Problems: []fault.Problem{{Field: "to_name", Message: message}}}
}

// checkAddress looks ahead for what the store would say against the address of a new or a transferred resource.
func (vr validator) checkAddress(ctx context.Context, v *Validation) error {
	if v.amended != nil || !v.Draft.Action.Begins() && v.Draft.Move == nil {
		return nil
	}
	if v.Draft.Action.Begins() && v.Draft.Resource.Valid() && v.main.MadeAt(v.Draft.Resource) { // The database may not know that file.
		return explainAddress(v.Draft, store.ErrAddressMoved)
	}
	return explainAddress(v.Draft, vr.store.CheckAddress(ctx, v.Draft))
}

// explainAddress turns the store's errors about the address that a draft leads to into faults, and passes any other through.
func explainAddress(d request.Draft, err error) error {
	taken, moved := errors.Is(err, store.ErrAddressTaken), errors.Is(err, store.ErrAddressMoved)
	switch {
	case !taken && !moved:
		return err
	case d.Move != nil:
		return errReceiverHasName(d.Move.To)
	case taken:
		return fault.Taken("Another team has asked to transfer a resource named %s to your team. Choose another name.", d.Resource.Name)
	case d.Slot.OriginalID(d.Resource) != d.Resource:
		return fault.Conflict("%s was added by hand, and its comments say that it is %s, which Sutler manages already. "+
			"Ask the platform team to take that file out again, and request a transfer instead.", d.Slot, d.Slot.OriginalID(d.Resource))
	}
	return fault.Taken("The name %s belongs to a resource that your team has transferred to another team. Choose another name.",
		d.Resource.Name)
}
