package tfstate

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Version returns one version of a root's state in clear, or store.ErrNotFound.
func (b *Backend) Version(ctx context.Context, root request.RootID, version int64) ([]byte, error) {
	sealed, err := b.Store.StateAt(ctx, root, version)
	if err != nil {
		return nil, err
	}
	return b.Keys.Decrypt(string(root), sealed)
}

// Restore saves an earlier version as the one after latest, with a serial that makes every saved plan stale. affected are the
// root's resources.
func (b *Backend) Restore(
	ctx context.Context, root request.RootID, version, latest int64, affected []request.ResourceID, entry audit.Entry,
) error {
	var state map[string]json.RawMessage // Only the serial changes. The rest is the engine's business.
	if err := b.decodeVersion(ctx, root, version, &state); err != nil {
		return fmt.Errorf("read the state to restore: %w", err)
	}
	var newest struct{ Serial uint64 }
	if err := b.decodeVersion(ctx, root, latest, &newest); err != nil {
		return fmt.Errorf("read the state to restore: %w", err)
	}
	state["serial"] = json.RawMessage(strconv.FormatUint(newest.Serial+1, 10))
	text, err := json.MarshalIndent(state, "", "  ")
	if err != nil {
		return err
	}
	restoration := store.Restoration{Root: root, From: version, Latest: latest, Sealed: b.Keys.Encrypt(string(root), text), Affected: affected}
	return b.Store.RestoreState(ctx, restoration, entry)
}

func (b *Backend) decodeVersion(ctx context.Context, root request.RootID, version int64, into any) error {
	text, err := b.Version(ctx, root, version)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
