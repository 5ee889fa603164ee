package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/storage/memory"
)

// ErrNoMain means that the remote is empty, or lacks the protected branch.
var ErrNoMain = errors.New("the repository has no such branch")

// Branches are a remote's branches at one moment.
type Branches struct {
	// Main is the name that the protected branch has there.
	Main  string
	Heads map[string]string
}

// Fetch brings the mirror's Main up to date, and gets the commits of the other branches named, where they exist.
func (r *Remote) Fetch(ctx context.Context, others ...string) (Branches, error) {
	if err := r.fetching.Acquire(ctx, 1); err != nil {
		return Branches{}, err
	}
	defer r.fetching.Release(1)
	branches, err := r.fetch(ctx, others)
	if err != nil {
		return Branches{}, fmt.Errorf("fetch from %s: %.400w", r.URL, err)
	}
	return branches, nil
}

func (r *Remote) fetch(ctx context.Context, others []string) (Branches, error) {
	session, err := connect(ctx, r, r.transport.NewUploadPackSession)
	if err != nil {
		return Branches{}, err
	}
	offer, err := session.AdvertisedReferencesContext(ctx)
	if errors.Is(err, transport.ErrEmptyRemoteRepository) {
		return Branches{}, fmt.Errorf("%w: it is empty", ErrNoMain)
	}
	if err != nil {
		return Branches{}, err
	}
	branches, err := r.branches(offer)
	if err != nil {
		return branches, err
	}
	old, err := r.mirror.Head(Main)
	if err != nil {
		return branches, err
	}
	ask := packp.NewUploadPackRequestFromCapabilities(offer.Capabilities)
	for _, name := range append(others, branches.Main) {
		if head := branches.Heads[name]; head != "" && (old == "" || !r.mirror.Has(head)) {
			ask.Wants = append(ask.Wants, plumbing.NewHash(head))
		}
	}
	if old != "" {
		ask.Haves = []plumbing.Hash{plumbing.NewHash(old)}
	}
	if len(ask.Wants) > 0 {
		if err := r.download(ctx, session, ask); err != nil {
			return branches, err
		}
	}
	main := branches.Heads[branches.Main]
	if main == old {
		return branches, nil
	}
	return branches, r.mirror.Move(Main, old, main)
}

func (r *Remote) branches(offer *packp.AdvRefs) (Branches, error) {
	refs, err := offer.AllReferences()
	if err != nil {
		return Branches{}, err
	}
	branches := Branches{Main: r.Branch, Heads: map[string]string{}}
	for name, ref := range refs {
		if name.IsBranch() {
			branches.Heads[name.Short()] = ref.Hash().String()
		}
		if name == plumbing.HEAD && r.Branch == "" {
			branches.Main = ref.Target().Short()
		}
	}
	if branches.Heads[branches.Main] == "" {
		return branches, fmt.Errorf("%w: %q", ErrNoMain, branches.Main)
	}
	return branches, nil
}

func (r *Remote) download(ctx context.Context, session transport.UploadPackSession, ask *packp.UploadPackRequest) error {
	answer, err := session.UploadPack(ctx, ask)
	if err != nil {
		return err
	}
	defer func() { _ = answer.Close() }()
	var pack io.Reader = answer
	if ask.Capabilities.Supports(capability.Sideband64k) || ask.Capabilities.Supports(capability.Sideband) {
		pack = sideband.NewDemuxer(sideband.Sideband64k, answer)
	}
	if len(ask.Haves) == 0 {
		return r.mirror.keepPack(pack)
	}
	return r.mirror.unpack(pack, ask.Wants)
}

// Has reports whether the commit, and so everything behind it, is here.
func (r *Repo) Has(commit string) bool {
	_, err := r.Tree(commit)
	return err == nil
}

// keepPack stores a pack as it is. It writes through a storage of its own, so that readers need not wait for the network.
func (r *Repo) keepPack(pack io.Reader) error {
	if err := packfile.UpdateObjectStorage(newStorage(r.dir), pack); err != nil {
		return err
	}
	dir := filepath.Join(r.dir, "objects", "pack")
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		return errors.Join(err, syncFile(filepath.Join(dir, name)))
	})
}

// unpack stores loose objects, because go-git slows down with every pack. The tips come last, and
// each commit after its parents, so that Has holds true across a crash.
func (r *Repo) unpack(pack io.Reader, tips []plumbing.Hash) error {
	arrived := memory.NewStorage()
	if err := packfile.UpdateObjectStorage(arrived, pack); err != nil {
		return err
	}
	order, err := parentsFirst(arrived, tips)
	if err != nil {
		return err
	}
	var contents []plumbing.EncodedObject
	for _, o := range arrived.Objects {
		if o.Type() != plumbing.CommitObject {
			contents = append(contents, o)
		}
	}
	for _, o := range slices.Concat(contents, order) {
		if _, err := locked(r, func() (plumbing.Hash, error) { return r.write(o) }); err != nil {
			return err
		}
	}
	return nil
}

// parentsFirst lists the arrived commits that lie behind commits, each after its parents, and takes them out of arrived.
func parentsFirst(arrived *memory.Storage, commits []plumbing.Hash) (order []plumbing.EncodedObject, err error) {
	for _, hash := range commits {
		o, waiting := arrived.Commits[hash]
		if !waiting {
			continue
		}
		delete(arrived.Commits, hash)
		commit, err := object.DecodeCommit(arrived, o)
		if err != nil {
			return nil, err
		}
		parents, err := parentsFirst(arrived, commit.ParentHashes)
		if err != nil {
			return nil, err
		}
		order = append(append(order, parents...), o)
	}
	return order, nil
}
