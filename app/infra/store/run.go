package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
)

// RunPurpose says what a run is for.
type RunPurpose string

// The purposes of a run.
const (
	PlanRun      RunPurpose = "plan"
	FinalPlanRun RunPurpose = "final_plan"
	ApplyRun     RunPurpose = "apply"
	OutputsRun   RunPurpose = "outputs"
)

// Run is one use of the engine.
type Run struct {
	ID       request.RunID
	Request  request.ID
	Revision int
	Root     request.RootID
	Purpose  RunPurpose
	Result   request.Result
	Started  time.Time
	Ended    time.Time
}

// Findings are what a run found, already redacted. The JSON names are a stored format.
type Findings struct {
	Changes []plan.Change `json:"changes,omitempty"`
	// Also is what the plan of a shared root does besides Changes.
	Also        []plan.Change     `json:"also,omitempty"`
	Diagnostics []plan.Diagnostic `json:"diagnostics,omitempty"`
	// Warnings are those of an apply that has succeeded. A plan's are in its request.
	Warnings request.EngineWarnings `json:"warnings,omitempty"`
	// Unshown digests, by name, what a plan's seal covers and its changes do not show.
	Unshown map[string]string `json:"unshown,omitempty"`
}

// StartRun records a run of the request's current revision, together with change.
func (s *Store) StartRun(ctx context.Context, claim Claim, id request.RunID, purpose RunPurpose, change func(*request.Request) error) error {
	_, err := s.update(ctx, claim, func(tx *sql.Tx, r *request.Request) error {
		if err := change(r); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `
			INSERT INTO runs (id, request_id, seq, revision, root_id, purpose, result, started_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			id, r.ID, r.Version, r.Current.Number, r.Root, purpose, request.Running, s.now().UnixMilli())
		return err
	})
	return err
}

// EndRun records how a run ended, together with change. The run's access to the state ends with it.
func (s *Store) EndRun(ctx context.Context, claim Claim, id request.RunID, result request.Result, findings Findings, change func(*request.Request) error) error {
	var run Run
	r, err := s.update(ctx, claim, func(tx *sql.Tx, r *request.Request) (err error) {
		if err := change(r); err != nil {
			return err
		}
		run, err = scanRun(tx.QueryRowContext(ctx, `UPDATE runs SET result = $2, ended_at = $3, findings = $4 WHERE id = $1 RETURNING `+runColumns,
			id, result, s.now().UnixMilli(), document{findings}))
		return err
	})
	if err == nil && s.Observer != nil {
		s.Observer.RunEnded(ctx, &r, run)
	}
	return err
}

// Reported is a run that an external applier has made.
type Reported struct {
	ID       request.RunID
	Purpose  RunPurpose
	Findings Findings
	// Line is its whole log.
	Line string
}

// UpdateReported is Update, and stores the one of the runs that the request then refers to. The run of an apply follows that apply's result.
func (s *Store) UpdateReported(ctx context.Context, id request.ID, change func(*request.Request) error, runs ...Reported) (request.Request, error) {
	return s.update(ctx, Claim{Request: id}, func(tx *sql.Tx, r *request.Request) error {
		err := change(r)
		rev, now := r.Current, s.now().UnixMilli()
		used := func(run Reported) bool {
			return rev.Plan != nil && rev.Plan.Run == run.ID || rev.Apply != nil && rev.Apply.Run == run.ID
		}
		if i := slices.IndexFunc(runs, used); err == nil && i >= 0 {
			_, err = tx.ExecContext(ctx, `
				INSERT INTO runs (id, request_id, seq, revision, root_id, purpose, result, started_at, ended_at, findings) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8, $9)`,
				runs[i].ID, r.ID, r.Version, rev.Number, r.Root, runs[i].Purpose, request.Succeeded, now, document{runs[i].Findings})
			if err == nil {
				_, err = tx.ExecContext(ctx, `INSERT INTO run_lines (run_id, seq, line) VALUES ($1, 0, $2)`, runs[i].ID, runs[i].Line)
			}
		}
		if err == nil && rev.Apply != nil {
			_, err = tx.ExecContext(ctx, `UPDATE runs SET result = $2, ended_at = $3 WHERE id = $1 AND result <> $2`, rev.Apply.Run, rev.Apply.Result, now)
		}
		if err != nil {
			return err
		}
		return s.wake(ctx, tx, r)
	})
}

const runColumns = `id, request_id, revision, root_id, purpose, result, started_at, ended_at`

func scanRun(row scanner) (Run, error) {
	var run Run
	var started, ended int64
	err := row.Scan(&run.ID, &run.Request, &run.Revision, &run.Root, &run.Purpose, &run.Result, &started, &ended)
	run.Started, run.Ended = time.UnixMilli(started), time.UnixMilli(ended)
	return run, err
}

// Run returns a run.
func (s *Store) Run(ctx context.Context, id request.RunID) (Run, error) {
	run, err := scanRun(s.read.QueryRowContext(ctx, `SELECT `+runColumns+` FROM runs WHERE id = $1`, id))
	return run, wrap(err, "read run %s", id)
}

// Runs lists a request's runs, oldest first.
func (s *Store) Runs(ctx context.Context, id request.ID) ([]Run, error) {
	runs, err := collect(ctx, s.read, scanRun, `SELECT `+runColumns+` FROM runs WHERE request_id = $1 ORDER BY seq`, id)
	return runs, wrap(err, "list the runs of %s", id)
}

// Findings returns what a run found.
func (s *Store) Findings(ctx context.Context, id request.RunID) (Findings, error) {
	findings, err := scanJSON[Findings](s.read.QueryRowContext(ctx, `SELECT findings FROM runs WHERE id = $1`, id))
	return findings, wrap(err, "read the findings of run %s", id)
}

// KeepSecrets stores encrypted secrets of a request's runs until the request closes.
func (s *Store) KeepSecrets(ctx context.Context, id request.ID, sealed []byte) error {
	_, err := s.write.ExecContext(ctx, `
		INSERT INTO request_secrets (request_id, sealed) SELECT id, $2 FROM requests WHERE id = $1 AND is_open = 1`, id, sealed)
	return wrap(err, "keep the secrets of %s", id)
}

// KeptSecrets returns what KeepSecrets stored.
func (s *Store) KeptSecrets(ctx context.Context, id request.ID) ([][]byte, error) {
	list, err := collect(ctx, s.read, scanOne[[]byte], `SELECT sealed FROM request_secrets WHERE request_id = $1`, id)
	return list, wrap(err, "read the secrets of %s", id)
}
