package reconcile

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// mainSetting is the commit of main that a node has last come across. It only tells the others to fetch.
const mainSetting = "main"

// mirror is how far this node has heeded that.
type mirror struct {
	sync.Mutex
	heeded  string
	retryAt time.Time
}

func (w *Worker) hasPeers() bool { return w.Hosted != nil && w.Store.Shared() }

func (w *Worker) announce(ctx context.Context, commit string) error {
	if !w.hasPeers() {
		return nil
	}
	return w.Store.SetSetting(ctx, mainSetting, commit)
}

// CatchUp fetches main if another node has seen it move. A forge that does not answer holds it up briefly, once a minute.
func (w *Worker) CatchUp(ctx context.Context) {
	if !w.hasPeers() {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	theirs, err := w.Store.ReadSetting(ctx, mainSetting)
	w.mirror.Lock()
	defer w.mirror.Unlock()
	if ours, _ := w.Repo.Head(gitrepo.Main); err != nil || theirs == ours || theirs == w.mirror.heeded || w.Now().Before(w.mirror.retryAt) {
		return
	}
	if w.Forge.Fetch(ctx) == nil {
		w.mirror.heeded = theirs
	} else {
		w.mirror.retryAt = w.Now().Add(time.Minute)
	}
}

// followElsewhere waits for the node that has the apply. Silence counts against it only while this node has had the database.
func (j *job) followElsewhere(ctx context.Context) error {
	nodes, err := j.Store.Nodes(ctx)
	if err != nil {
		return err
	}
	find := func(id string) store.Node {
		i := slices.IndexFunc(nodes, func(n store.Node) bool { return n.ID == id })
		if i < 0 {
			return store.Node{}
		}
		return nodes[i]
	}
	owner, self, since := find(j.r.Current.Apply.Node), find(j.Node), j.Now().Add(-j.LostAfter)
	gone := !owner.Works || owner.Seen.Before(since) && self.Steady.Before(since)
	if !gone || !self.Heard(j.Now()) {
		return errBlocked
	}
	detail := "Its worker is gone. If " + cmp.Or(owner.Host, "its host") + " is still up, its engine may be too."
	return j.endApply(ctx, aftermath{result: request.Unseen, detail: detail, locked: true}, store.Findings{})
}
