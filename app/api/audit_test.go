package api_test

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestALongAuditLogIsPagedAndExportedWhole(t *testing.T) {
	t.Parallel()
	s := StartCompany(t)
	const n = 510
	for range n {
		s.Call(Beta, "POST", "/requests", api.Submission{Action: "create", Team: "alpha"}).Expect(403)
	}
	Equal(t, "exported entries", len(s.AuditLog("result=refused")), n)
	b, shown := s.SignIn(Admin), 0
	for path := "/audit?result=refused"; path != ""; {
		page := b.Page(path).Expect(200)
		if shown, path = shown+strings.Count(page.Body, "<time"), ""; strings.Contains(page.Body, `rel="next"`) {
			path = page.Find(`rel="next" href="([^"]*)"`)
		}
	}
	Equal(t, "entries on the pages", shown, n)
}
