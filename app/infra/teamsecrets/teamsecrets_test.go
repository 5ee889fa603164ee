package teamsecrets_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	"github.com/sutler-portal/sutler/app/infra/teamsecrets"
)

func TestASecretServesOnlyItsOwnRootAndField(t *testing.T) {
	ring, err := keys.New(make([]byte, keys.Size))
	if err != nil {
		t.Fatal(err)
	}
	ctx, vault := t.Context(), teamsecrets.Vault{Store: storetest.Open(t, time.Now), Keys: ring}
	secret := vault.Seal("own", "token", "given-7c2e")
	if again := vault.Seal("own", "token", "given-7c2e"); again.ID == secret.ID {
		t.Error("the ID tells that two secrets are the same")
	}
	for _, root := range []request.RootID{"own", "other"} {
		if err := vault.Store.SaveFieldSecrets(ctx, root, []store.FieldSecret{secret}); err != nil {
			t.Fatal(err)
		}
	}
	if given, err := vault.Given(ctx, "other"); err == nil {
		t.Errorf("a row that was copied to another root opens: %v", given)
	}
	given, err := vault.Given(ctx, "own")
	file := request.Holding("").WithNotes(request.SecretNote, map[string]string{"token": secret.ID, "shown": secret.ID})
	if got := fmt.Sprint(teamsecrets.NamedIn(file, given)); got != "map[token:given-7c2e]" {
		t.Errorf("the file names %s (%v)", got, err)
	}
}
