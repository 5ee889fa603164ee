package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
)

// ErrRejected means that the remote took the objects and would not move the branch.
var ErrRejected = errors.New("rejected")

// Push points a branch at commit, whose parent the remote must have. An empty commit deletes the
// branch. It returns ErrMoved if the branch is at another commit than those in over. The remote
// checks the old commit again under its own lock, so a person's push cannot be lost.
func (r *Remote) Push(ctx context.Context, branch, commit string, over []string) error {
	if err := r.push(ctx, plumbing.NewBranchReferenceName(branch), plumbing.NewHash(commit), over); err != nil {
		return fmt.Errorf("push %s to %s: %.400w", branch, r.URL, err)
	}
	return nil
}

func (r *Remote) push(ctx context.Context, name plumbing.ReferenceName, commit plumbing.Hash, over []string) error {
	session, err := connect(ctx, r, r.transport.NewReceivePackSession)
	if err != nil {
		return err
	}
	offer, err := session.AdvertisedReferencesContext(ctx)
	if err != nil {
		return err
	}
	old := offer.References[name.String()]
	switch {
	case old == commit:
		return nil
	case !old.IsZero() && !slices.Contains(over, old.String()):
		return ErrMoved
	}
	update := packp.NewReferenceUpdateRequestFromCapabilities(offer.Capabilities)
	update.Commands = []*packp.Command{{Name: name, Old: old, New: commit}}
	if !commit.IsZero() {
		pack, err := locked(r.mirror, func() (io.Reader, error) { return r.mirror.pack(commit) })
		if err != nil {
			return err
		}
		update.Packfile = io.NopCloser(pack)
	}
	report, err := session.ReceivePack(ctx, update)
	if err != nil && report != nil && report.UnpackStatus == "ok" {
		return fmt.Errorf("%w: %w", ErrRejected, err)
	}
	return err
}

// CheckPush asks the remote whether it would take a push, and makes none.
func (r *Remote) CheckPush(ctx context.Context) error {
	if err := r.checkPush(ctx); err != nil {
		return fmt.Errorf("push to %s: %.400w", r.URL, err)
	}
	return nil
}

func (r *Remote) checkPush(ctx context.Context) error {
	session, err := connect(ctx, r, r.transport.NewReceivePackSession)
	if err != nil {
		return err
	}
	_, err = session.AdvertisedReferencesContext(ctx)
	return err
}

// pack holds what a commit adds to its parent. go-git's revlist would walk the whole history for that.
func (r *Repo) pack(hash plumbing.Hash) (io.Reader, error) {
	commit, err := r.commit(hash.String())
	if err != nil {
		return nil, err
	}
	parent, err := commit.Parent(0)
	if err != nil {
		return nil, err
	}
	added, err := r.added(object.TreeEntry{Mode: filemode.Dir, Hash: commit.TreeHash}, parent.TreeHash, nil)
	if err != nil {
		return nil, err
	}
	var pack bytes.Buffer
	_, err = packfile.NewEncoder(&pack, r.storage, false).Encode(append(added, hash), 0)
	return &pack, err
}

// added lists the objects at and under path that the tree before does not have there.
func (r *Repo) added(entry object.TreeEntry, before plumbing.Hash, path []string) ([]plumbing.Hash, error) {
	old, err := r.entry(before, path)
	if err != nil || old.Hash == entry.Hash {
		return nil, err
	}
	hashes := []plumbing.Hash{entry.Hash}
	if entry.Mode != filemode.Dir {
		return hashes, nil
	}
	dir, err := object.GetTree(r.storage, entry.Hash)
	if err != nil {
		return nil, err
	}
	for _, inner := range dir.Entries {
		more, err := r.added(inner, before, append(slices.Clip(path), inner.Name))
		if err != nil {
			return nil, err
		}
		hashes = append(hashes, more...)
	}
	return hashes, nil
}
