package maintenance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/teamsecrets"
	"github.com/sutler-portal/sutler/app/installation"
	"github.com/sutler-portal/sutler/app/platform"
)

// givenSecrets returns the secrets that the resource's file on main names, by field.
func givenSecrets(
	ctx context.Context, in *installation.Installation, root *platform.Root, resource request.Resource,
) (map[string]string, error) {
	if !root.Protected {
		return map[string]string{}, nil
	}
	file, err := root.From.ReadSlot(resource.Slot)
	if err != nil {
		return nil, err
	}
	if !file.Present {
		file = request.Holding(resource.Applied)
	}
	given, err := teamsecrets.Vault{Store: in.Store, Keys: in.Keys}.Given(ctx, resource.Root)
	return teamsecrets.NamedIn(file, given), err
}

// exportSecrets writes secrets to a var file beside the exported state, and lists that file. Without any, it writes nothing.
func exportSecrets(secrets map[string]string, stateFile string) (varFiles []string, err error) {
	if len(secrets) == 0 {
		return nil, nil
	}
	text, err := json.MarshalIndent(secrets, "", "  ")
	if err != nil {
		return nil, err
	}
	name := stateFile + ".secrets.tfvars.json"
	return []string{name}, writeNewFile(name, append(text, '\n'))
}

// writeNewFile makes a file that only its owner can read.
func writeNewFile(name string, content []byte) error {
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("%w. Choose a new file with --out", err)
	}
	_, err = out.Write(content)
	return errors.Join(err, out.Close())
}

// DecryptState writes in clear a state that an apply could not save, and that was encrypted because its resource has secrets.
func DecryptState(ctx context.Context, s installation.Settings, rescued, file string, out io.Writer, log *slog.Logger) (err error) {
	sealed, err := os.ReadFile(rescued)
	if err != nil {
		return err
	}
	in, err := installation.Attach(ctx, s, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	state, err := runner.KeySource(in.Keys.WorkDirectoryKey).Decrypt(sealed)
	if err != nil {
		return fmt.Errorf("%s cannot be decrypted: %w", rescued, err)
	}
	if err := in.Store.Audit(ctx, audit.New(hostAct(), audit.ExportState, audit.OK, "Decrypted "+filepath.Base(rescued)+".")); err != nil {
		return err
	}
	if err := writeNewFile(file, state); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "Wrote %s. It contains secrets, and they are not encrypted.\n", file)
	return err
}

// checkNoSealedState refuses to replace the key while this host has a rescued state that only that key opens.
func checkNoSealedState(s installation.Settings) error {
	sealed := runner.SealedStates(filepath.Join(s.EngineDir(), "engine"))
	if len(sealed) == 0 {
		return nil
	}
	return fmt.Errorf("%s is encrypted with the key that is in use. If you still need that state, run sutler state decrypt on it. "+
		"Then remove the file, and try again", sealed[0])
}
