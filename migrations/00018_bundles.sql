-- +goose Up
-- A batch is a parent over ordinary requests. Whoever changes one of its members locks the batch's row first.
CREATE TABLE batches (
    id    TEXT PRIMARY KEY,
    facts TEXT NOT NULL
);

-- The batches that are requests for a bundle. address is ENV/TEAM/BUNDLE/NAME.
CREATE TABLE bundle_requests (
    id                 TEXT PRIMARY KEY REFERENCES batches (id),
    address            TEXT NOT NULL,
    team               TEXT NOT NULL,
    created_at         BIGINT NOT NULL,
    idempotency_key    TEXT UNIQUE,
    idempotency_digest TEXT NOT NULL,
    facts              TEXT NOT NULL
);
CREATE INDEX bundle_requests_by_address ON bundle_requests (address, created_at);
CREATE INDEX bundle_requests_by_age ON bundle_requests (created_at, id);

-- The batch that a request is a member of, and the one that made a resource. Both are '' without one.
ALTER TABLE requests ADD COLUMN batch_id TEXT NOT NULL DEFAULT '';
ALTER TABLE resources ADD COLUMN batch_id TEXT NOT NULL DEFAULT '';
CREATE INDEX requests_by_batch ON requests (batch_id) WHERE batch_id <> '';
CREATE INDEX resources_by_batch ON resources (batch_id) WHERE batch_id <> '';

-- Stored JSON has new fields too: a request's part, and a notice's batch.
