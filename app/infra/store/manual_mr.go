package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/stranded"
	"github.com/sutler-portal/sutler/app/infra/forge"
)

// ManualMR is a merge request that people wrote by hand, as of one commit. The JSON names here are a stored format.
type ManualMR struct {
	Number int         `json:"number"`
	URL    string      `json:"url"`
	Author string      `json:"author"`
	Branch string      `json:"branch"`
	Head   string      `json:"head"`
	State  forge.State `json:"state"`
	// Problem says why nothing can be planned, or is "".
	Problem string `json:"problem,omitempty"`
	// Posted is when, by the forge's clock, Sutler's comment first named Head.
	Posted time.Time `json:"posted,omitzero"`
	// Pushed is true once it has had another head than Head.
	Pushed bool `json:"pushed,omitempty"`
	// CommentDigest is a digest of Sutler's comment. It is "" while there is none.
	CommentDigest string `json:"told,omitempty"`
	// Released is a reviewer's permission to plan Head, or nil.
	Released *request.Act `json:"released,omitempty"`
	// LastCommand is the ID of the last comment that was read as a command.
	LastCommand int64 `json:"heeded,omitempty"`
	// Answer says why that command did nothing, or is "".
	Answer string `json:"answer,omitempty"`
	// RemovedBlocks are those that it takes out of sutler.hcl. Stranded is what depended on them at the last look.
	RemovedBlocks []stranded.Block `json:"removed_blocks,omitempty"`
	Stranded      []stranded.Group `json:"stranded,omitempty"`
	// Moves are the resources whose file it moves into another team's folder.
	Moves []stranded.Move `json:"moves,omitempty"`

	Roots []ManualMRRoot `json:"-"`
}

// ManualMRRoot is a root that a hand-written merge request affects.
type ManualMRRoot struct {
	ID        request.RootID       `json:"id"`
	Resources []request.ResourceID `json:"resources"`
	// Slot is that of the first resource.
	Slot request.Slot `json:"slot"`
	// Outcome is nil until it has been planned.
	Outcome *ManualMROutcome `json:"-"`
}

func (root ManualMRRoot) environment() string {
	if len(root.Resources) == 0 {
		return anyEnvironment
	}
	return root.Resources[0].Environment
}

// ManualMROutcome is what the plan of one such root found.
type ManualMROutcome struct {
	// Impacts has one for each of the root's resources, and one more if objects change that belong to no resource.
	Impacts []Impact         `json:"fates"`
	Changes []plan.Change    `json:"changes,omitempty"`
	Failure *plan.Diagnostic `json:"failure,omitempty"`
}

// Impact is the worst that a plan does to a resource. Each value reads as the words after a count, and is a stored format.
type Impact string

// What a plan can do to a resource.
const (
	Unchanged Impact = "unchanged"
	Created   Impact = "to create"
	Updated   Impact = "to update"
	Replaced  Impact = "replaced"
	Destroyed Impact = "to destroy in whole or part"
	// Orphaned is a resource whose file is removed. That destroys nothing until its team asks.
	Orphaned  Impact = "left without values"
	Unplanned Impact = "could not be planned"
)

// Resources counts the resources that the merge request affects.
func (t ManualMR) Resources() (n int) {
	for _, root := range t.Roots {
		n += len(root.Resources)
	}
	return n
}

// Strands reports whether the merge request would leave any resource or open request without its team, its code or its values.
func (t ManualMR) Strands() bool { return len(t.Stranded)+len(t.Moves) > 0 }

// Planning reports whether the merge request has been released, and some of its plans are yet to come.
func (t ManualMR) Planning() bool {
	unplanned := func(root ManualMRRoot) bool { return root.Outcome == nil }
	return t.State == forge.Open && t.Released != nil && slices.ContainsFunc(t.Roots, unplanned)
}

// Summary counts the resources by what the plans do to them, as in "41 unchanged, 2 to update, 1 replaced".
func (t ManualMR) Summary() string {
	counts := map[Impact]int{}
	for _, root := range t.Roots {
		if root.Outcome == nil {
			continue
		}
		for _, impact := range root.Outcome.Impacts {
			counts[impact]++
		}
	}
	var parts []string
	for _, impact := range []Impact{Unchanged, Created, Updated, Replaced, Destroyed, Orphaned, Unplanned} {
		if counts[impact] > 0 {
			parts = append(parts, fmt.Sprint(counts[impact], " ", impact))
		}
	}
	return strings.Join(parts, ", ")
}

// ManualMR returns a hand-written merge request, with its roots.
func (s *Store) ManualMR(ctx context.Context, number int) (ManualMR, error) {
	t, err := scanJSON[ManualMR](s.read.QueryRowContext(ctx, `SELECT facts FROM trials WHERE number = CAST($1 AS BIGINT)`, number))
	if err != nil {
		return t, wrap(err, "read merge request %d", number)
	}
	t.Roots, err = collect(ctx, s.read, func(row scanner) (root ManualMRRoot, err error) {
		err = row.Scan(document{&root}, document{&root.Outcome})
		return root, err
	}, `SELECT facts, outcome FROM trial_roots WHERE number = $1 AND head = $2 ORDER BY id`, number, t.Head)
	return t, wrap(err, "read merge request %d", number)
}

// OpenManualMRs returns the numbers of the hand-written merge requests that were open at the last poll, newest first.
func (s *Store) OpenManualMRs(ctx context.Context) ([]int, error) {
	numbers, err := collect(ctx, s.read, scanOne[int], `SELECT number FROM trials WHERE is_open = 1 ORDER BY number DESC`)
	return numbers, wrap(err, "list the merge requests written by hand")
}

