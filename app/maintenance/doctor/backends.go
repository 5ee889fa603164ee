package doctor

import (
	"context"
	"regexp"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

// readsWithoutWriting reports whether the engine leaves a backend as it is when it reads a state that does not exist. On gcs, azurerm
// and kubernetes it saves an empty state, and on pg it creates a schema.
func readsWithoutWriting(backendType string) bool {
	return slices.Contains([]string{"s3", "http", "consul"}, backendType)
}

// backend returns the settings of a resource's backend, and its terraform block. That is "" for the built-in backend.
func (t DryRun) backend(id request.ResourceID) (settings.BackendSettings, string, error) {
	if t.BuiltInOnly {
		return settings.BackendSettings{}, "", nil
	}
	block, err := settings.Backend(t.Main.Files, id.Environment, layout.Root(id))
	if err != nil {
		return settings.BackendSettings{}, "", err
	}
	backend, err := settings.ReadBackendSettings(t.Main.Files, id.Environment, layout.Root(id))
	return backend, block, err
}

var secretSetting = regexp.MustCompile(`password|token|(secret|access|private|encryption)_key|client_secret|conn_str|credentials$`)

func (r *Report) hideBackendSecrets(backend settings.BackendSettings) {
	for name, value := range backend.Strings {
		if secretSetting.MatchString(name) {
			r.secrets.Add(value)
		}
	}
}

// Backends reads a state that does not exist from each environment's backend, with the credentials of each target.
// proofFollows is true if one is written afterwards.
func (r *Report) Backends(ctx context.Context, t DryRun, proofFollows bool) {
	for _, environment := range t.Main.Catalog.Environments {
		for _, id := range t.subjectsWithOwnState(&environment) {
			if ctx.Err() != nil || !r.readBackend(ctx, t, id, proofFollows) {
				break
			}
		}
	}
}

// readBackend checks the backend of id's environment. It reports whether other credentials could give another result.
func (r *Report) readBackend(ctx context.Context, t DryRun, id config.Subject, proofFollows bool) (usedCredentials bool) {
	topic := "state in " + id.Environment
	backend, block, err := t.backend(id.ResourceID)
	r.hideBackendSecrets(backend)
	readable := readsWithoutWriting(backend.Type)
	advice := "Check " + layout.Backend(id.Environment) + ", and the plan credentials for it" + inTarget(id.Target) + " in SUTLER_CONFIG."
	if err != nil {
		r.Fail(topic, err.Error(), advice)
		return false
	}
	if readable {
		err = t.run(ctx, t.Engine, id, runner.Spec{Files: map[string]runner.File{}, Dir: "empty", Backend: block})
	}
	switch {
	case err != nil:
		r.Fail(topic, err.Error(), advice)
	case block == "":
		r.OK(topic, "State is kept in Sutler's built-in backend.")
	case readable:
		r.OK(topic, "The backend can be read with the plan credentials of team %s%s.", id.Team, inTarget(id.Target))
	case !proofFollows:
		r.Warn(topic, "Not checked, because the engine may write to a "+backend.Type+" backend even when it only reads a state.",
			"Prove the set-up, which tries this backend with a scratch state.")
	}
	return readable
}
