package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/policy"
	"github.com/sutler-portal/sutler/app/core/request"
)

type policyBlock struct {
	Enabled    *bool          `hcl:"enabled,optional"`
	Rego       string         `hcl:"rego,optional"`
	Namespaces []string       `hcl:"namespaces,optional"`
	Timeout    string         `hcl:"timeout,optional"`
	Waivers    []membersBlock `hcl:"waivers,block"`
}

func (c *Catalog) addPolicy(block *policyBlock) (err error) {
	if block == nil {
		return nil
	}
	c.NoPolicies = block.Enabled != nil && !*block.Enabled
	rego := cmp.Or(request.CleanName(block.Rego), "v1")
	if c.Policy = (policy.Options{OldSyntax: rego == "v0", Namespaces: block.Namespaces}); rego != "v0" && rego != "v1" {
		return fmt.Errorf(`rego is %q, and must be "v1" or "v0"`, block.Rego)
	}
	if block.Timeout != "" {
		if c.Policy.Timeout, err = ParseSpan(block.Timeout); err != nil || c.Policy.Timeout == 0 || c.Policy.Timeout > 5*time.Minute {
			return fmt.Errorf(`timeout is %q, and must be like "30s", up to 5 minutes`, block.Timeout)
		}
	}
	for _, waivers := range block.Waivers {
		err = errors.Join(err, c.Waivers.add(waivers.Groups, waivers.Members))
	}
	return err
}

var currencyCode = regexp.MustCompile(`^[A-Z]{3}$`)

func readCurrency(text string) (string, error) {
	code := cmp.Or(strings.ToUpper(strings.TrimSpace(text)), "USD")
	if !currencyCode.MatchString(code) {
		return "", fmt.Errorf(`it is %q, and must be a code such as "EUR"`, text)
	}
	return code, nil
}

// guardrail is a block of an environment that is about one kind's fields.
type guardrail interface {
	clean(declared map[string]bool) error
	vet(*module) error
}

// eachGuardrail collects what do finds wrong with them.
func (e *Environment) eachGuardrail(do func(kind *string, g guardrail) error) (err error) {
	visit := func(block, name string, kind *string, g guardrail) {
		if fault := do(kind, g); fault != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", label(block, name), fault))
		}
	}
	for _, c := range e.Capacities {
		visit("capacity", c.Name, &c.Kind, c)
	}
	for _, rule := range e.AutoApprovals {
		visit("auto_approve", rule.Name, &rule.Kind, rule)
	}
	for _, p := range e.Prices {
		visit("price", p.Kind, &p.Kind, p)
	}
	return err
}

// cleanGuardrails lets one stand whose kind is not declared, since nothing of that kind can be asked for.
func (c *Catalog) cleanGuardrails(e *Environment, declared map[string]bool) error {
	return e.eachGuardrail(func(kind *string, g guardrail) error {
		if *kind = request.CleanName(*kind); !declared[label("kind", *kind)] {
			c.Notices = append(c.Notices, fmt.Sprintf("A capacity, rule or price in %s has no effect, since there is no kind %q.", e.Name, *kind))
		}
		return g.clean(declared)
	})
}

// vetGuardrails refuses one that names a field which the kind lacks, and so would hold nobody.
func (k *Kind) vetGuardrails(c *Catalog) error {
	for _, e := range c.Environments {
		m := k.module
		if k.Fault(e.Name) != nil {
			continue
		} else if k.Shared != nil {
			m = k.Shared[e.Name].entry
		}
		if err := e.eachGuardrail(func(kind *string, g guardrail) error {
			if *kind != k.Name {
				return nil
			}
			return g.vet(m)
		}); err != nil {
			return fmt.Errorf("sutler.hcl: %s: %w", label("environment", e.Name), err)
		}
	}
	return nil
}
