package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/quantity"
	"github.com/sutler-portal/sutler/app/core/request"
)

// guardrail is a block of an environment or a target that is about one kind's fields: what a capacity counts, a rule that
// approves, or a price.
type guardrail interface {
	// normalize brings its names to their clean spelling, and refuses what is wrong in itself.
	normalize(declared) error
	// validate refuses what does not fit the kind's variables.
	validate(*tfmodule.Module) error
}

// eachGuardrail calls do with each guardrail and the name of its kind, and collects the errors.
func (e *Environment) eachGuardrail(do func(kind *string, g guardrail) error) error {
	var errs []error
	visit := func(where string, kind *string, g guardrail) {
		if err := do(kind, g); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", where, err))
		}
	}
	for _, c := range e.AllCapacities() {
		for _, count := range c.Counts {
			where := labelIn(c.Target, "capacity", c.Name)
			if !count.short {
				where += ": " + label("counts", count.Kind)
			}
			visit(where, &count.Kind, count)
		}
	}
	for _, rule := range e.AutoApprovals {
		visit(label("auto_approve", rule.Name), &rule.Kind, rule)
	}
	for _, p := range e.Prices {
		visit(label("price", p.Kind), &p.Kind, p)
	}
	for _, t := range e.Targets {
		for _, p := range t.Prices {
			visit(labelIn(t.Name, "price", p.Kind), &p.Kind, p)
		}
	}
	return errors.Join(errs...)
}

// labelIn is label for a block that stands in that target, or with "" in the environment itself.
func labelIn(target, block, name string) string {
	if target == "" {
		return label(block, name)
	}
	return label("target", target) + ": " + label(block, name)
}

// normalizeGuardrails normalizes those of an environment. One whose kind is not declared gets only a notice, since nothing of
// that kind can be asked for.
func (p *parser) normalizeGuardrails(e *Environment) error {
	return errors.Join(p.normalizeCapacities(e), e.eachGuardrail(func(kind *string, g guardrail) error {
		*kind = request.CleanName(*kind)
		if !p.declared.has("kind", *kind) {
			p.Notices = append(p.Notices, missingKindNotice(e, *kind, g))
		}
		return g.normalize(p.declared)
	}))
}

func missingKindNotice(e *Environment, kind string, g guardrail) string {
	if count, ok := g.(*Count); ok && !count.short {
		return fmt.Sprintf("The capacity %q in %s counts kind %q, and there is no such kind. Fix its name, "+
			"or remove the counts block once no resource of that kind is left.", count.capacity.Name, e.Name, kind)
	}
	return fmt.Sprintf("A capacity, rule or price in %s has no effect, since there is no kind %q.", e.Name, kind)
}

func (p *parser) normalizeCapacities(e *Environment) error {
	for _, t := range e.Targets {
		for _, c := range t.Capacities {
			c.Target = t.Name
		}
	}
	var errs []error
	for _, c := range e.AllCapacities() {
		if err := c.normalize(p.declared); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", labelIn(c.Target, "capacity", c.Name), err))
			c.Counts = nil // They may not be linked to it, and so cannot be checked.
		}
	}
	return errors.Join(errs...)
}

// ValidateGuardrails refuses a guardrail for that kind which names a field that m lacks, and so would hold nobody.
func (e *Environment) ValidateGuardrails(kind string, m *tfmodule.Module) error {
	err := e.eachGuardrail(func(its *string, g guardrail) error {
		if *its != kind {
			return nil
		}
		return g.validate(m)
	})
	if err != nil {
		return fmt.Errorf("%s: %s: %w", layout.Settings, label("environment", e.Name), err)
	}
	return nil
}

// validateUnit refuses a unit that is neither "" nor a suffix of a quantity.
func validateUnit(unit string) error {
	if _, ok := quantity.Parse("1" + unit); !ok || strings.ContainsAny(unit, "0123456789.") {
		return fmt.Errorf(`unit is %q, and must be one such as "Gi" or "Ti"`, unit)
	}
	return nil
}

// HoldsAmount reports whether there is such a variable, and its type can hold an amount.
func HoldsAmount(v *tfmodule.Variable) bool {
	amountTypes := []cty.Type{cty.Number, cty.String, cty.DynamicPseudoType}
	return v != nil && slices.ContainsFunc(amountTypes, v.Type.Equals)
}

// validateAmount refuses a field that cannot hold an amount.
func validateAmount(m *tfmodule.Module, field string) error {
	if !HoldsAmount(m.Variable(field)) {
		return fmt.Errorf("field is %q, and the module has no such variable that holds an amount", field)
	}
	return nil
}

// countUnits says how many of a unit, which may be "", a value holds. It reports false for one that is no amount.
func countUnits(value cty.Value, unit string) (float64, bool) {
	amount, ok := ctyval.Amount(value)
	one, _ := quantity.Parse("1" + unit) // It has passed validateUnit.
	return amount.Div(one), ok
}
