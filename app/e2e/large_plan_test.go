package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestAPlanOfTwoThousandObjectsIsPagedWithItsDeletionFirst(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, scaffold.Files{"modules/note/many.tf": []byte(`
resource "terraform_data" "many" {
  count = var.gpus * 1000
  input = "value-${count.index}"
}
resource "terraform_data" "zz_last" { count = var.gpus == 0 ? 1 : 0 }`)})
	s.Land(s.InReview(Note, `{}`), "done")
	r, b := s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"gpus": 2}`)), "in_review"), s.SignIn(Reviewer2)
	const addresses = `class="change" data-keep="([^"]*)"`
	first := b.Page("/requests/"+r.ID).Expect(200, "1–50 of 2,002", "This excerpt starts at line")
	Equal(t, "the first changes", first.All(addresses)[:5],
		[]string{"terraform_data.zz_last[0]", "module.part[0].terraform_data.this", "terraform_data.many[0]", "terraform_data.many[1]", "terraform_data.many[2]"})
	Equal(t, "whether the page stays small", len(first.Body) < 150_000, true)
	second := b.Page(strings.TrimSuffix(first.Find(`rel="next" href="([^"]*)"`), "#plan")).Expect(200, "51–100 of 2,002")
	Equal(t, "the page after an update", b.Page(strings.Replace(second.Find(`hx-get="([^"]*/live[^"]*)"`), "version=", "version=0", 1)).All(addresses), second.All(addresses))
	Equal(t, "found by a value", b.Page("/requests/"+r.ID+"?verb=Create&q=VALUE-1999").All(addresses), []string{"terraform_data.many[1999]"})
	Contains(t, b.Page(first.Find(`href="([^"]*)">The whole log`)).Expect(200).Body, "Initializing", "many[1999]: Plan to create")
	Equal(t, "changes in the API", fmt.Sprint(len(Decode[api.Detail](s.Call(Alpha, "GET", "/requests/"+r.ID+"/detail", nil)).Changes)), "2002")
}
