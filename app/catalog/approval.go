package catalog

import (
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// AutoApproval is a rule that approves requests in place of an environment's reviewers.
type AutoApproval struct {
	Name    string       `hcl:"name,label"`
	Kind    string       `hcl:"kind"`
	Actions []string     `hcl:"actions,optional"`
	Teams   Only         `hcl:"teams,optional"`
	Bounds  []limitBlock `hcl:"bound,block"`
}

// ExpiryRule is the built-in rule, for a plan that only takes back what was leased. No rule in sutler.hcl can have its name.
const ExpiryRule = "lease-expiry"

func (r *AutoApproval) clean(declared map[string]bool) error {
	if !request.ValidName(r.Name) || r.Name == ExpiryRule {
		return fmt.Errorf("choose another name. %s", request.NameRule)
	}
	if r.Actions == nil {
		r.Actions = []string{string(request.Create)}
	}
	for i, action := range r.Actions {
		if r.Actions[i] = request.CleanName(action); r.Actions[i] != string(request.Create) && r.Actions[i] != string(request.Update) {
			return fmt.Errorf(`only "create" and "update" can be approved by rule, and not %q`, action)
		}
	}
	return r.Teams.clean("team", declared)
}

func (r *AutoApproval) vet(m *module) error {
	for _, bound := range r.Bounds {
		v := m.variable(bound.Label)
		if v == nil {
			return fmt.Errorf("the module has no variable %q", bound.Label)
		}
		if bound.Condition != nil && !m.computes(bound.Condition.Expr) {
			return fmt.Errorf("%s: this may use only the module's var.* and local.*, and the functions that Sutler has", bound.Condition.Range)
		}
		if bound.Message = bound.Condition; bound.Min == nil && bound.Max == nil && bound.Allowed == nil && bound.Condition == nil {
			return fmt.Errorf("bound %q needs min, max, allowed or a condition", v.name)
		}
		if err := bound.vet(v.typ); err != nil {
			return fmt.Errorf("bound %q: %w", v.name, err)
		}
	}
	return nil
}

// RuleFor returns the environment's first rule that takes the values. If none does, it returns the first that is meant for such
// a request, and the field that is out of its bounds. rule is "" if there is no such one either.
func (f *Form) RuleFor(e *Environment, action request.Action, values tfvars.Values) (rule, outside string) {
	s := f.scope(Verdict{Values: values})
	for _, r := range e.AutoApprovals {
		if r.Kind != f.Kind.Name || !slices.Contains(r.Actions, string(action)) || !r.Teams.Allows(f.Resource.Team) {
			continue
		}
		i := slices.IndexFunc(r.Bounds, func(bound limitBlock) bool {
			field := hints{}.field(f.module.variable(bound.Label), bound.Label, depth{})
			field.limit, bound.Message = &bound, bound.Condition
			return !s.vars[field.Name].IsWhollyKnown() || field.exceeds(s) != ""
		})
		if i < 0 {
			return r.Name, ""
		}
		if rule == "" {
			rule, outside = r.Name, r.Bounds[i].Label
		}
	}
	return rule, outside
}
