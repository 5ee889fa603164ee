package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/demo/sample"
	"github.com/sutler-portal/sutler/app/demo/sandbox"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views/demoviews"
)

// sampling is what one start of the demo does about the sample company. The zero sampling does nothing.
type sampling struct {
	// journal is nil unless this start shows the sample.
	journal *sample.Journal
	// whyNot is set if --sample was given and cannot be followed.
	whyNot string
	// over is true once this start has made all that it can.
	over atomic.Bool
}

func (s Settings) journalFile() string { return filepath.Join(s.Data, "sample.json") }

// openSampling decides whether the data directory gets the sample. It has to come before seed: the journal is written before the
// repo, so a repo without a journal is someone's own.
func (s Settings) openSampling() (*sampling, error) {
	if !s.Sample {
		return &sampling{}, nil
	}
	if s.Repo != "" || s.Forge.Hosted() || s.RealProviders {
		return &sampling{whyNot: "it needs the demo's own platform repo and sandbox.\n" +
			"To see it, start without --repo, --real-providers and the settings of a git server."}, nil
	}
	open := sample.OpenJournal
	if _, err := os.Stat(s.RepoDir()); errors.Is(err, fs.ErrNotExist) {
		open = sample.NewJournal
	}
	journal, err := open(s.journalFile())
	if errors.Is(err, fs.ErrNotExist) {
		return &sampling{whyNot: s.Data + " was used before and may hold your own work.\n" +
			"That is left as it is. To see the sample, choose a new directory with --data, or delete this one."}, nil
	}
	if err != nil {
		return nil, err
	}
	return &sampling{journal: journal}, nil
}

// view is what the pages say of the sample at this moment.
func (sm *sampling) view() demoviews.Sample {
	if sm.journal == nil {
		return demoviews.Sample{}
	}
	made, parts := sm.journal.Progress()
	return demoviews.Sample{Shown: true, Making: made < parts && !sm.over.Load(), Made: made, Parts: parts}
}

// fill makes what the sample still lacks, and tells out how that went. No failure of it stops the demo.
func (sm *sampling) fill(ctx context.Context, p *portal.Portal, box *sandbox.Sandbox, info Info, workers int, out io.Writer) {
	defer sm.over.Store(true)
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format+"\n", args...) }
	if sm.whyNot != "" {
		say("The sample company was not added, because %s", sm.whyNot)
	}
	if !sm.view().Making {
		return
	}
	accounts, err := sampleActors(ctx, p, info)
	if err != nil {
		say("The sample company could not be made: %v", err)
		return
	}
	say("The sample company is being made in the background. You do not have to wait for it.")
	began := time.Now()
	omissions := sample.Maker{Portal: p, Sandbox: box, Journal: sm.journal, Accounts: accounts, Workers: workers}.Make(ctx)
	if ctx.Err() != nil {
		say("The sample company is not finished. The next start with --sample continues it.")
		return
	}
	for _, omission := range omissions {
		if omission.Final {
			say("The sample leaves %s as it is: %v", omission.Resource, omission.Cause)
		} else {
			say("The sample could not finish %s, and tries again at the next start: %v", omission.Resource, omission.Cause)
		}
	}
	took := time.Since(began).Round(time.Second)
	if len(omissions) > 0 {
		say("The rest of the sample company is ready. That took %s.", took)
		return
	}
	say("The sample company is ready. That took %s.", took)
}

// sampleActors returns the demo's accounts by name. The audit log shows what they do as the sample's work.
func sampleActors(ctx context.Context, p *portal.Portal, info Info) (map[string]access.Actor, error) {
	actors := map[string]access.Actor{}
	for name, token := range info.Tokens {
		actor, err := p.Identity.TokenActor(ctx, token, "")
		if err != nil {
			return nil, fmt.Errorf("act as %s: %w", name, err)
		}
		actor.Origin = request.Origin{Via: "the demo's sample"}
		actors[name] = actor
	}
	return actors, nil
}
