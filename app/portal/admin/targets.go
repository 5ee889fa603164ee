package admin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/infra/notify"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/randid"
	"github.com/sutler-portal/sutler/app/portal/offers"
)

// TrafficDays is how far back a target's deliveries are counted, and sent again.
const TrafficDays = 7

// TargetStatus is a target of notifications, and how its deliveries have gone.
type TargetStatus struct {
	notify.Target
	store.DeliveryStats
	// Unknown are the names in its filter that sutler.hcl does not have.
	Unknown []string
}

func (s *Service) trafficStart() time.Time { return s.now().Add(-TrafficDays * day) }

func (s *Service) targetStatuses(ctx context.Context, a access.Actor) ([]TargetStatus, error) {
	main, err := s.source.Main()
	if err != nil {
		return nil, err
	}
	known := offers.FacetsOf(a, main.Catalog)
	var list []TargetStatus
	for _, target := range s.targets {
		traffic, err := s.store.DeliveryStats(ctx, target.Name, s.trafficStart())
		if err != nil {
			return nil, fmt.Errorf("count the deliveries to %s: %w", target.Name, err)
		}
		unknown := slices.Concat(
			without(target.Environments, known.Environments), without(target.Teams, known.Teams), without(target.Kinds, known.Kinds))
		list = append(list, TargetStatus{Target: target, DeliveryStats: traffic, Unknown: unknown})
	}
	return list, nil
}

func without(names, known []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(known, name) })
}

// targetForAdmin checks that the actor is an admin, and finds the target. action names a refusal in the audit log.
func (s *Service) targetForAdmin(ctx context.Context, a access.Actor, action audit.Action, name string) (notify.Target, error) {
	if err := a.CheckAdmin(); err != nil {
		return notify.Target{}, s.recorder.IfRefused(ctx, a, action, err)
	}
	i := slices.IndexFunc(s.targets, func(t notify.Target) bool { return t.Name == name })
	if i < 0 {
		return notify.Target{}, fault.NotFound("The server's config file has no such target.")
	}
	return s.targets[i], nil
}

// TestTarget sends a test message, and waits for the result.
func (s *Service) TestTarget(ctx context.Context, a access.Actor, name, baseURL string) error {
	target, err := s.targetForAdmin(ctx, a, audit.TestTarget, name)
	if err != nil {
		return err
	}
	recipients, err := s.testRecipients(ctx, a, target)
	if err != nil {
		return err
	}
	failure := sendTest(ctx, target, notify.Test(randid.New("test"), a.Person, s.now(), baseURL), recipients)
	result := audit.OK
	if failure != nil {
		result = audit.Failed
	}
	if err := s.store.Audit(context.WithoutCancel(ctx), audit.New(s.recorder.Act(a), audit.TestTarget, result, name)); err != nil {
		return fmt.Errorf("record the test: %w", err)
	}
	return failure
}

// testRecipients returns the target's own recipients. The test of people's own mail goes to the actor.
func (s *Service) testRecipients(ctx context.Context, a access.Actor, target notify.Target) ([]string, error) {
	if target.Name != notify.People {
		return target.Recipients, nil
	}
	account, err := s.store.Account(ctx, a.ID)
	if err != nil {
		return nil, fmt.Errorf("read the actor's account: %w", err)
	}
	if !account.EmailVerified {
		return nil, fault.Conflict("This test goes to your own address, but your identity provider has not verified that address.")
	}
	return []string{account.Email}, nil
}

func sendTest(ctx context.Context, target notify.Target, message notify.Message, recipients []string) error {
	for _, recipient := range recipients {
		if err := target.Send(ctx, message, recipient); err != nil {
			return fault.Conflict("The test to %s failed: %s.", target.Name, err)
		}
	}
	return nil
}

// Resend tries again, at once, each delivery that has not reached a target.
func (s *Service) Resend(ctx context.Context, a access.Actor, name string) error {
	if _, err := s.targetForAdmin(ctx, a, audit.Resend, name); err != nil {
		return err
	}
	return s.store.Resend(ctx, name, s.trafficStart(), s.recorder.Success(a, audit.Resend, name))
}
