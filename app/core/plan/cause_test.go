package plan_test

import (
	"testing"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
)

func TestAnErrorIsLaidAtThePlatformTeamsDoorOnlyIfNoValueCanCauseIt(t *testing.T) {
	for diagnostic, want := range map[plan.Diagnostic]request.FailureCause{
		{Summary: "No valid credential sources found"}:                               request.NoAccess,
		{Summary: "creating S3 Bucket (a): api error InvalidAccessKeyId: not known"}: request.NoAccess,
		{Summary: "Unauthorized", Restricted: true}:                                  request.NoAccess,
		{Summary: "Error loading state", Detail: "connection refused"}:               request.NoBackend,
		{Summary: "Reference to undeclared input variable"}:                          request.BrokenModule,
		{Summary: "Unsupported argument"}:                                            request.BrokenModule,

		{Summary: "creating S3 Bucket (a): api error AccessDenied"}:                             "",
		{Summary: "Invalid value for variable", Detail: "ExpiredToken is long", Field: "text"}:  "",
		{Summary: "Resource precondition failed", Detail: "Reference to undeclared resource x"}: "",
		{Summary: "Unsupported attribute"}:                                                      "",
	} {
		if got := plan.FailureCauseOf([]plan.Diagnostic{diagnostic}); got != want {
			t.Errorf("the cause of %+v is %q, want %q", diagnostic, got, want)
		}
	}
}
