package doctor

import (
	"context"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/policy"
	"github.com/sutler-portal/sutler/app/core/policy/isolated"
	"github.com/sutler-portal/sutler/app/platform"
)

// policies compiles the repo's policies, and runs their tests.
func (r *Report) policies(ctx context.Context, repo *platform.Snapshot) {
	set, err := repo.Policies()
	if err != nil {
		r.Fail("policies", err.Error(), "")
		return
	}
	results, err := isolated.Test(ctx, set)
	if err != nil {
		r.Fail("policies", err.Error(), "")
		return
	}
	failed := false
	for _, result := range results {
		if result.Failure != "" {
			r.Fail("policies", result.Where+": "+result.Name+": "+result.Failure, "")
			failed = true
		}
	}
	if failed {
		return
	}
	switch {
	case repo.Catalog.NoPolicies:
		r.OK("policies", "Policies are switched off in sutler.hcl.")
	case set == nil:
		r.OK("policies", "There are no policies in %s/.", policy.Dir)
	case len(results) == 0:
		r.Warn("policies", "They compile, but have no tests.", "Add test_ rules in a file such as "+policy.Dir+"/main_test.rego.")
	default:
		r.OK("policies", "They compile, and pass %s.", english.Plural(len(results), "test", ""))
	}
}
