package sharedroot

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/timespan"
	"github.com/sutler-portal/sutler/app/core/request"
)

// externalBlock says how to follow an applier other than Sutler, such as Atlantis or a CI job.
type externalBlock struct {
	Order       string `hcl:"order,optional"`
	Gate        bool   `hcl:"gate,optional"`
	Account     string `hcl:"account,optional"`
	PlanStatus  string `hcl:"plan_status,optional"`
	ApplyStatus string `hcl:"apply_status,optional"`
	Deadline    string `hcl:"deadline,optional"`
}

// applier returns the root's external applier, or nil where Sutler applies it.
func (b Block) applier() (*request.Applier, error) {
	switch cmp.Or(request.CleanName(b.Applier), "sutler") {
	case "external":
		return cmp.Or(b.External, &externalBlock{}).applier()
	case "sutler":
		if b.External != nil {
			return nil, errors.New(`an external block needs applier = "external"`)
		}
		return nil, nil
	}
	return nil, fmt.Errorf(`applier is %q, and must be "sutler" or "external"`, b.Applier)
}

func (b *externalBlock) applier() (*request.Applier, error) {
	deadline, err := timespan.Parse(cmp.Or(b.Deadline, "1h"))
	if err != nil {
		return nil, fmt.Errorf("deadline is %q: %w", b.Deadline, err)
	}
	words := strings.FieldsFunc(strings.ToLower(b.Order), func(r rune) bool { return r < 'a' || r > 'z' })
	order := cmp.Or(strings.Join(words, "_"), "apply_then_merge")
	if order != "apply_then_merge" && order != "merge_then_apply" {
		return nil, fmt.Errorf(`order is %q, and must be "apply_then_merge" or "merge_then_apply"`, b.Order)
	}
	a := &request.Applier{
		MergeFirst:  order == "merge_then_apply",
		Gate:        b.Gate,
		Account:     strings.TrimPrefix(request.CleanName(b.Account), "@"),
		PlanStatus:  strings.TrimSpace(b.PlanStatus),
		ApplyStatus: strings.TrimSpace(b.ApplyStatus),
		Deadline:    deadline,
	}
	if err := checkStatuses(a); err != nil {
		return nil, err
	}
	return a, nil
}

// atlantisSummary matches the statuses that Atlantis sets for a whole run, and not for one project.
var atlantisSummary = regexp.MustCompile(`^atlantis/(plan|apply)$`)

// checkStatuses refuses commit statuses that would prove nothing.
func checkStatuses(a *request.Applier) error {
	switch {
	case a.Account == "" && (a.PlanStatus != "" || a.ApplyStatus != ""):
		return errors.New("name the account that sets the statuses, since anyone who can push can set one of any name")
	case a.PlanStatus != "" && a.PlanStatus == a.ApplyStatus:
		return errors.New("plan_status and apply_status must differ, or a plan would count as an apply")
	case atlantisSummary.MatchString(a.PlanStatus) || atlantisSummary.MatchString(a.ApplyStatus):
		//nolint:staticcheck // It starts with a name.
		return errors.New(`Atlantis passes that status even for no project at all; name the project's own, such as "atlantis/apply: storage"`)
	}
	return nil
}

func sameApplier(a, b *request.Applier) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}
