-- +goose Up
-- A token with a root is an external applier's, and can only report on that root and ask the gate.
ALTER TABLE api_tokens ADD COLUMN root TEXT NOT NULL DEFAULT '';

-- A merge request that people wrote by hand, as of its newest commit.
CREATE TABLE trials (
    number  BIGINT PRIMARY KEY,
    is_open INTEGER NOT NULL,
    facts   TEXT NOT NULL
);
CREATE INDEX trials_open ON trials (number) WHERE is_open = 1;

-- A root that it affects. due_at is set from its release until its plan is made.
CREATE TABLE trial_roots (
    number  BIGINT NOT NULL REFERENCES trials (number),
    id      TEXT NOT NULL,
    head    TEXT NOT NULL,
    due_at  BIGINT,
    facts   TEXT NOT NULL,
    outcome TEXT NOT NULL DEFAULT 'null',
    PRIMARY KEY (number, id)
);
CREATE INDEX trial_roots_due ON trial_roots (due_at) WHERE due_at IS NOT NULL;
