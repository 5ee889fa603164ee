package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// storeKind is the block that offers the hand-kept maps.
func storeKind(t *testing.T) string {
	_, block, _ := strings.Cut(string(testrepo.Existing(t)["sutler.hcl"]), `kind "store"`)
	return `kind "store"` + block
}

func TestTenRequestsOnOneMapAllLandOnTheirFirstApproval(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartStores(t)
	requests := make([]api.Request, 10)
	for i := range requests {
		requests[i] = s.Submit(Alpha, s.Submission("create", fmt.Sprintf("dev/alpha/store/s%d", i), fmt.Sprintf(`{"size": %d, "readers": ["ci"]}`, 10+i)))
	}
	var clicks sync.WaitGroup
	for i, r := range requests {
		requests[i] = s.Await(r, "in_review")
	}
	for _, r := range requests {
		clicks.Go(func() { s.Approve(Reviewer2, r).Expect(200) })
	}
	clicks.Wait()
	for _, r := range requests {
		Equal(t, "the plan of "+r.Name, *s.Await(r, "done").Plan, api.Plan{Add: 3})
	}
	dir := t.TempDir()
	Must(t, os.WriteFile(filepath.Join(dir, "dev.tfvars"), []byte(s.OnMainText(StoresFile)), 0o600))
	_, err := Run(t, dir, nil, EngineProgram(), "fmt", "-check", "-diff")
	Must(t, err)
	for i, r := range requests {
		resource := "dev/alpha/store/" + r.Name
		Equal(t, "outputs", s.Call(Alpha, "GET", "/resources/"+resource+"/outputs?format=env", nil).Body, fmt.Sprintf("SIZE=%d\nURI=store://research/s%d\n", 10+i, i))
		s.Call(Alpha, "GET", "/resources/"+resource, nil).Expect(200, `"sync":"synced"`)
	}
	Contains(t, planWithoutSutler(s, "dev/alpha/store/s0"), "No changes.")
}
