package forms

import (
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Slot is all that a form knows of the place where one resource's values are kept. Each kind of slot has a package that makes these.
type Slot struct {
	// Module has a variable for each value that the slot can hold. It need not be the root module.
	Module *tfmodule.Module
	// Identity holds the parts of the resource's identity that the server sets in the slot.
	Identity tfvars.Values
	// IdentityOnlyWhenNew is true where a resource that exists keeps the identity that is written in its slot.
	IdentityOnlyWhenNew bool
	// Platform holds the values that the platform team sets for variables of Module. The form does not ask for those.
	Platform tfvars.Values
	// WritesDefaults is true where a new resource's slot also gets the defaults that its form showed.
	WritesDefaults bool
	// UniqueNames are those that the slot itself takes, beside those of form.hcl.
	UniqueNames []request.UniqueName
	// Reference matches the places where the root's code reads one of the slot's values. Its first group is the value's name.
	Reference *regexp.Regexp
	Binding   Binding
}

// Binding ties a slot's values to the root module that reads them. Where a method takes fields, they are the names of the
// form's fields.
type Binding interface {
	// Root describes the root that the engine is run on.
	Root(fields []string) Root
	// AllowedValues gives the lists that the root's rules hold the slot's values to, by the path of each value.
	// unanswered gives the scope of Slot.Module with all that a requester answers unknown.
	AllowedValues(unanswered func() *tfmodule.Scope) map[string][]string
	// JudgeRoot judges those of the root's rules that depend on the values, and that Slot.Module does not have itself.
	JudgeRoot(values tfvars.Values, cancel <-chan struct{}) []Ruling
	// RuleField names the field that a rule on one of the root's variables is about, or "". It reports false if that variable
	// has nothing to do with the slot.
	RuleField(variable string, rule tfmodule.Rule, fields []string) (field string, ok bool)
	// Render writes what the slot is to hold. base is what it holds now, and order is that in which to add values.
	Render(base request.Content, values tfvars.Values, order []string) (request.Content, error)
}

// Root is the root module that reads a slot.
type Root struct {
	tfmodule.Root
	// Filled names the root's variables that get their value from the slot.
	Filled []string
}

// Ruling is what one of the root's rules makes of a slot's values.
type Ruling struct {
	Rule    tfmodule.Rule
	Outcome tfmodule.Outcome
	// Message tells the requester why the rule has failed. It may be "".
	Message string
	// About names the values that the rule reads. The form shows the message at one of them, or else at its top.
	About []string
}

// Identity returns the values that the server sets wherever a module declares them.
func Identity(id request.ResourceID) tfvars.Values {
	return tfvars.Values{"name": cty.StringVal(id.Name), "team": cty.StringVal(id.Team), "environment": cty.StringVal(id.Environment)}
}

// OriginalTeam is the variable that tells a module which team a transferred resource was made for, so that it can keep its real names.
const OriginalTeam = "original_team"

// PlacedIdentity is Identity, with the original team and name of a resource that has been transferred.
func PlacedIdentity(id request.ResourceID, p request.Placement) tfvars.Values {
	identity := Identity(id)
	if p.OriginalName != "" {
		identity["name"] = cty.StringVal(p.OriginalName)
	}
	if p.OriginalTeam != "" {
		identity[OriginalTeam] = cty.StringVal(p.OriginalTeam)
	}
	return identity
}

var identityNames = []string{"name", "team", "environment", OriginalTeam}

func isIdentity(name string) bool { return slices.Contains(identityNames, name) }
