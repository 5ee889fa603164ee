-- +goose Up

-- A restricted line of a shared root's log is about more than the request's own entry.
ALTER TABLE run_lines ADD COLUMN restricted INTEGER NOT NULL DEFAULT 0;

CREATE INDEX requests_closed_by_root ON requests (root_id, closed_at);
