package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge"
)

// MergeRequest is a merge request of the embedded forge.
type MergeRequest struct {
	forge.Draft
	Number int
	State  forge.State
	// Base is the commit of main that the branch first left from.
	Base        string
	Head        string
	MergeCommit string
	Report      forge.Report
	OpenedAt    time.Time
}

// CreateMergeRequest stores a merge request under the next number.
func (s *Store) CreateMergeRequest(ctx context.Context, mr MergeRequest) (int, error) {
	number, err := scanOne[int](s.write.QueryRowContext(ctx, `
		INSERT INTO merge_requests (number, branch, title, request_id, state, base, head, opened_at)
		VALUES ((SELECT COALESCE(MAX(number), 0) + 1 FROM merge_requests), $1, $2, $3, $4, $5, $6, $7) RETURNING number`,
		mr.Branch, mr.Title, mr.Request, mr.State, mr.Base, mr.Head, mr.OpenedAt.UnixMilli()))
	return number, wrap(err, "open a merge request for %s", mr.Branch)
}

// MergeRequestOf returns the number of a branch's merge request, or forge.ErrNoMR.
func (s *Store) MergeRequestOf(ctx context.Context, branch string) (int, error) {
	number, err := scanOne[int](s.read.QueryRowContext(ctx, `SELECT number FROM merge_requests WHERE branch = $1`, branch))
	return number, wrap(orNoMR(err), "find the merge request of %s", branch)
}

// OpenMergeRequests returns the numbers of those that were open when they were last saved.
func (s *Store) OpenMergeRequests(ctx context.Context) ([]int, error) {
	numbers, err := collect(ctx, s.read, scanOne[int], `SELECT number FROM merge_requests WHERE state = $1 ORDER BY number`, forge.Open)
	return numbers, wrap(err, "list open merge requests")
}

// MergeRequest returns a merge request, or forge.ErrNoMR.
func (s *Store) MergeRequest(ctx context.Context, number int) (MergeRequest, error) {
	mr := MergeRequest{Number: number}
	var opened int64
	err := s.read.QueryRowContext(ctx, `
		SELECT branch, title, request_id, state, base, head, merge_commit, report, opened_at
		FROM merge_requests WHERE number = CAST($1 AS BIGINT)`, number).
		Scan(&mr.Branch, &mr.Title, &mr.Request, &mr.State, &mr.Base, &mr.Head, &mr.MergeCommit, document{&mr.Report}, &opened)
	mr.OpenedAt = time.UnixMilli(opened)
	return mr, wrap(orNoMR(err), "read merge request %d", number)
}

// SaveMergeRequest stores a merge request's state and commits.
func (s *Store) SaveMergeRequest(ctx context.Context, mr MergeRequest) error {
	_, err := s.write.ExecContext(ctx, `UPDATE merge_requests SET state = $2, head = $3, merge_commit = $4 WHERE number = $1`,
		mr.Number, mr.State, mr.Head, mr.MergeCommit)
	return wrap(err, "save merge request %d", mr.Number)
}

// ReportOnMergeRequest replaces a merge request's report.
func (s *Store) ReportOnMergeRequest(ctx context.Context, number int, report forge.Report) error {
	_, err := s.write.ExecContext(ctx, `UPDATE merge_requests SET report = $2 WHERE number = $1`, number, document{report})
	return wrap(err, "report on merge request %d", number)
}

func orNoMR(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return forge.ErrNoMR
	}
	return err
}
