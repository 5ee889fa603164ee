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
	// UnrelatedChanges is what the plan of a shared root does besides Changes.
	UnrelatedChanges []plan.Change     `json:"also,omitempty"`
	Diagnostics      []plan.Diagnostic `json:"diagnostics,omitempty"`
	// Warnings are those of an apply that has succeeded. A plan's are in its request.
	Warnings request.EngineWarnings `json:"warnings,omitempty"`
	// Outputs are those of a new resource that its plan knows already. They are kept only if another request is waiting for them.
	Outputs []request.Output `json:"outputs,omitempty"`
	// Unshown digests, by name, what a plan's seal covers and its changes do not show.
	Unshown map[string]string `json:"unshown,omitempty"`
}

// RunStart is the Effect that records the start of a run of the request's current revision.
type RunStart struct {
	ID      request.RunID
	Purpose RunPurpose
}

func (e RunStart) write(ctx context.Context, w *requestWrite) error {
	r := w.request
	_, err := w.tx.ExecContext(ctx, `
		INSERT INTO runs (id, request_id, seq, revision, root_id, purpose, result, started_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		e.ID, r.ID, r.Version, r.Current.Number, r.Root, e.Purpose, request.Running, w.store.now().UnixMilli())
	return err
}

// RunEnd is the Effect that records how a run ended. The run's access to the state ends with it.
type RunEnd struct {
	ID       request.RunID
	Result   request.Result
	Findings Findings
}

func (e RunEnd) write(ctx context.Context, w *requestWrite) error {
	run, err := scanRun(w.tx.QueryRowContext(ctx, `
		UPDATE runs SET result = $2, ended_at = $3, findings = $4 WHERE id = $1 RETURNING `+runColumns,
		e.ID, e.Result, w.store.now().UnixMilli(), document{e.Findings}))
	if err != nil {
		return err
	}
	w.endedRuns = append(w.endedRuns, run)
	return nil
}

// Reported is a run that an external applier has made.
type Reported struct {
	ID       request.RunID
	Purpose  RunPurpose
	Findings Findings
	// Line is its whole log.
	Line string
}

// ReportedRuns is the Effect of an external applier's report. It stores the first of the runs that the changed request refers to,
// if any. It also gives the run of the request's apply that apply's result, so an empty list has an effect too.
type ReportedRuns []Reported

func (runs ReportedRuns) write(ctx context.Context, w *requestWrite) error {
	revision := w.request.Current
	referredTo := func(run Reported) bool {
		isPlan := revision.Plan != nil && revision.Plan.Run == run.ID
		isApply := revision.Apply != nil && revision.Apply.Run == run.ID
		return isPlan || isApply
	}
	now := w.store.now()
	if i := slices.IndexFunc(runs, referredTo); i >= 0 {
		if err := runs[i].insert(ctx, w.tx, w.request, now); err != nil {
			return err
		}
	}
	if revision.Apply == nil {
		return nil
	}
	_, err := w.tx.ExecContext(ctx, `UPDATE runs SET result = $2, ended_at = $3 WHERE id = $1 AND result <> $2`,
		revision.Apply.Run, revision.Apply.Result, now.UnixMilli())
	return err
}

func (run Reported) insert(ctx context.Context, tx *sql.Tx, r *request.Request, now time.Time) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO runs (id, request_id, seq, revision, root_id, purpose, result, started_at, ended_at, findings)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8, $9)`,
		run.ID, r.ID, r.Version, r.Current.Number, r.Root, run.Purpose, request.Succeeded, now.UnixMilli(), document{run.Findings})
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO run_lines (run_id, seq, line) VALUES ($1, 0, $2)`, run.ID, run.Line)
	return err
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
