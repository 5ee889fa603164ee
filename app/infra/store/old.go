package store

import (
	"context"

	"github.com/sutler-portal/sutler/app/core/request"
)

// StartRun is Record with a RunStart.
func (s *Store) StartRun(
	ctx context.Context, claim Claim, id request.RunID, purpose RunPurpose, change func(*request.Request) error,
) error {
	_, err := s.Record(ctx, claim, change, RunStart{ID: id, Purpose: purpose})
	return err
}

// EndRun is Record with a RunEnd.
func (s *Store) EndRun(
	ctx context.Context, claim Claim, id request.RunID, result request.Result, findings Findings, change func(*request.Request) error,
) error {
	_, err := s.Record(ctx, claim, change, RunEnd{ID: id, Result: result, Findings: findings})
	return err
}

// Publish is Record with a Publication.
func (s *Store) Publish(ctx context.Context, claim Claim, p Publication, change func(*request.Request) error) error {
	_, err := s.Record(ctx, claim, change, p)
	return err
}

// UpdateReported is Record with ReportedRuns and no claim.
func (s *Store) UpdateReported(
	ctx context.Context, id request.ID, change func(*request.Request) error, runs ...Reported,
) (request.Request, error) {
	return s.Record(ctx, Claim{Request: id}, change, ReportedRuns(runs))
}
