package cli_test

import (
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/cli"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestAServiceAccountIsManagedWithCommands(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	says(s, Alpha, "service-accounts create Alpha/deploy --actions create,update --environments dev",
		"in dev, and request these actions: create, update", "/service-accounts/alpha/deploy")
	says(s, Alpha, "service-accounts change alpha/deploy --actions none", "It may only read the team's resources in dev.")
	refused(t, s, Alpha, "service-accounts change alpha/deploy --environments=", cli.ExitInvalid, "not one of the choices: dev, prod")
	says(s, Alpha, "service-accounts change alpha/deploy --environments *", "It may only read the team's resources.")
	refused(t, s, Beta, "service-accounts delete alpha/deploy", cli.ExitNotFound)

	s.Tokens["pipeline"] = s.SignIn(Alpha).MakeServiceToken("alpha/deploy", "job")
	refused(t, s, "pipeline", "request dev/alpha/note/one -r Test", cli.ExitDenied)
	token := answer[api.ServiceAccount](s, Alpha, "service-accounts show alpha/deploy").Tokens[0]
	Equal(t, "whether it was used", !token.UsedAt.IsZero(), true)
	says(s, Alpha, "tokens", token.ID+" job alpha/deploy")

	maker := answer[[]api.Person](s, Admin, "people -q "+Alpha)[0]
	says(s, Admin, "people revoke "+maker.ID, "those keep working", "sutler tokens -q "+maker.ID)
	says(s, Admin, "tokens -q "+maker.ID, token.ID, "Its maker has lost their access")
	says(s, Admin, "tokens revoke "+token.ID)
	says(s, Admin, "service-accounts", "alpha/deploy none * * No valid token")
	says(s, Admin, "service-accounts delete alpha/deploy", "Deleted")
}
