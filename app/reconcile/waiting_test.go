package reconcile_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// mergesFail is a forge whose merges time out while down is true.
type mergesFail struct {
	forge.Forge
	down   bool
	failed int
}

func (f *mergesFail) Merge(ctx context.Context, m forge.MergeOptions) (forge.MR, error) {
	if f.down {
		f.failed++
		return forge.MR{}, errors.New("the forge does not answer")
	}
	return f.Forge.Merge(ctx, m)
}

// lastReport is a forge that remembers where it was last told that the request stands.
type lastReport struct {
	forge.Forge
	standing string
}

func (f *lastReport) Report(ctx context.Context, mr forge.MR, report forge.Report) (time.Time, error) {
	f.standing = report.Status
	return f.Forge.Report(ctx, mr, report)
}

// needApplyCredentials adds a credentials command that fails while the file "sealed" exists.
func (g *rig) needApplyCredentials() (sealed string) {
	sealed = filepath.Join(g.scratch.Dir, "sealed")
	g.worker.Credentials = append(g.worker.Credentials, config.Credential{
		Phase: config.ApplyPhase, Command: []string{"sh", "-c", `[ ! -e "$0" ] && echo '{"env": {"ROLE": "writer"}}'`, sealed},
	})
	return sealed
}

// blockRoot puts another request on the root, which has merged and failed to apply.
func (g *rig) blockRoot() {
	g.t.Helper()
	other := request.New("other", request.Draft{Resource: request.ResourceID{Name: "other"}, Root: g.request().Root}, request.Act{})
	other.Current.Apply = &request.Apply{Result: request.Errored}
	if err := g.worker.Store.Create(g.t.Context(), other, store.Idempotency{}); err != nil {
		g.t.Fatal(err)
	}
}

func TestFailedMergesDoNotCountAgainstTheCredentialsCommand(t *testing.T) {
	tier.Long(t)
	g := newRig(t)
	sealed, site := g.needApplyCredentials(), &mergesFail{Forge: g.forge, down: true}
	g.worker.Forge = site
	g.settle(request.InReview)
	g.approve()
	for range 6 {
		g.advance()
	}
	if site.failed < 6 {
		t.Fatalf("only %d merges have failed", site.failed)
	}
	site.down = false
	g.scratch.Write("sealed", "")
	if r := g.advance(); r.Current.Hold != nil || len(r.Current.Approvals) != 1 {
		t.Fatalf("after one failure of the command the request is %s: %s", r.Phase(), r.Wording().WaitingFor())
	}
	if err := os.Remove(sealed); err != nil {
		t.Fatal(err)
	}
	g.settle(request.Done)
	g.check(landedOnce)
}

func TestTheForgeHearsOfAnApprovalWhileTheRequestWaits(t *testing.T) {
	for name, obstruct := range map[string]func(*rig){
		"behind a repair": (*rig).blockRoot,
		"for credentials": func(g *rig) {
			g.needApplyCredentials()
			g.scratch.Write("sealed", "")
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t)
			site := &lastReport{Forge: g.forge}
			g.worker.Forge = site
			g.settle(request.InReview)
			obstruct(g)
			g.approve()
			g.advance()
			if !strings.Contains(site.standing, "Approved") && !strings.Contains(site.standing, "Applying") {
				t.Errorf("the forge says %q", site.standing)
			}
			g.check("1 MRs, 1 branches, 0 merges, 0 applies")
		})
	}
}
