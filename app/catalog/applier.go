package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
)

type externalBlock struct {
	Order       string `hcl:"order,optional"`
	Gate        bool   `hcl:"gate,optional"`
	Account     string `hcl:"account,optional"`
	PlanStatus  string `hcl:"plan_status,optional"`
	ApplyStatus string `hcl:"apply_status,optional"`
	Deadline    string `hcl:"deadline,optional"`
}

// applier is nil where Sutler applies the root.
func (b sharedBlock) applier() (a *request.Applier, err error) {
	switch name := cmp.Or(request.CleanName(b.Applier), "sutler"); {
	case name == "sutler" && b.External != nil:
		return nil, errors.New(`an external block needs applier = "external"`)
	case name == "sutler":
		return a, nil
	case name != "external":
		return nil, fmt.Errorf(`applier is %q, and must be "sutler" or "external"`, b.Applier)
	}
	x := cmp.Or(b.External, &externalBlock{})
	a = &request.Applier{
		Gate: x.Gate, Account: strings.TrimPrefix(request.CleanName(x.Account), "@"), PlanStatus: strings.TrimSpace(x.PlanStatus), ApplyStatus: strings.TrimSpace(x.ApplyStatus),
	}
	if a.Deadline, err = ParseSpan(cmp.Or(x.Deadline, "1h")); err != nil {
		return nil, fmt.Errorf("deadline is %q: %w", x.Deadline, err)
	}
	order := strings.Join(strings.FieldsFunc(strings.ToLower(x.Order), func(r rune) bool { return r < 'a' || r > 'z' }), "_")
	a.MergeFirst = order == "merge_then_apply"
	switch {
	case !a.MergeFirst && order != "" && order != "apply_then_merge":
		return nil, fmt.Errorf(`order is %q, and must be "apply_then_merge" or "merge_then_apply"`, x.Order)
	case a.Account == "" && a.PlanStatus+a.ApplyStatus != "":
		return nil, errors.New("name the account that sets the statuses, since anyone who can push can set one of any name")
	case a.PlanStatus != "" && a.PlanStatus == a.ApplyStatus:
		return nil, errors.New("plan_status and apply_status must differ, or a plan would count as an apply")
	case wholeRun.MatchString(a.PlanStatus) || wholeRun.MatchString(a.ApplyStatus):
		return nil, errors.New(`Atlantis passes that status even for no project at all; name the project's own, such as "atlantis/apply: storage"`) //nolint:staticcheck // A name.
	}
	return a, nil
}

var wholeRun = regexp.MustCompile(`^atlantis/(plan|apply)$`)

func sameApplier(a, b *request.Applier) bool { return a == b || a != nil && b != nil && *a == *b }

// ExternalRoots lists the roots that something other than Sutler applies.
func (c *Catalog) ExternalRoots() (roots []request.RootID) {
	for _, shared := range c.SharedMaps() {
		if shared.Applier != nil && !slices.Contains(roots, shared.Root()) {
			roots = append(roots, shared.Root())
		}
	}
	return roots
}

// Applier is nil unless something other than Sutler applies the resource's root.
func (c *Catalog) Applier(id request.ResourceID) *request.Applier {
	if kind := c.Kind(id.Kind); kind != nil && kind.Shared[id.Environment] != nil {
		return kind.Shared[id.Environment].Applier
	}
	return nil
}
