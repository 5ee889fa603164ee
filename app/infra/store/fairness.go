package store

import (
	"context"
	"database/sql"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Teams take turns at the workers that plan. Only the job of a team's oldest waiting request has high priority. When a worker
// takes it, the team's next request gets such a job, behind those of other teams. The rest run when no other team is waiting.
const (
	highPriority = 1
	lowPriority  = 2
)

// waitingToPlan selects the requests of team $1 that no worker has at time $2.
const waitingToPlan = ` FROM requests WHERE team = $1 AND due_at IS NOT NULL AND claim_until < $2
	AND next_step IN ('` + string(request.Propose) + `', '` + string(request.MakePlan) + `')`

// priorityOf returns the River priority of a job for r.
func (s *Store) priorityOf(ctx context.Context, tx *sql.Tx, r *request.Request) (int, error) {
	if QueueOf(r.Next()) != Plans {
		return highPriority, nil
	}
	olderWaits, err := exists(ctx, tx, `SELECT 1`+waitingToPlan+` AND (created_at, id) < ($3, $4) LIMIT 1`,
		r.Resource.Team, s.now().UnixMilli(), r.Asked.At.UnixMilli(), r.ID)
	if err != nil {
		return 0, err
	}
	if olderWaits {
		return lowPriority, nil
	}
	return highPriority, nil
}

// wakeTeamsNext wakes the team's next waiting request after the one that a worker has taken. It looks only at younger requests,
// so two that both wait for a retry cannot wake each other for ever.
func (s *Store) wakeTeamsNext(ctx context.Context, tx *sql.Tx, team string, created int64, taken request.ID) error {
	return s.wakeAll(ctx, tx, `SELECT facts, version`+waitingToPlan+` AND (created_at, id) > ($3, $4) ORDER BY created_at, id LIMIT 1`,
		team, s.now().UnixMilli(), created, taken)
}
