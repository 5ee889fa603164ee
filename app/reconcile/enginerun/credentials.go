package enginerun

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// credentialAttempts take about a minute. A hold voids approvals, which a short outage should not.
const credentialAttempts = 6

// subject is what the run's credentials are selected by.
func (rn *Run) subject() config.Subject {
	return config.Subject{ResourceID: rn.form.Resource, Target: rn.form.TargetName()}
}

// LoadCredentials gives the run the credentials of a phase. A logged run stores the short-lived ones before the engine
// sees them, because whoever reads its log may be a later process.
func (rn *Run) LoadCredentials(ctx context.Context, phase config.Phase) error {
	env, secrets, shortLived, err := rn.host.Credentials.Fetch(ctx, rn.subject(), phase, runner.Helper)
	if err != nil {
		return err
	}
	secrets = append(secrets, rn.form.Secrets(env)...)
	rn.addSecrets(secrets...)
	maps.Copy(env, rn.Env)
	rn.Env = env
	if !shortLived || rn.job == nil {
		return nil
	}
	return rn.job.Store.KeepSecrets(ctx, rn.job.Request.ID, rn.encrypt(secrets))
}

// LoadCredentialsOrHold is for a step that a person can start again. It holds the request at once if the credentials lack what the
// kind needs, and after some attempts if they cannot be fetched.
func (rn *Run) LoadCredentialsOrHold(ctx context.Context, phase config.Phase) error {
	err := rn.LoadCredentials(ctx, phase)
	if err == nil {
		return rn.checkNeeds(phase)
	}
	j := rn.job
	cause := request.NoPlanAccess
	if phase == config.ApplyPhase {
		cause = request.NoApplyAccess
	}
	if j.Request.Work().Failures(cause) >= credentialAttempts {
		j.Log.ErrorContext(ctx, "no credentials, so the request is held", "request", j.Request.ID, "error", err)
	}
	message := "Sutler could not get the credentials to " + string(phase) + " with. An admin can find the cause in the server's log."
	return j.RetryOrHold(err, cause, credentialAttempts, message)
}

// ReadyToApply is for a run that has its apply credentials. It gives the run the variables that the saved plan needs.
func (rn *Run) ReadyToApply() error {
	env, err := rn.Workspace.ApplyEnv(rn.Env)
	if errors.Is(err, runner.ErrVariable) {
		return step.Hold(request.HoldSetup, "Sutler stopped, because "+err.Error()+".")
	}
	if err != nil {
		return err
	}
	rn.Env = env
	return nil
}

// KeepApplySecrets writes the run's secrets, encrypted, into its work directory. Whoever follows the apply can then scrub its log,
// even if the server has been restarted with other credentials.
func (rn *Run) KeepApplySecrets() error { return rn.Workspace.KeepSecrets(rn.encrypt(rn.given)) }

// learnApplySecrets reads what KeepApplySecrets wrote.
func (rn *Run) learnApplySecrets(ctx context.Context) error {
	encrypted, err := rn.Workspace.KeptSecrets()
	if errors.Is(err, fs.ErrNotExist) { // An earlier version of Sutler has started the apply.
		return rn.learnStoredSecrets(ctx)
	}
	if err != nil {
		return fmt.Errorf("read the secrets of the apply: %w", err)
	}
	return rn.learnEncrypted(encrypted)
}

// learnStoredSecrets tells the run of the short-lived secrets that the request's earlier runs had.
func (rn *Run) learnStoredSecrets(ctx context.Context) error {
	kept, err := rn.job.Store.KeptSecrets(ctx, rn.job.Request.ID)
	if err != nil {
		return err
	}
	for _, encrypted := range kept {
		if err := rn.learnEncrypted(encrypted); err != nil {
			return err
		}
	}
	return nil
}

func (rn *Run) addSecrets(secrets ...string) {
	rn.given = append(rn.given, secrets...)
	rn.Secrets.Add(secrets...)
}

func (rn *Run) secretsOwner() string { return keys.SecretsOf(string(rn.job.Request.ID)) }

func (rn *Run) encrypt(secrets []string) []byte {
	plain, _ := json.Marshal(secrets) // A list of strings always encodes.
	return rn.job.Keys.Encrypt(rn.secretsOwner(), plain)
}

func (rn *Run) learnEncrypted(encrypted []byte) error {
	plain, err := rn.job.Keys.Decrypt(rn.secretsOwner(), encrypted)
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
