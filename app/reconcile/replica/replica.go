// Package replica keeps the nodes that share a database from going back in time. A node that sees main move notes the commit
// there, and the others fetch before they use their own mirror of the repo.
package replica

import (
	"context"
	"sync"
	"time"

	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// possible reports whether there can be other nodes. They need PostgreSQL and a forge that all can reach.
func possible(env *step.Env) bool { return env.Forge.Capabilities().Remote && env.Store.IsPostgres() }

// AnnounceMain tells the other nodes that main has reached commit.
func AnnounceMain(ctx context.Context, env *step.Env, commit string) error {
	if !possible(env) {
		return nil
	}
	return env.Store.SetSetting(ctx, store.MainSetting, commit)
}

// IsBehind reports that another node has announced a commit of main which this node has not been able to fetch.
func IsBehind(ctx context.Context, env *step.Env) (bool, error) {
	if !possible(env) {
		return false, nil
	}
	theirs, err := env.Store.ReadSetting(ctx, store.MainSetting)
	return theirs != "" && !env.Repo.Has(theirs), err
}

// Mirror keeps this node's copy of main as new as what the others have announced.
type Mirror struct {
	env *step.Env

	mu sync.Mutex
	// fetchedFor is the last announcement that it has fetched for.
	fetchedFor string
	retryAt    time.Time
}

// NewMirror follows the announcements in env's store.
func NewMirror(env *step.Env) *Mirror { return &Mirror{env: env} }

// CatchUp fetches main if another node has seen it move. A forge that does not answer holds it up briefly, once a minute.
func (m *Mirror) CatchUp(ctx context.Context) {
	if !possible(m.env) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	theirs, err := m.env.Store.ReadSetting(ctx, store.MainSetting)
	if err != nil {
		return // The caller's own use of the database will report that.
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	ours, _ := m.env.Repo.Head(gitrepo.Main) // A mirror that cannot be read is fetched into.
	if theirs == ours || theirs == m.fetchedFor || m.env.Now().Before(m.retryAt) {
		return
	}
	if err := m.env.Forge.Fetch(ctx); err != nil {
		m.retryAt = m.env.Now().Add(time.Minute)
		return
	}
	m.fetchedFor = theirs
}

// Follow catches up every second until ctx ends, for a worker, which no page view prompts to.
// It is a loop and no job, because it keeps this node's own copy fresh, and no recorded fact says when that is due.
func (m *Mirror) Follow(ctx context.Context) {
	if !possible(m.env) {
		return
	}
	step.Every(ctx, time.Second, func() { m.CatchUp(ctx) })
}
