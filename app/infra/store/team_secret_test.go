package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

func TestAGivenSecretIsKeptOnlyWhileAResourceOrAnOpenRequestCanNeedIt(t *testing.T) {
	f := open(t)
	r := f.draft("first", "one")
	give := func(ids ...string) {
		for _, id := range ids {
			f.want(f.SaveFieldSecrets(f.ctx, r.Root, []store.FieldSecret{{ID: id, Field: "token", Sealed: []byte(id)}}), nil)
		}
	}
	expect := func(when, want string) {
		t.Helper()
		f.want(f.RemoveUnusedSecrets(f.ctx, f.now().Add(-time.Hour)), nil)
		secrets, err := f.FieldSecrets(f.ctx, r.Root)
		f.want(err, nil)
		outputs, err := f.SecretOutputs(f.ctx, r.Root)
		f.want(err, nil)
		var names []string
		for _, secret := range secrets {
			names = append(names, secret.ID)
		}
		for _, output := range outputs {
			names = append(names, output.Name)
		}
		if fmt.Sprint(names) != want {
			t.Errorf("%s: %v are stored, want %s", when, names, want)
		}
	}
	give("a", "b")
	expect("before their request is stored", "[a b]")
	claim := f.claimed(r)
	f.record(claim, func(*request.Request) {}, store.AppliedSecrets{
		File: request.Holding("# sutler: secret token = b\n"), Outputs: []store.SecretOutput{{Name: "password", Sealed: []byte("p")}},
	})
	f.pass(2 * time.Hour)
	expect("while a request is open", "[a b password]")
	_, err := f.Update(f.ctx, r.ID, cancel)
	f.want(err, nil)
	expect("once it has closed", "[b password]")
	f.record(f.claimed(f.draft("second", "one")), func(*request.Request) {}, store.AppliedSecrets{})
	expect("once the resource has gone", "[]")
}
