package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"golang.org/x/sync/semaphore"
)

// Remote is a repository on a forge, reached over HTTP, with a mirror of its protected branch as
// the mirror's Main. It speaks git's protocol through go-git's sessions, because go-git's own fetch
// rewrites refs in place and its push cannot say "only if the branch is not there".
type Remote struct {
	RemoteConfig
	mirror    *Repo
	endpoint  *transport.Endpoint
	transport transport.Transport
	// fetching keeps a slow fetch from moving Main back after a quicker one.
	fetching *semaphore.Weighted
}

// RemoteConfig says how to reach a repository.
type RemoteConfig struct {
	URL string
	// Branch is the protected branch. Empty means the repository's default branch.
	Branch string
	Client *http.Client
	// Login is asked before every use, since a token may expire. Nothing of it is written to disk.
	Login func(context.Context) (user, password string, err error)
}

// OpenMirror opens the bare repository in dir, or makes an empty one.
func OpenMirror(dir string) (*Repo, error) {
	if repo, err := Open(dir); !errors.Is(err, fs.ErrNotExist) {
		return repo, err
	}
	if err := createBare(dir); err != nil {
		return nil, fmt.Errorf("make the mirror: %w", err)
	}
	return Open(dir)
}

// createBare makes an empty bare repository, which appears whole or not at all.
func createBare(dir string) error {
	staging := dir + ".new"
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if _, err := git.PlainInitWithOptions(staging, initOptions(true)); err != nil {
		return err
	}
	return os.Rename(staging, dir)
}

// NewRemote returns a Remote that fetches into mirror. It makes no network call.
func NewRemote(mirror *Repo, config RemoteConfig) (*Remote, error) {
	endpoint, err := transport.NewEndpoint(config.URL)
	if err != nil {
		return nil, fmt.Errorf("read the repository's URL: %w", err)
	}
	return &Remote{
		RemoteConfig: config, mirror: mirror, endpoint: endpoint,
		transport: githttp.NewClient(config.Client), fetching: semaphore.NewWeighted(1),
	}, nil
}

// connect opens a session with the current login. Each gets a copy of the endpoint, which go-git changes on a redirect.
func connect[S any](
	ctx context.Context, r *Remote, open func(*transport.Endpoint, transport.AuthMethod) (S, error),
) (session S, err error) {
	user, password, err := r.Login(ctx)
	if err != nil {
		return session, err
	}
	return open(new(*r.endpoint), &githttp.BasicAuth{Username: user, Password: password})
}
