// Package manualmrs shows the platform team the merge requests that were written by hand, and lets a reviewer release
// one for planning. A plan runs its code with real credentials, so nothing is planned until someone has read it.
package manualmrs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/forgeword"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Service reads and releases manual merge requests.
type Service struct {
	store    *store.Store
	word     forgeword.Word
	now      func() time.Time
	recorder auditlog.Recorder
}

// New returns the service. word is what the forge calls a merge request.
func New(db *store.Store, word forgeword.Word, now func() time.Time) *Service {
	return &Service{store: db, word: word, now: now, recorder: auditlog.Recorder{Store: db, Now: now}}
}

// ManualMR is a merge request that was written by hand, with the roots that the actor may read.
type ManualMR struct {
	store.ManualMR
	// Hidden counts the other roots.
	Hidden int
	// HiddenStranded counts the stranded resources and open requests, and the moves, that the actor may not read.
	HiddenStranded int
	// ReleaseRefusal says why the actor cannot release it, or is nil.
	ReleaseRefusal error
	// StepUp names an environment if its sign-in rule is all that keeps them from releasing it, and is otherwise "".
	StepUp string
}

// RootsPage returns a page of the roots. Those that change, or could not be planned, come first.
func (m ManualMR) RootsPage(page int) listing.Paged[store.ManualMRRoot] {
	var notable, rest []store.ManualMRRoot
	for _, root := range m.Roots {
		if root.Outcome != nil && slices.ContainsFunc(root.Outcome.Impacts, func(impact store.Impact) bool { return impact != store.Unchanged }) {
			notable = append(notable, root)
		} else {
			rest = append(rest, root)
		}
	}
	return listing.Paginate(append(notable, rest...), page)
}

func (s *Service) checkPlatform(a access.Actor) error {
	if !a.HasPlatformRole() {
		return fault.Forbidden("Only reviewers, admins and auditors can see the %ss that were written by hand.", s.word)
	}
	return nil
}

// List lists the open manual merge requests that affect anything.
func (s *Service) List(ctx context.Context, a access.Actor) ([]ManualMR, error) {
	if err := s.checkPlatform(a); err != nil {
		return nil, err
	}
	numbers, err := s.store.OpenManualMRs(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the manual merge requests: %w", err)
	}
	var list []ManualMR
	for _, number := range numbers {
		m, err := s.Get(ctx, a, number)
		if err != nil {
			return nil, err
		}
		if len(m.Roots)+m.Hidden+m.HiddenStranded > 0 || m.Strands() || m.Problem != "" {
			list = append(list, m)
		}
	}
	return list, nil
}

// Get returns the manual merge request with that number.
func (s *Service) Get(ctx context.Context, a access.Actor, number int) (ManualMR, error) {
	if err := s.checkPlatform(a); err != nil {
		return ManualMR{}, err
	}
	stored, err := s.store.ManualMR(ctx, number)
	if err != nil {
		return ManualMR{}, lookup.NotFound(err)
	}
	m := ManualMR{ManualMR: stored}
	m.StepUp, m.ReleaseRefusal = s.checkRelease(a, stored)
	m.Roots = slices.DeleteFunc(m.Roots, func(root store.ManualMRRoot) bool {
		return slices.ContainsFunc(root.Resources, func(id request.ResourceID) bool { return !a.SeesWholeRoot(id) })
	})
	m.Hidden = len(stored.Roots) - len(m.Roots)
	m.hideStranded(a)
	return m, nil
}

// checkRelease demands what an approval of each affected resource would, since the code gets the credentials of each.
func (s *Service) checkRelease(a access.Actor, m store.ManualMR) (stepUp string, refusal error) {
	for _, root := range m.Roots {
		for _, id := range root.Resources {
			if !a.Can(access.Review, id) || !a.SeesWholeRoot(id) {
				return "", fault.Forbidden("Only a platform reviewer of all that it affects can allow its plan.")
			}
			if weak := a.CheckSignIn(id.Environment, s.now()); weak != nil {
				stepUp, refusal = id.Environment, weak
			}
		}
	}
	switch {
	case m.State != forge.Open:
		return "", fault.Conflict("This %s is %s, so it is no longer planned.", s.word, m.State)
	case len(m.Roots) == 0:
		return "", fault.Conflict("There is nothing to plan, because it affects no resource that Sutler applies.")
	case m.Planning():
		return "", fault.Conflict("This commit is being planned already.")
	}
	return stepUp, refusal
}

// Release lets the worker plan the commit that the reviewer has read, and no other.
func (s *Service) Release(ctx context.Context, a access.Actor, number int, commit string) error {
	return s.recorder.IfRefused(ctx, a, audit.ReleaseManualMR, s.release(ctx, a, number, commit))
}

func (s *Service) release(ctx context.Context, a access.Actor, number int, commit string) error {
	m, err := s.Get(ctx, a, number)
	if err != nil {
		return err
	}
	if m.ReleaseRefusal != nil {
		return m.ReleaseRefusal
	}
	if request.CleanName(commit) != m.Head {
		return s.errHeadMoved()
	}
	detail := fmt.Sprintf("Commit %s of %s, for %d resources.", m.Head, s.word.Numbered(number), m.Resources())
	err = s.store.ReleaseManualMR(ctx, m.ManualMR, s.recorder.Act(a), s.recorder.Success(a, audit.ReleaseManualMR, detail))
	if errors.Is(err, store.ErrNotFound) {
		return s.errHeadMoved()
	}
	return err
}

func (s *Service) errHeadMoved() error {
	return fault.Conflict("That is not the %s's newest commit. Read the newest commit, and then allow its plan.", s.word)
}
