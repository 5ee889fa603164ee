package mergerequest

import (
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/commitstyle"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

var errApplyBegun = errors.New("the applier has begun to apply the merge request, so it is not pushed to")

// goal is the least that a push has to achieve. It matters only where force pushes are banned, since one achieves all of them.
type goal int

const (
	// hasRevision is a branch that carries the current revision.
	hasRevision goal = iota
	// hasMain is a branch that also contains the newest main.
	hasMain
	// oneCommit is a branch that is one commit on top of the newest main.
	oneCommit
)

// writer puts a request's current revision on its branch.
type writer struct {
	// Job has the request as it was last saved.
	*step.Job
	main *platform.Snapshot
	// files are the request's files on main, with the edit.
	files map[string]request.Content
	// head is where the branch is on the forge, or "" if it is not there.
	head string
}

// push puts main plus the edit on the request's branch, or on a new one. If it finds a reason not to, it records that and returns
// Moved. With Continue, the writer has the request as it then is, and the branch's head.
func push(ctx context.Context, j *step.Job, want goal) (*writer, step.Result, error) {
	w := &writer{Job: j}
	if result, err := w.prepare(ctx); result != step.Continue || err != nil {
		return nil, result, err
	}
	err := w.write(ctx, want)
	if errors.Is(err, forge.ErrHeadMoved) {
		return nil, step.Moved, w.save(ctx, func(r *request.Request) { r.Proposal().ForeignCommit(j.Now()) })
	}
	return w, step.Continue, w.holdIfRefused(err)
}

// prepare reads the branch and main, and checks that there is something to push.
func (w *writer) prepare(ctx context.Context) (step.Result, error) {
	r, branch := w.Request, w.Request.Branch()
	var err error
	if len(branch.Commits) > 0 {
		w.head, err = w.Forge.Head(ctx, branch.Name)
		if err != nil {
			return step.Continue, err
		}
	}
	w.main, err = w.Source.Main()
	if err != nil {
		return step.Continue, err
	}
	switch held, err := w.main.Held(r); {
	case err != nil:
		return step.Continue, err
	case !r.SlotFits(held):
		return step.Continue, step.Conflict(r.Slot)
	case held == r.Current.Edit.After:
		return step.Moved, w.save(ctx, func(r *request.Request) { r.Proposal().AlreadyWritten(w.Now()) })
	}
	switch begun, err := applyHasBegun(ctx, w.Job, branch); {
	case err != nil:
		return step.Continue, err
	case begun && branch.Revision < r.Current.Number:
		return step.Moved, w.save(ctx, func(r *request.Request) { r.Delegation().AppliedMeanwhile(w.Now()) })
	case begun && r.Current.Cleared:
		// As a refusal it lets people call the request back, which they cannot while it is cleared to merge.
		const reason = "its branch has to be up to date, and Sutler does not update a branch that the pipeline has started to apply"
		return step.Continue, &forge.Refusal{Reason: reason, Temporary: true}
	case begun:
		return step.Continue, errApplyBegun
	}
	w.files, err = platform.EditedFiles(w.main.Files, r)
	return step.Continue, err
}

// applyHasBegun asks the forge whether the branch is being applied, since an external applier without the gate tells Sutler nothing.
func applyHasBegun(ctx context.Context, j *step.Job, branch *request.Branch) (bool, error) {
	name, account := j.Request.Delegation().ApplyStatus()
	if name == "" || branch.Head == "" {
		return false, nil
	}
	state, err := j.Forge.Reviews().Status(ctx, branch.Head, name, account)
	return state == forge.Pending || state == forge.Passed, err
}

// write tries a force push, then new commits on the branch, and then a new branch. Forges word a ban on force pushes in many
// ways, so any rejection leads to the next attempt. One that has another cause is met again at the last.
func (w *writer) write(ctx context.Context, want goal) error {
	if w.head == "" {
		return w.create(ctx)
	}
	if !slices.Contains(w.Request.Branch().Commits, w.head) {
		return forge.ErrHeadMoved
	}
	if done, err := w.isWritten(); done || err != nil {
		return err
	}
	err := w.overwrite(ctx)
	if !errors.Is(err, forge.ErrRejected) {
		return err
	}
	err = w.addCommits(ctx, want)
	if !errors.Is(err, forge.ErrRejected) && !errors.Is(err, errCannotAdd) {
		return err
	}
	return w.replaceBranch(ctx)
}

// isWritten reports that the branch already is what overwrite would make it, as after a push whose reply was lost.
// The commits' IDs do not show that, since a signature may differ each time.
func (w *writer) isWritten() (bool, error) {
	head, err := w.Repo.Describe(w.head)
	if err != nil || !slices.Equal(head.Parents, []string{w.main.Commit}) || madeOtherwise(w.Job) {
		return false, err
	}
	return w.headHasRevision()
}

// headHasRevision reports that the branch's newest commit was made for the current revision.
func (w *writer) headHasRevision() (bool, error) {
	head, err := w.Repo.Describe(w.head)
	if err != nil || head.Message != w.commitInfo().Message {
		return false, err
	}
	return carriesOnlyEdit(w.Job, w.main.Commit, w.head)
}

// create pushes a branch that the forge does not have. Until then it takes its name from the settings as they are now.
func (w *writer) create(ctx context.Context) error {
	commit, err := w.Repo.CommitFiles(w.main.Commit, w.files, w.commitInfo())
	if err != nil {
		return err
	}
	name, digest := w.Source.Style.Branch(changeOf(w.Job), w.Request.Current.Branch), styleDigest(w.Job)
	return w.send(ctx, commit, func(r *request.Request) {
		r.Proposal().NameBranch(name)
		r.Proposal().WrittenIn(digest)
	})
}

// overwrite force-pushes one commit on top of main.
func (w *writer) overwrite(ctx context.Context) error {
	commit, err := w.Repo.CommitFiles(w.main.Commit, w.files, w.commitInfo())
	if err != nil {
		return err
	}
	if err := w.send(ctx, commit, nil); err != nil {
		return err
	}
	if !madeOtherwise(w.Job) {
		return nil
	}
	digest := styleDigest(w.Job)
	return w.save(ctx, func(r *request.Request) { r.Proposal().WrittenIn(digest) })
}

// send records the commit as Sutler's own, together with what also, which may be nil, changes. Then it pushes the commit.
func (w *writer) send(ctx context.Context, commit string, also func(*request.Request)) error {
	err := w.save(ctx, func(r *request.Request) {
		r.Proposal().WillPush(commit)
		if also != nil {
			also(r)
		}
	})
	if err != nil {
		return err
	}
	branch := w.Request.Branch()
	if err := w.Forge.Push(ctx, branch.Name, commit, branch.Commits); err != nil {
		return err
	}
	w.head = commit
	return nil
}

func (w *writer) save(ctx context.Context, change func(*request.Request)) error {
	now, err := w.Save(ctx, step.SameRevision, change)
	if err != nil {
		return err
	}
	w.Job = w.With(now)
	return nil
}

func (w *writer) commitInfo() gitrepo.CommitInfo {
	return w.Source.Style.Commit(changeOf(w.Job), w.Request.Current.Made)
}

// holdIfRefused turns an error, which may be nil, into a hold if the push would fail in the same way until someone acts.
func (w *writer) holdIfRefused(err error) error {
	var message string
	if rejection, ok := errors.AsType[*gitrepo.Rejection](err); ok {
		message = "The git server rejected Sutler's push for this request. The server says: “" + rejection.Words + "”."
	}
	if unsigned, ok := errors.AsType[*gitrepo.SigningError](err); ok {
		message = "Sutler could not sign the commit for this request: " + unsigned.Cause.Error() + ". " +
			"An admin has to replace the key in SUTLER_SIGNING_KEY_FILE."
	}
	if message == "" {
		return err
	}
	if len(w.Request.Current.Approvals) > 0 {
		message += " The request keeps its approvals."
	}
	return step.Hold(request.HoldPushRejected, message)
}

func changeOf(j *step.Job) commitstyle.Change { return commitstyle.ChangeOf(j.Request, j.Link()) }

func styleDigest(j *step.Job) string { return j.Source.Style.Digest(changeOf(j)) }

// madeOtherwise reports that the branch has commits from before a change of the settings, or of the ticket in their message.
func madeOtherwise(j *step.Job) bool { return j.Request.Branch().Style != styleDigest(j) }
