package tfmodule

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/core/bounded"
)

// maxLocalChain is how many locals may each depend on the next. One that lies deeper is unknown.
const maxLocalChain = 500

// Budget is the work that one or more scopes may do together.
type Budget struct {
	work *bounded.Budget
	// endedAt is the expression that used it up, or nil.
	endedAt hcl.Expression
}

// NewBudget returns a full budget, which also ends when cancel is closed. cancel may be nil.
func NewBudget(cancel <-chan struct{}) *Budget { return &Budget{work: bounded.NewBudget(cancel)} }

// Err says why the budget has ended, or is nil. All that its scopes have evaluated since then is unknown.
func (b *Budget) Err() error { return b.work.Err() }

// EndedAt returns the expression that used the budget up.
func (b *Budget) EndedAt() hcl.Expression { return b.endedAt }

// Refusal tells a requester that their value used the budget up. The budget has to have ended.
func (b *Budget) Refusal() string {
	return fmt.Sprintf("Sutler cannot check this value against %s: %v. Give a smaller value, or ask the platform team.",
		place(b.endedAt), b.Err())
}

// Scope holds var.* and local.* as the engine would see them. An expression that needs anything else is unknown,
// and so is one that depends on an unknown variable. It is not safe for concurrent use.
type Scope struct {
	// Vars are the values of var.*. They may be changed until the first expression is evaluated.
	Vars   map[string]cty.Value
	Budget *Budget

	locals map[string]hcl.Expression
	// computed holds the locals that were asked for so far.
	computed map[string]cty.Value
	// bound holds whatever else an expression may name.
	bound map[string]cty.Value
	// waiting counts the locals that wait for another to be computed.
	waiting int
}

// NewScope returns the scope of a module with those values of its variables.
func NewScope(m *Module, vars map[string]cty.Value, budget *Budget) *Scope {
	return &Scope{Vars: vars, Budget: budget, locals: m.locals, computed: map[string]cty.Value{}}
}

// EmptyScope returns a scope with no variables and no locals, and with a budget of its own.
func EmptyScope() *Scope { return &Scope{Budget: NewBudget(nil)} }

// Bind lets expressions name one more value, beside var and local.
func (s *Scope) Bind(name string, value cty.Value) {
	if s.bound == nil {
		s.bound = map[string]cty.Value{}
	}
	s.bound[name] = value
}

// Exhausted reports whether the scope's budget has ended.
func (s *Scope) Exhausted() bool { return s.Budget.Err() != nil }

// Evaluate returns the value of expr, which is unknown if it cannot be computed here.
func (s *Scope) Evaluate(expr hcl.Expression) cty.Value {
	value, _ := s.attempt(expr)
	return value
}

// Text returns the trimmed text that expr gives, or "" if that is not known.
func (s *Scope) Text(expr hcl.Expression) string {
	if text, ok := ctyval.Known(s.Evaluate(expr), cty.String); ok {
		return ctyval.CleanText(text.AsString())
	}
	return ""
}

// IsTrue reports whether expr is known to be true.
func (s *Scope) IsTrue(expr hcl.Expression) bool {
	value, ok := ctyval.Known(s.Evaluate(expr), cty.Bool)
	return ok && value.True()
}

// IsFalse reports whether expr is known to be false.
func (s *Scope) IsFalse(expr hcl.Expression) bool {
	value, ok := ctyval.Known(s.Evaluate(expr), cty.Bool)
	return ok && value.False()
}

// OnlyLacks reports that nothing but the variables of those names can keep expr from being decided: it has no error, and all else
// that it reads is known. It is for an expression that reads attributes of var and of what is bound, and no locals.
func (s *Scope) OnlyLacks(expr hcl.Expression, names []string) bool {
	named := map[string]cty.Value{"var": cty.ObjectVal(s.Vars)}
	maps.Copy(named, s.bound)
	for _, traversal := range expr.Variables() {
		_, name := Reference(traversal)
		value, _ := traversal.TraverseAbs(EvalContext(named)) // An error gives an unknown value.
		if !value.IsWhollyKnown() && !slices.Contains(names, name) {
			return false
		}
	}
	_, diags := s.Budget.work.Evaluate(expr, EvalContext(named))
	return !diags.HasErrors() && !s.Exhausted()
}

// attempt is Evaluate, and also reports whether the engine would fail on the expression too.
func (s *Scope) attempt(expr hcl.Expression) (value cty.Value, fails bool) {
	if s.Exhausted() || !Evaluable(expr) {
		return cty.DynamicVal, false
	}
	value, fails = s.compute(expr)
	if s.Exhausted() {
		s.Budget.endedAt = expr // In place of any local that it asked for.
		return cty.DynamicVal, false
	}
	return value, fails
}

func (s *Scope) compute(expr hcl.Expression) (value cty.Value, fails bool) {
	usedVars, usedLocals := map[string]cty.Value{}, map[string]cty.Value{}
	for _, traversal := range expr.Variables() {
		root, name := Reference(traversal)
		given, declared := s.Vars[name]
		_, bound := s.bound[root]
		switch {
		case root == "var" && declared:
			usedVars[name] = given
		case root == "local" && s.locals[name] != nil:
			usedLocals[name] = s.local(name)
		case !bound:
			return cty.DynamicVal, false
		}
	}
	vars, locals := cty.ObjectVal(usedVars), cty.ObjectVal(usedLocals)
	named := map[string]cty.Value{"var": vars, "local": locals}
	maps.Copy(named, s.bound)
	value, diags := s.Budget.work.Evaluate(expr, EvalContext(named))
	if diags.HasErrors() {
		return cty.DynamicVal, vars.IsWhollyKnown() && locals.IsWhollyKnown()
	}
	return value, false
}

func (s *Scope) local(name string) cty.Value {
	if value, seen := s.computed[name]; seen {
		return value
	}
	s.computed[name] = cty.DynamicVal // It stays so for a local that depends on itself.
	if s.waiting < maxLocalChain {
		s.waiting++
		s.computed[name] = s.Evaluate(s.locals[name])
		s.waiting--
	}
	return s.computed[name]
}
