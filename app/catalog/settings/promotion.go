package settings

import (
	"errors"
	"fmt"
	"slices"
)

// DeclaresPromotionOrder reports whether sutler.hcl has a promotion_order. Only then does a promotion have to follow the order.
func (s *Settings) DeclaresPromotionOrder() bool {
	return slices.ContainsFunc(s.Environments, func(e Environment) bool { return e.promotionStep > 0 })
}

// PromotionOrder names the environments in the order in which a resource is promoted through them.
// Without a promotion_order, that is the order of their blocks.
func (s *Settings) PromotionOrder() []string {
	ordered := slices.Clone(s.Environments)
	if s.DeclaresPromotionOrder() {
		ordered = slices.DeleteFunc(ordered, func(e Environment) bool { return e.promotionStep == 0 })
		slices.SortFunc(ordered, func(a, b Environment) int { return a.promotionStep - b.promotionStep })
	}
	var names []string
	for _, e := range ordered {
		names = append(names, e.Name)
	}
	return names
}

// EnvironmentsAfter names the environments that follow one in the order of promotion. There is none after one that is not in it.
func (s *Settings) EnvironmentsAfter(name string) []string {
	order := s.PromotionOrder()
	if i := slices.Index(order, name); i >= 0 {
		return order[i+1:]
	}
	return nil
}

func (p *parser) setPromotionOrder(names []string) error {
	if names != nil && len(names) < 2 {
		return errors.New(`it needs two environments or more, as in ["dev", "prod"]; leave it out to use the order of the blocks`)
	}
	if err := p.declared.resolve("environment", names); err != nil {
		return err
	}
	for i, name := range names {
		if slices.Index(names, name) != i {
			return fmt.Errorf("it names %q twice", name)
		}
		if e := p.Environment(name); e != nil { // One with a fault of its own is declared, and yet missing.
			e.promotionStep = i + 1
		}
	}
	return nil
}
