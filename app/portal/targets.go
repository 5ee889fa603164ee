package portal

import (
	"cmp"
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/infra/notify"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// TrafficDays is how far back a target's deliveries are counted, and sent again.
const TrafficDays = 7

// TargetStatus is a target of notifications, and how it has fared.
type TargetStatus struct {
	notify.Target
	store.Traffic
	// Unknown are the names in its filter that sutler.hcl does not have.
	Unknown []string
}

func (p *Portal) targets(ctx context.Context, a access.Actor) (list []TargetStatus, err error) {
	facets, err := p.Facets(a)
	for i := 0; i < len(p.Targets) && err == nil; i++ {
		status := TargetStatus{Target: p.Targets[i]}
		for _, pair := range [][2][]string{{status.Environments, facets.Environments}, {status.Teams, facets.Teams}, {status.Kinds, facets.Kinds}} {
			status.Unknown = append(status.Unknown, slices.DeleteFunc(slices.Clone(pair[0]), func(name string) bool { return slices.Contains(pair[1], name) })...)
		}
		status.Traffic, err = p.Store.Traffic(ctx, status.Name, p.Now().Add(-TrafficDays*day))
		list = append(list, status)
	}
	return list, err
}

func (p *Portal) target(ctx context.Context, a access.Actor, action audit.Action, name string) (notify.Target, error) {
	if err := a.CheckAdmin(); err != nil {
		return notify.Target{}, p.refused(ctx, a, action, err, nil)
	}
	i := slices.IndexFunc(p.Targets, func(t notify.Target) bool { return t.Name == name })
	if i < 0 {
		return notify.Target{}, fault.NotFound("The server's config file has no such target.")
	}
	return p.Targets[i], nil
}

// TestTarget sends a test, and waits for the result. The test of people's own mail goes to the actor.
func (p *Portal) TestTarget(ctx context.Context, a access.Actor, name, baseURL string) error {
	target, err := p.target(ctx, a, audit.TestTarget, name)
	if err != nil {
		return err
	}
	recipients := target.Recipients
	if name == notify.People {
		account, err := p.Store.Account(ctx, a.ID)
		if err != nil || !account.EmailVerified {
			return cmp.Or(err, fault.Conflict("This test goes to your own address, and the identity provider has verified none."))
		}
		recipients = []string{account.Email}
	}
	message, result := notify.Test(newID("test"), a.Person, p.Now(), baseURL), audit.OK
	for _, recipient := range recipients {
		if cause := target.Send(ctx, message, recipient); cause != nil {
			result, err = audit.Failed, fault.Conflict("The test to %s failed: %s.", name, cause)
			break
		}
	}
	return cmp.Or(p.Store.Audit(context.WithoutCancel(ctx), audit.New(p.act(a), audit.TestTarget, result, name)), err)
}

// Resend tries at once whatever has not reached a target.
func (p *Portal) Resend(ctx context.Context, a access.Actor, name string) error {
	if _, err := p.target(ctx, a, audit.Resend, name); err != nil {
		return err
	}
	return p.Store.Resend(ctx, name, p.Now().Add(-TrafficDays*day), audit.New(p.act(a), audit.Resend, audit.OK, name))
}
