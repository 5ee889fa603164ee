// Package secrets lets a team's members reveal the secret outputs of its resources. The secrets that they give are part of a
// request, and so of package requests.
package secrets

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/teamsecrets"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
	"github.com/sutler-portal/sutler/app/portal/internal/lookup"
)

// Service reveals secrets, and records each time that it does.
type Service struct {
	store    *store.Store
	source   *platform.Source
	vault    teamsecrets.Vault
	recorder auditlog.Recorder
	now      func() time.Time
}

// New returns the service.
func New(db *store.Store, source *platform.Source, ring *keys.Ring, now func() time.Time) *Service {
	return &Service{
		store: db, source: source, vault: teamsecrets.Vault{Store: db, Keys: ring}, recorder: auditlog.Recorder{Store: db, Now: now}, now: now,
	}
}

// Reveal returns a secret output as the resource's last apply left it. It is in the audit log before the caller gets it.
func (s *Service) Reveal(ctx context.Context, a access.Actor, id request.ResourceID, output string) (request.Output, error) {
	revealed, err := s.reveal(ctx, a, id, output)
	return revealed, s.recorder.IfRefused(ctx, a, audit.RevealSecret, err, auditlog.OnResource(id))
}

func (s *Service) reveal(ctx context.Context, a access.Actor, id request.ResourceID, typed string) (request.Output, error) {
	resource, err := lookup.Resource(ctx, s.store, a, id)
	if err != nil {
		return request.Output{}, err
	}
	if err := a.CheckReveal(resource.ID, s.now()); err != nil {
		return request.Output{}, err
	}
	name, err := s.declaredName(resource.ID, typed)
	if err != nil {
		return request.Output{}, err
	}
	value, err := s.storedValue(ctx, resource, name)
	if err != nil {
		return request.Output{}, err
	}
	entry := s.recorder.Success(a, audit.RevealSecret, "The output "+name+".").On(resource.ID)
	if err := s.store.Audit(ctx, entry); err != nil {
		return request.Output{}, fmt.Errorf("record that a secret is revealed: %w", err)
	}
	return request.Output{Name: name, Value: value}, nil
}

// declaredName finds an output among those that form.hcl lets the team reveal now.
func (s *Service) declaredName(id request.ResourceID, typed string) (string, error) {
	main, err := s.source.Main()
	if err != nil {
		return "", err
	}
	names := lookup.Kind(main, id).SecretOutputs()
	typed = strings.TrimSpace(typed)
	if slices.Contains(names, typed) {
		return typed, nil
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, typed) }); i >= 0 {
		return names[i], nil
	}
	if len(names) == 0 {
		return "", fault.NotFound("This resource has no secret outputs.")
	}
	return "", fault.NotFound("This resource has no such secret output. It has: %s.", strings.Join(names, ", "))
}

func (s *Service) storedValue(ctx context.Context, resource request.Resource, name string) (json.RawMessage, error) {
	values, err := s.vault.Outputs(ctx, resource.Root)
	if err != nil {
		return nil, err
	}
	value, stored := values[name]
	if !stored {
		return nil, fault.Conflict("The last apply of this resource left no value for %s. "+
			"If the platform team has added that output since, request to apply the resource again.", name)
	}
	return value, nil
}
