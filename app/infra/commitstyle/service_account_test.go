package commitstyle_test

import (
	"testing"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

func TestAServiceAccountsCommitHasAnAddressThatPushRulesAccept(t *testing.T) {
	account := access.ServiceAccount{ID: "svc-one", Team: "alpha", Name: "deploy"}.Person()
	style := load(t, settings{Committer: "Sutler <bot@example.com>"})
	author := style.Commit(change, request.Act{By: account}).Author
	if author.Name != account.Name || author.Email != "bot@example.com" {
		t.Errorf("the author is %+v", author)
	}
}
