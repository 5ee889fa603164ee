package catalog

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Demands works out whose approval a change needs. f is the form of the resource as the change leaves it.
func (c *Catalog) Demands(f *Form, change request.Change) request.Demands {
	id := change.Resource
	e := c.Environment(id.Environment)
	d := request.Demands{Approvals: e.Rules.Approvals}
	// Those who are asked have agreed to a lease's end with the lease, but not to an edit by hand that comes along with it.
	if !change.EndsLease || !tfvars.Equal(parsed(change.InGit), parsed(change.Applied)) || !sameSecrets(change.InGit, change.Applied) {
		d.Others = c.requirements(f, e, f.asGranted(change))
	}
	if !change.EndsLease && !change.EndsAccess {
		d.Others = append(c.ownerRequirements(f, f.asGranted(change)), d.Others...)
	}
	d.RemindAfter = e.Reminder(len(d.Others) > 0)
	return d
}

// asGranted returns the change as what it grants. An extension grants its lease once more, and whatever applies other values
// than the last apply did is also an update.
func (f *Form) asGranted(change request.Change) request.Change {
	switch lease := change.Extends; {
	case lease != nil && lease.Whole():
		change.Applied = request.Content{}
	case lease != nil:
		change.Applied = request.Holding(f.WithoutLease(*lease, parsed(change.Applied)).Text())
	case change.Applied.Present && !change.Destroys && !f.sameAnswers(change.Applied, change.Values):
		change.Actions = append(slices.Clip(change.Actions), request.Update)
	}
	return change
}

// sameAnswers reports whether two versions of a slot give every field the same value, or the same secret.
func (f *Form) sameAnswers(a, b request.Content) bool {
	return tfvars.Equal(f.Effective(parsed(a)), f.Effective(parsed(b))) && sameSecrets(a, b)
}

func sameSecrets(a, b request.Content) bool {
	return maps.Equal(a.Notes(request.SecretNote), b.Notes(request.SecretNote))
}

func (c *Catalog) requirements(f *Form, e *settings.Environment, change request.Change) []request.Requirement {
	id := change.Resource
	target := c.TargetName(id, change.Target)
	var list []request.Requirement
	for _, q := range e.Requires {
		// A team that is gone has no leads to ask. A lead who could reject the end of a lease would make it permanent,
		// and likewise the use of another team's resource.
		if q.TeamLeads && (!c.HasTeam(id.Team) || change.EndsLease || change.EndsAccess) {
			continue
		}
		teams := []string{id.Team}
		if !q.TeamLeads { // Such a block asks the giving team's leads, and a team that it does not list may have none.
			teams = append(teams, f.Resource.Team)
		}
		covers := func(action request.Action) bool { return q.Covers(id.Kind, target, action, teams...) }
		if !slices.ContainsFunc(change.Actions, covers) || !c.conditionHolds(f, e, q, change) {
			continue
		}
		role, who := request.RoleApprovers(e.Name, q.Name), "the "+q.Name+" approvers"
		if q.TeamLeads {
			role, who = request.RoleLeads(id.Team), "the leads of team "+id.Team
		}
		list = append(list, request.Requirement{Name: q.Name, Role: role, Count: q.Count, Who: who, First: q.First})
	}
	if receiver := change.Receiver; receiver != "" {
		who := c.speakersOf(receiver)
		list = append(list, request.Requirement{Name: request.ReceiverRequirement, Role: request.RoleSpeakers(receiver), Count: 1, Who: who})
	}
	return list
}

// speakersOf names those who decide for a team.
func (c *Catalog) speakersOf(team string) string {
	if c.HasLeads(team) {
		return "the leads of team " + team
	}
	return "the members of team " + team
}

// conditionHolds decides a block's when. One that cannot be decided holds, so that a fault asks for too much and never for
// too little. The exception is a condition on a variable of other kinds, which says nothing of this one.
func (c *Catalog) conditionHolds(f *Form, e *settings.Environment, q *settings.Require, change request.Change) bool {
	if q.When == nil {
		return true
	}
	own := f.Scope(nil).Vars
	ofOtherKinds := slices.DeleteFunc(q.Variables(), func(name string) bool {
		_, declared := own[name]
		return declared || !c.anyKindDeclares(e.Name, q.Kinds, name)
	})
	s := f.conditionScope(e, change, ofOtherKinds)
	if len(ofOtherKinds) > 0 && s.OnlyLacks(q.When, ofOtherKinds) {
		return s.IsTrue(q.When)
	}
	return !s.IsFalse(q.When)
}

// anyKindDeclares reports whether one of those kinds has the variable in that environment.
func (c *Catalog) anyKindDeclares(environment string, kinds settings.Only, variable string) bool {
	return slices.ContainsFunc(c.Kinds, func(k *Kind) bool {
		root, err := k.rootIn(environment)
		return err == nil && kinds.Allows(k.Name) && root.SlotModule().Variable(variable) != nil
	})
}

// UnknownVariables lists what a block's condition reads, and none of its kinds has. Every request that it covers then needs it.
func (c *Catalog) UnknownVariables(environment string, q *settings.Require) []string {
	identity := forms.Identity(request.ResourceID{})
	return slices.DeleteFunc(q.Variables(), func(name string) bool {
		_, always := identity[name]
		return always || c.anyKindDeclares(environment, q.Kinds, name)
	})
}

// conditionScope has the values that are asked for as var, those of the last apply as old, and the cost.
// The variables in unknown are unknown in both, which still lets the rest of an "or" decide.
func (f *Form) conditionScope(e *settings.Environment, change request.Change, unknown []string) *tfmodule.Scope {
	s := f.Scope(parsed(change.Values))
	old := f.AsApplied().Scope(parsed(change.Applied)).Vars
	if !change.Applied.Present {
		for name, value := range s.Vars {
			old[name] = nothingYet(value)
		}
	}
	for _, name := range unknown {
		s.Vars[name], old[name] = cty.DynamicVal, cty.DynamicVal
	}
	s.Bind("old", cty.ObjectVal(old))
	s.Bind("cost", f.costValue(e, change))
	return s
}

func parsed(slot request.Content) tfvars.Values {
	values, _ := tfvars.Parse("", []byte(slot.Text)) // A request's values have been parsed before.
	return values
}

// nothingYet is the old value of a resource that does not exist, so that `var.gpus > old.gpus` also works for a new one.
func nothingYet(asked cty.Value) cty.Value {
	if asked.Type() == cty.Number {
		return cty.Zero
	}
	return cty.NullVal(asked.Type())
}

// costValue is all zeros for a kind without prices, and unknown where a price cannot be worked out.
func (f *Form) costValue(e *settings.Environment, change request.Change) cty.Value {
	asked := change.Values
	if change.Destroys {
		asked = request.Content{}
	}
	cost := f.Cost(e, change.Applied, asked)
	if cost == nil {
		if _, hasPrices := f.Monthly(e, request.Content{}); hasPrices {
			return cty.DynamicVal
		}
		cost = &request.Cost{}
	}
	return cty.ObjectVal(map[string]cty.Value{
		"before": cty.NumberFloatVal(cost.Before),
		"after":  cty.NumberFloatVal(cost.After),
		"change": cty.NumberFloatVal(cost.After - cost.Before),
	})
}
