package forms_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

func TestOnceEveryLeaseHasEndedWhatWasGrantedForGoodIsLeft(t *testing.T) {
	form, _, err := catalogtest.Guarded(t, "quota", "")
	if err != nil {
		t.Fatal(err)
	}
	proptest.Check(t, func(t *rapid.T) {
		var leases []request.Lease
		kept, total := int64(4), int64(4)
		values := func() tfvars.Values { return tfvars.Values{"gpus": cty.NumberIntVal(total)} }
		expire := func(lease request.Lease) {
			total, _ = form.WithoutLease(lease, values())["gpus"].AsBigFloat().Int64()
			leases = form.SettleLeases(leases, values(), lease.ID)
		}
		for i, step := range rapid.SliceOf(rapid.SampledFrom([]string{"lease", "raise", "lower", "expire"})).Draw(t, "steps") {
			was, n := values(), rapid.Int64Range(1, 9).Draw(t, "n")
			switch {
			case step == "lease":
				total += n
				raises, _ := form.Raises(was, values())
				leases = append(form.SettleLeases(leases, values(), ""), request.Lease{ID: request.ID(fmt.Sprint(i)), Until: time.Unix(n, 0), Raises: raises})
			case step == "raise":
				kept, total = kept+n, total+n
			case step == "lower":
				total = max(total-n, 0)
				kept = min(kept, total)
			case len(leases) > 0:
				expire(leases[int(n)%len(leases)])
			}
			leases = form.SettleLeases(leases, values(), "")
		}
		for len(leases) > 0 {
			expire(leases[0])
		}
		if total != kept {
			t.Fatalf("%d are left, want %d", total, kept)
		}
	})
}
