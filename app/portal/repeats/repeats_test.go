package repeats_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	"github.com/sutler-portal/sutler/app/portal/repeats"
)

func TestOnlyASuccessOfTheSamePersonAndFormIsRememberedAndOnlyBriefly(t *testing.T) {
	now := time.Unix(2e9, 0)
	ring, err := keys.New(make([]byte, keys.Size))
	if err != nil {
		t.Fatal(err)
	}
	s := repeats.New(storetest.Open(t, func() time.Time { return now }), ring, slog.New(slog.DiscardHandler))
	hungUp, hangUp := context.WithCancel(t.Context())
	hangUp()
	calls := 0
	for i, tt := range []struct {
		who, form string
		after     time.Duration
		failure   error
		want      int
	}{
		{who: "one", form: "a", want: 1},
		{who: "one", form: "a", after: repeats.Window - time.Second, want: 1},
		{who: "two", form: "a", want: 2},
		{who: "one", form: "b", failure: errors.New("refused"), want: 3},
		{who: "one", form: "b", want: 4},
		{who: "one", form: "a", after: time.Second, want: 5},
		{who: "one", form: "a", want: 5},
	} {
		now = now.Add(tt.after)
		got, err := repeats.Once(hungUp, s, access.Actor{Person: request.Person{ID: tt.who}}, tt.form, func(ctx context.Context) (int, error) {
			calls++
			return calls, errors.Join(ctx.Err(), tt.failure)
		})
		if got != tt.want || !errors.Is(err, tt.failure) {
			t.Errorf("sending %d gives %d, %v, want %d, %v", i, got, err, tt.want, tt.failure)
		}
	}
}
