package settings

import (
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/request"
)

// AutoApproval is a rule that approves requests in place of an environment's reviewers.
type AutoApproval struct {
	Name    string   `hcl:"name,label"`
	Kind    string   `hcl:"kind"`
	Actions []string `hcl:"actions,optional"`
	Teams   Only     `hcl:"teams,optional"`
	// Replaces names the requirements that the rule meets. Nil stands for the reviewers' alone.
	Replaces []string `hcl:"replaces,optional"`
	// Bounds are the limits that the values have to keep. The Label of each is a field.
	Bounds []forms.Limit `hcl:"bound,block"`
}

// ExpiryRule is the built-in rule, for a plan that only takes back what was leased. No rule in sutler.hcl can have its name.
const ExpiryRule = "lease-expiry"

// Covers reports whether the rule is meant for such a request, whatever its values.
func (r *AutoApproval) Covers(kind, team string, action request.Action) bool {
	return r.Kind == kind && r.Teams.Allows(team) && slices.Contains(r.Actions, string(action))
}

func (r *AutoApproval) normalize(d declared) error {
	if !request.ValidName(r.Name) || r.Name == ExpiryRule {
		return fmt.Errorf("choose another name. %s", request.NameRule)
	}
	if r.Actions == nil {
		r.Actions = []string{string(request.Create)}
	}
	for i, written := range r.Actions {
		action := request.CleanName(written)
		if !request.Action(action).Traits().Routine {
			return fmt.Errorf(`only "create" and "update" can be approved by rule, and not %q`, written)
		}
		r.Actions[i] = action
	}
	for i := range r.Bounds {
		// A limit's condition needs a message, and a bound's is never shown.
		r.Bounds[i].Message = r.Bounds[i].Condition
	}
	return d.resolve("team", r.Teams)
}

func (r *AutoApproval) validate(m *tfmodule.Module) error {
	for _, bound := range r.Bounds {
		v := m.Variable(bound.Label)
		if v == nil {
			return fmt.Errorf("the module has no variable %q", bound.Label)
		}
		if err := forms.ValidateExpression(m, bound.Condition); err != nil {
			return err
		}
		if bound.Min == nil && bound.Max == nil && bound.Allowed == nil && bound.Condition == nil {
			return fmt.Errorf("bound %q needs min, max, allowed or a condition", v.Name)
		}
		if err := bound.Validate(v.Type); err != nil {
			return fmt.Errorf("bound %q: %w", v.Name, err)
		}
	}
	return nil
}

// ReplacedBy returns the Replaces of the environment's rule of that name, for a request that it covers.
func (e *Environment) ReplacedBy(rule string, id request.ResourceID, action request.Action) []string {
	for _, r := range e.AutoApprovals {
		if r.Name == rule && r.Covers(id.Kind, id.Team, action) {
			return r.Replaces
		}
	}
	return nil
}
