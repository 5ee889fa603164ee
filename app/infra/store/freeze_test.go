package store_test

import (
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

func TestAFreezeIsCheckedInTheTransactionThatLetsAnApplyStart(t *testing.T) {
	start := func(r *request.Request) { r.Work().StartApply(request.Apply{}) }
	invite := func(r *request.Request) { r.Delegation().AuthorizeApply(time.Unix(1, 0)) }
	external := func(r *request.Request) { r.Current.External = &request.External{} }
	invited := func(r *request.Request) { external(r); invite(r) }
	begin := func(gated bool) func(*request.Request) {
		return func(r *request.Request) { r.Delegation().ApplierBegan(request.Apply{}, gated, request.Act{}) }
	}
	nothing := func(*request.Request) {}
	for name, test := range map[string]struct {
		before, during func(*request.Request)
		root           request.RootID
		want           error
	}{
		"an apply":                    {nothing, start, "", store.ErrFrozen},
		"an apply on the frozen root": {nothing, start, "shared", store.ErrFrozen},
		"an apply on another root":    {nothing, start, "other", nil},
		"an invitation":               {external, invite, "", store.ErrFrozen},
		"the gate":                    {invited, begin(true), "", store.ErrFrozen},
		"an apply that did not ask":   {invited, begin(false), "", nil},
		"the end of an apply":         {start, func(r *request.Request) { r.Work().SetApplyResult(request.Succeeded, "", time.Time{}) }, "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t)
			claim := f.ready("r")
			_, err := f.TakeLane(f.ctx, claim)
			f.want(err, nil)
			f.record(claim, test.before)
			f.want(f.StartFreeze(f.ctx, store.Freeze{ID: "freeze", Root: test.root, Until: f.now().Add(time.Hour)}, audit.Entry{}), nil)
			_, err = f.Record(f.ctx, claim, func(r *request.Request) error { test.during(r); return nil })
			f.want(err, test.want)
		})
	}
}
