-- +goose Up

-- One row for each data directory that serves. boot tells its processes apart, and facts is JSON.
CREATE TABLE nodes (
    id      TEXT PRIMARY KEY,
    boot    TEXT NOT NULL,
    seen_at BIGINT NOT NULL,
    facts   TEXT NOT NULL
);

-- What only one node at a time may do.
CREATE TABLE mutexes (
    name       TEXT PRIMARY KEY,
    node       TEXT NOT NULL,
    holder     TEXT NOT NULL,
    held_until BIGINT NOT NULL
);

-- node made the last attempt.
ALTER TABLE deliveries ADD COLUMN node TEXT NOT NULL DEFAULT '';

ALTER TABLE runs ADD COLUMN log_removed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX runs_with_logs ON runs (started_at) WHERE log_removed = 0;
