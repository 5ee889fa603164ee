package settings

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/timespan"
	"github.com/sutler-portal/sutler/app/core/policy"
	"github.com/sutler-portal/sutler/app/core/request"
)

const maxPolicyTimeout = 5 * time.Minute

type policyBlock struct {
	Enabled    *bool          `hcl:"enabled,optional"`
	Rego       string         `hcl:"rego,optional"`
	Namespaces []string       `hcl:"namespaces,optional"`
	Timeout    string         `hcl:"timeout,optional"`
	Waivers    []membersBlock `hcl:"waivers,block"`
}

func (p *parser) addPolicy(block *policyBlock) error {
	if block == nil {
		return nil
	}
	p.NoPolicies = block.Enabled != nil && !*block.Enabled
	rego := cmp.Or(request.CleanName(block.Rego), "v1")
	if rego != "v0" && rego != "v1" {
		return fmt.Errorf(`rego is %q, and must be "v1" or "v0"`, block.Rego)
	}
	p.Policy = policy.Options{OldSyntax: rego == "v0", Namespaces: block.Namespaces}
	if block.Timeout != "" {
		timeout, err := timespan.Parse(block.Timeout)
		if err != nil || timeout == 0 || timeout > maxPolicyTimeout {
			return fmt.Errorf(`timeout is %q, and must be like "30s", up to 5 minutes`, block.Timeout)
		}
		p.Policy.Timeout = timeout
	}
	var errs []error
	for _, waivers := range block.Waivers {
		errs = append(errs, p.Waivers.add(waivers.Groups, waivers.Members))
	}
	return errors.Join(errs...)
}
