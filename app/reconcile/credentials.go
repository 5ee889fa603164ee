package reconcile

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

// credentialAttempts take about a minute. A hold voids approvals, which a short outage should not.
const credentialAttempts = 6

func (j *job) secretsOwner() string { return keys.SecretsOf(string(j.r.ID)) }

// learnSecrets tells a run of the short-lived secrets that the request's earlier runs had.
func (j *job) learnSecrets(ctx context.Context, rn *run) error {
	kept, err := j.Store.KeptSecrets(ctx, j.r.ID)
	if err != nil {
		return err
	}
	for _, sealed := range kept {
		if err := j.unseal(rn, sealed); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) seal(secrets []string) []byte {
	plain, _ := json.Marshal(secrets) // A list of strings always encodes.
	return j.Keys.Encrypt(j.secretsOwner(), plain)
}

// unseal tells a run of the secrets that seal was given.
func (j *job) unseal(rn *run, sealed []byte) error {
	plain, err := j.Keys.Decrypt(j.secretsOwner(), sealed)
	if err != nil {
		return fmt.Errorf("decrypt the secrets of an earlier run: %w", err)
	}
	var secrets []string
	if err := json.Unmarshal(plain, &secrets); err != nil {
		return fmt.Errorf("read the secrets of an earlier run: %w", err)
	}
	rn.addSecrets(secrets...)
	return nil
}

// equip gives a run the credentials of its phase. Short-lived ones are stored before the engine
// sees them, because whoever reads its log may be a later process.
func (j *job) equip(ctx context.Context, rn *run, phase config.Phase) error {
	secrets, fresh, err := j.fetchCredentials(ctx, rn, phase)
	if err != nil || !fresh {
		return err
	}
	return j.Store.KeepSecrets(ctx, j.r.ID, j.seal(secrets))
}

// equipOrHold is equip for a step that a person can start again.
func (j *job) equipOrHold(ctx context.Context, rn *run, phase config.Phase) error {
	err := j.equip(ctx, rn, phase)
	if err == nil {
		return nil
	}
	cause := request.NoPlanAccess
	if phase == config.ApplyPhase {
		cause = request.NoApplyAccess
	}
	if j.r.Failures(cause) >= credentialAttempts {
		j.Log.ErrorContext(ctx, "no credentials, so the request is held", "request", j.r.ID, "error", err)
	}
	message := "The server could not get the credentials to " + string(phase) + " with. An admin will find the cause in its log."
	return j.retryOrHold(err, cause, credentialAttempts, message)
}

// fetchCredentials reports with fresh that a command made some of the secrets.
func (w *Worker) fetchCredentials(ctx context.Context, rn *run, phase config.Phase) (secrets []string, fresh bool, err error) {
	env, secrets, fresh, err := w.Credentials.Fetch(ctx, rn.form.Resource, phase, runner.Helper)
	if err != nil {
		return nil, false, err
	}
	secrets = append(secrets, rn.form.Secrets(env)...)
	rn.addSecrets(secrets...)
	maps.Copy(env, rn.env)
	rn.env = env
	return secrets, fresh, nil
}
