// Package teamsecrets keeps the secrets of teams in the database, encrypted: those that a requester gives for a field, and the
// secret outputs of an apply. Each is encrypted for one root, so no other resource can use it, whatever its var file says.
package teamsecrets

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Vault reads and writes them. Its callers check who may do that.
type Vault struct {
	Store *store.Store
	Keys  *keys.Ring
}

// Given is a secret that a requester has given, in clear.
type Given struct{ ID, Field, Text string }

// Seal encrypts a new secret for a field, under an ID of its own. The ID is random, so that nobody can test a guess against it.
func (v Vault) Seal(root request.RootID, field, text string) store.FieldSecret {
	id := strings.ToLower(rand.Text())
	return store.FieldSecret{ID: id, Field: field, Sealed: v.Keys.Encrypt(keys.FieldSecretOf(string(root), id), []byte(text))}
}

// Given returns every secret that is stored for the root's fields: those in use, and those that a request has replaced or will replace.
func (v Vault) Given(ctx context.Context, root request.RootID) ([]Given, error) {
	stored, err := v.Store.FieldSecrets(ctx, root)
	if err != nil {
		return nil, err
	}
	var all []Given
	for _, secret := range stored {
		text, err := v.Keys.Decrypt(keys.FieldSecretOf(string(root), secret.ID), secret.Sealed)
		if err != nil {
			return nil, fmt.Errorf("read the secret for %s of %s: %w", secret.Field, root, err)
		}
		all = append(all, Given{ID: secret.ID, Field: secret.Field, Text: string(text)})
	}
	return all, nil
}

// NamedIn picks the secrets that a var file names, by field. It leaves out a field whose secret is not among them.
func NamedIn(file request.Content, all []Given) map[string]string {
	ids, texts := file.Notes(request.SecretNote), map[string]string{}
	for _, secret := range all {
		if ids[secret.Field] == secret.ID {
			texts[secret.Field] = secret.Text
		}
	}
	return texts
}

// SealOutputs encrypts secret outputs for store.AppliedSecrets.
func (v Vault) SealOutputs(root request.RootID, outputs []request.Output) []store.SecretOutput {
	var sealed []store.SecretOutput
	for _, output := range outputs {
		owner := keys.SecretOutputOf(string(root), output.Name)
		sealed = append(sealed, store.SecretOutput{Name: output.Name, Sealed: v.Keys.Encrypt(owner, output.Value)})
	}
	return sealed
}

// Outputs returns the secret outputs of the root's last apply, in clear and by name.
func (v Vault) Outputs(ctx context.Context, root request.RootID) (map[string]json.RawMessage, error) {
	stored, err := v.Store.SecretOutputs(ctx, root)
	if err != nil {
		return nil, err
	}
	values := map[string]json.RawMessage{}
	for _, output := range stored {
		values[output.Name], err = v.Keys.Decrypt(keys.SecretOutputOf(string(root), output.Name), output.Sealed)
		if err != nil {
			return nil, fmt.Errorf("read the secret output %s of %s: %w", output.Name, root, err)
		}
	}
	return values, nil
}
