package admin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
	"github.com/sutler-portal/sutler/app/portal/internal/randid"
)

// MaxFreezeDays keeps a freeze from being forgotten.
const MaxFreezeDays = 90

var freezeEnd = input.Deadline{Field: "until", Subject: "A freeze", MaxDays: MaxFreezeDays}

// FreezeForm is the form for a freeze, as typed.
type FreezeForm struct {
	// Covers is an environment, a resource for its root, or a shared root's ID.
	Covers, Reason, Until string
}

// Freeze keeps applies from starting. One that has started goes on, and so do plans and reviews.
func (s *Service) Freeze(ctx context.Context, a access.Actor, form FreezeForm) (store.Freeze, error) {
	return s.freeze(ctx, a, form, freezeEnd)
}

// FreezeFromPage is Freeze for what a person has typed, where an end such as "3m" has two meanings and is refused.
func (s *Service) FreezeFromPage(ctx context.Context, a access.Actor, form FreezeForm) (store.Freeze, error) {
	end := freezeEnd
	end.OnPage = true
	return s.freeze(ctx, a, form, end)
}

func (s *Service) freeze(ctx context.Context, a access.Actor, form FreezeForm, end input.Deadline) (store.Freeze, error) {
	if err := a.CheckAdmin(); err != nil {
		return store.Freeze{}, s.recorder.IfRefused(ctx, a, audit.Freeze, err)
	}
	main, err := s.source.Main()
	if err != nil {
		return store.Freeze{}, err
	}
	var problems input.Problems
	f := store.Freeze{ID: randid.New("freeze"), Made: s.recorder.Act(a)}
	f.Reason = input.RequiredNote("reason", form.Reason, &problems)
	f.Until = end.Read(form.Until, s.now(), &problems)
	f.Environment, f.Root = s.freezeScope(ctx, main, form.Covers)
	if f.Environment == "" {
		problems.Add("covers", "Name an environment, a shared root module, or an existing resource as ENV/TEAM/KIND/NAME.")
	}
	if err := problems.Err(); err != nil {
		return store.Freeze{}, err
	}
	detail := f.Covers() + " until " + request.EndDate(f.Until) + ": " + f.Reason
	if err := s.store.StartFreeze(ctx, f, audit.New(f.Made, audit.Freeze, audit.OK, detail)); err != nil {
		return store.Freeze{}, fmt.Errorf("start the freeze: %w", err)
	}
	return f, nil
}

// freezeScope reads FreezeForm.Covers. root is "" for a whole environment, and both are "" if the text names nothing.
func (s *Service) freezeScope(ctx context.Context, main *platform.Snapshot, text string) (environment string, root request.RootID) {
	if name := request.CleanName(text); main.Catalog.Environment(name) != nil {
		return name, ""
	}
	for _, shared := range main.Catalog.SharedMaps() {
		if string(shared.Root()) == strings.TrimSpace(text) {
			return shared.Environment, shared.Root()
		}
	}
	id, _ := request.ParseResourceID(text) // The zero ID is not valid.
	if resource, err := s.findResource(ctx, main, id); err == nil {
		return id.Environment, resource.Root
	}
	return "", ""
}

// LiftFreeze lifts a freeze before its end.
func (s *Service) LiftFreeze(ctx context.Context, a access.Actor, id string) error {
	if err := a.CheckAdmin(); err != nil {
		return s.recorder.IfRefused(ctx, a, audit.LiftFreeze, err)
	}
	freezes, err := s.store.Freezes(ctx)
	if err != nil {
		return fmt.Errorf("list the freezes: %w", err)
	}
	i := slices.IndexFunc(freezes, func(f store.Freeze) bool { return f.ID == id })
	if i < 0 {
		return fault.NotFound("There is no such freeze. It may have ended, or been lifted already.")
	}
	return lookup.NotFound(s.store.LiftFreeze(ctx, id, s.recorder.Success(a, audit.LiftFreeze, freezes[i].Covers())))
}
