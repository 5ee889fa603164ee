package store

import (
	"context"
	"database/sql"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Teams take turns at the planners. Only a team's oldest waiting request is in the front line, and as a worker takes it the
// team's next one joins that line's end. The rest run when no other team is waiting.
const (
	frontLine = 1
	backLine  = 2
)

// waitingToPlan selects the requests of team $1 that no worker has at time $2.
const waitingToPlan = ` FROM requests WHERE team = $1 AND due_at IS NOT NULL AND claim_until < $2
	AND next_step IN ('` + string(request.Propose) + `', '` + string(request.MakePlan) + `')`

func (s *Store) priorityOf(ctx context.Context, tx *sql.Tx, r *request.Request) (int, error) {
	if QueueOf(r.Next()) != Plans {
		return frontLine, nil
	}
	ahead, err := collect(ctx, tx, scanOne[int], `SELECT 1`+waitingToPlan+` AND (created_at, id) < ($3, $4) LIMIT 1`,
		r.Resource.Team, s.now().UnixMilli(), r.Asked.At.UnixMilli(), r.ID)
	if len(ahead) > 0 {
		return backLine, err
	}
	return frontLine, err
}

// passTurn looks only at younger requests, so two that both wait for a retry cannot wake each other for ever.
func (s *Store) passTurn(ctx context.Context, tx *sql.Tx, team string, created int64, taken request.ID) error {
	return s.wakeAll(ctx, tx, `SELECT facts, version`+waitingToPlan+` AND (created_at, id) > ($3, $4) ORDER BY created_at, id LIMIT 1`,
		team, s.now().UnixMilli(), created, taken)
}
