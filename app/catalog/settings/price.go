package settings

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
)

// Price is one part of what a kind costs in a month: for each unit of a field, or without one for the resource.
type Price struct {
	Kind    string         `hcl:"kind,label"`
	Monthly float64        `hcl:"monthly"`
	Field   string         `hcl:"field,optional"`
	Unit    string         `hcl:"unit,optional"`
	When    *hcl.Attribute `hcl:"when,optional"`
}

// PricesOf returns the prices of a kind in a target, which may be nil.
// A target that has any price for the kind replaces all of the environment's prices for that kind.
func (e *Environment) PricesOf(kind string, target *Target) []*Price {
	ofKind := func(prices []*Price) []*Price {
		return slices.DeleteFunc(slices.Clone(prices), func(p *Price) bool { return p.Kind != kind })
	}
	if target != nil {
		if own := ofKind(target.Prices); len(own) > 0 {
			return own
		}
	}
	return ofKind(e.Prices)
}

// HasPrices reports whether the environment, or any of its targets, has a price.
func (e *Environment) HasPrices() bool {
	return len(e.Prices) > 0 || slices.ContainsFunc(e.Targets, func(t *Target) bool { return len(t.Prices) > 0 })
}

// CostIn returns what the price adds for the resource with that scope. It reports false if that cannot be worked out.
// A field that is not set costs nothing.
func (p *Price) CostIn(s *tfmodule.Scope) (float64, bool) {
	if p.When != nil {
		applies, decided := ctyval.Known(s.Evaluate(p.When.Expr), cty.Bool)
		if !decided || applies.False() {
			return 0, decided
		}
	}
	if p.Field == "" {
		return p.Monthly, true
	}
	if s.Vars[p.Field].IsNull() {
		return 0, true
	}
	n, counted := countUnits(s.Vars[p.Field], p.Unit)
	return n * p.Monthly, counted
}

func (p *Price) normalize(declared) error {
	if p.Monthly < 0 {
		return errors.New("monthly may not be below 0")
	}
	return validateUnit(p.Unit)
}

func (p *Price) validate(m *tfmodule.Module) error {
	if err := forms.ValidateExpression(m, p.When); err != nil {
		return err
	}
	if p.Field == "" {
		return nil
	}
	return validateAmount(m, p.Field)
}

var currencyCode = regexp.MustCompile(`^[A-Z]{3}$`)

func parseCurrency(text string) (string, error) {
	code := cmp.Or(strings.ToUpper(strings.TrimSpace(text)), "USD")
	if !currencyCode.MatchString(code) {
		return "", fmt.Errorf(`it is %q, and must be a code such as "EUR"`, text)
	}
	return code, nil
}
