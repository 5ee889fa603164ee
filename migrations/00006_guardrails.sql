-- +goose Up

-- A row to lock for each environment and kind with a capacity, so that requests are admitted one at a time.
CREATE TABLE ledgers (id TEXT PRIMARY KEY);

-- warned_for is the end that the team has been warned of. due_at is when to look at the lease next.
CREATE TABLE leases (
    id          TEXT PRIMARY KEY,
    resource_id TEXT NOT NULL REFERENCES resources (id) ON DELETE CASCADE,
    facts       TEXT NOT NULL,
    ends_at     BIGINT NOT NULL,
    warned_for  BIGINT NOT NULL DEFAULT 0,
    due_at      BIGINT NOT NULL
);
CREATE INDEX leases_by_resource ON leases (resource_id);
CREATE INDEX leases_due ON leases (due_at);