// StartManualMR stores a hand-written merge request at a new commit. That replaces all that was known of an earlier commit, its release
// and its plans included.
func (s *Store) StartManualMR(ctx context.Context, t ManualMR) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `
			INSERT INTO trials (number, is_open, facts) VALUES ($1, 1, $2)
			ON CONFLICT (number) DO UPDATE SET is_open = 1, facts = excluded.facts`, t.Number, document{t})
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM trial_roots WHERE number = $1`, t.Number); err != nil {
			return err
		}
		for _, root := range t.Roots {
			_, err := tx.ExecContext(ctx, `INSERT INTO trial_roots (number, id, head, facts) VALUES ($1, $2, $3, $4)`,
				t.Number, root.ID, t.Head, document{root})
			if err != nil {
				return err
			}
		}
		return nil
	}), "record merge request %d", t.Number)
}

// updateManualMR applies change to the stored merge request, or returns ErrNotFound if that is at another commit by now.
// No plan stays due for one that is no longer open.
func updateManualMR(ctx context.Context, tx *sql.Tx, was ManualMR, change func(*ManualMR)) error {
	t, err := scanJSON[ManualMR](tx.QueryRowContext(ctx, `UPDATE trials SET is_open = is_open WHERE number = $1 RETURNING facts`, was.Number))
	if err != nil {
		return err
	}
	if t.Head != was.Head {
		return ErrNotFound
	}
	change(&t)
	open := t.State == forge.Open
	_, err = tx.ExecContext(ctx, `UPDATE trials SET facts = $2, is_open = $3 WHERE number = $1`, t.Number, document{t}, flag(open))
	if err != nil || open {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE trial_roots SET due_at = NULL WHERE number = $1`, t.Number)
	return err
}

// UpdateManualMR changes anything of a hand-written merge request but its roots and its release. It returns ErrNotFound if there has
// been a push since was.
func (s *Store) UpdateManualMR(ctx context.Context, was ManualMR, change func(*ManualMR)) error {
	return wrap(s.transact(ctx, func(tx *sql.Tx) error {
		return updateManualMR(ctx, tx, was, change)
	}), "update merge request %d", was.Number)
}

// ReleaseManualMR records a reviewer's permission to plan a merge request, and makes every root's plan due, also one that has been made.
func (s *Store) ReleaseManualMR(ctx context.Context, was ManualMR, by request.Act, entry audit.Entry) error {
	return wrap(s.audited(ctx, entry, func(tx *sql.Tx) error {
		if err := updateManualMR(ctx, tx, was, func(t *ManualMR) { t.Released, t.Answer = &by, "" }); err != nil {
			return err
		}
		roots, err := collect(ctx, tx, scanJSON[ManualMRRoot],
			`UPDATE trial_roots SET due_at = 0, outcome = 'null' WHERE number = $1 RETURNING facts`, was.Number)
		if err != nil {
			return err
		}
		environments := map[string]bool{}
		for _, root := range roots {
			environments[root.environment()] = true
		}
		for environment := range environments {
			if err := s.wakeChore(ctx, tx, choreJob{Chore: ManualPlans}, environment); err != nil {
				return err
			}
		}
		return nil
	}), "release merge request %d", was.Number)
}

// DueRoot is a root whose plan is due.
type DueRoot struct {
	ManualMRRoot
	Number int
	Head   string
}

// firstDueRoot returns the root in those environments whose plan has been due the longest, or ErrNotFound.
func (s *Store) firstDueRoot(ctx context.Context, environments []string) (DueRoot, error) {
	all, err := collect(ctx, s.read, func(row scanner) (due DueRoot, err error) {
		err = row.Scan(document{&due.ManualMRRoot}, &due.Number, &due.Head)
		return due, err
	}, `SELECT facts, number, head FROM trial_roots WHERE due_at <= $1 ORDER BY due_at`, s.now().UnixMilli())
	if err != nil {
		return DueRoot{}, err
	}
	for _, due := range all {
		if len(environments) == 0 || slices.Contains(environments, due.environment()) {
			return due, nil
		}
	}
	return DueRoot{}, ErrNotFound
}

// TakeManualMRRoot returns a root to plan, or ErrNotFound. It is due again after until. Naming no environment means all.
func (s *Store) TakeManualMRRoot(ctx context.Context, environments []string, until time.Time) (DueRoot, error) {
	due, err := s.firstDueRoot(ctx, environments)
	if err != nil {
		return DueRoot{}, wrap(err, "find a plan that is due")
	}
	_, err = scanOne[int](s.write.QueryRowContext(ctx, `
		UPDATE trial_roots SET due_at = $4 WHERE number = $1 AND id = $2 AND head = $3 AND due_at <= $5 RETURNING 1`,
		due.Number, due.ID, due.Head, until.UnixMilli(), s.now().UnixMilli()))
	return due, wrap(err, "take a plan that is due")
}

// EndManualMRRoot records a plan, or with a nil outcome makes it due again. It does nothing if there has been a push meanwhile.
func (s *Store) EndManualMRRoot(ctx context.Context, due DueRoot, outcome *ManualMROutcome) error {
	_, err := s.write.ExecContext(ctx, `
		UPDATE trial_roots SET due_at = $4, outcome = $5 WHERE number = $1 AND id = $2 AND head = $3 AND due_at > 0`,
		due.Number, due.ID, due.Head, sql.NullInt64{Valid: outcome == nil}, document{outcome})
	return wrap(err, "record a plan of merge request %d", due.Number)
}
