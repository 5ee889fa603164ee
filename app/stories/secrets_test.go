package stories

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestASecretThatOnlyTheStateKnowsIsKeptOutOfDiagnosticsAndStoredLogs(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, scaffold.Files{"modules/note/password.tf": []byte(`
resource "terraform_data" "seed" {}
resource "terraform_data" "password" { input = sensitive("generated-${terraform_data.seed.id}") }
locals { unmarked = nonsensitive(sensitive(terraform_data.password.output)) }
resource "terraform_data" "login" {
  input = var.text
  provisioner "local-exec" { command = "echo logging in with ${local.unmarked}; [ ${var.name} != failing ]" }
  lifecycle {
    precondition {
      condition     = var.text != "refuse"
      error_message = "Cannot log in with ${local.unmarked}."
    }
  }
}`)})
	done, failed := s.Land(s.InReview(Note, `{}`), "done"), s.Land(s.InReview("dev/alpha/note/failing", `{}`), "failed")
	held := s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"text": "refuse"}`)), "held")
	for _, r := range []api.Request{done, failed, held} {
		page := s.SignIn(Alpha).Text("/requests/" + r.ID)
		if Contains(t, page, "in with (sensitive)"); strings.Contains(page, "generated-") {
			t.Errorf("the %s request shows the password:\n%s", r.Phase, page)
		}
	}
}
