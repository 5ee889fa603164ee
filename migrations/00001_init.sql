-- +goose Up

-- Times are Unix milliseconds, and flags are 0 or 1.

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- facts is the user as JSON, as the identity provider described them at vouched_at. refresh is its
-- refresh token, encrypted.
CREATE TABLE users (
    id           TEXT PRIMARY KEY,
    issuer       TEXT NOT NULL,
    subject      TEXT NOT NULL,
    facts        TEXT NOT NULL,
    refresh      BYTEA,
    vouched_at   BIGINT NOT NULL,
    signed_in_at BIGINT NOT NULL,
    UNIQUE (issuer, subject)
);

-- These three hold only the SHA-256 of their secret.
CREATE TABLE sessions (
    hash       TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id),
    proof      TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    seen_at    BIGINT NOT NULL
);
CREATE INDEX sessions_by_user ON sessions (user_id);
CREATE INDEX sessions_by_age ON sessions (started_at);

CREATE TABLE sign_in_links (
    hash       TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id),
    expires_at BIGINT NOT NULL
);

-- team is '' for a personal token, and used_at 0 until its first use.
CREATE TABLE api_tokens (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    user_id    TEXT NOT NULL REFERENCES users (id),
    team       TEXT NOT NULL,
    name       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    used_at    BIGINT NOT NULL DEFAULT 0,
    UNIQUE (user_id, name)
);

-- facts is the request as JSON. The columns from phase to watched are derived from it on every
-- save, for queries and for the invariants below.
CREATE TABLE requests (
    id                 TEXT PRIMARY KEY,
    resource_id        TEXT NOT NULL,
    root_id            TEXT NOT NULL,
    team               TEXT NOT NULL,
    idempotency_key    TEXT UNIQUE,
    idempotency_digest TEXT NOT NULL,
    created_at         BIGINT NOT NULL,
    version            BIGINT NOT NULL DEFAULT 1,
    facts              TEXT NOT NULL DEFAULT '',

    phase              TEXT NOT NULL DEFAULT '',
    next_step          TEXT NOT NULL DEFAULT '',
    is_open            INTEGER NOT NULL DEFAULT 1,
    has_lane           INTEGER NOT NULL DEFAULT 0,
    needs_repair       INTEGER NOT NULL DEFAULT 0,
    ready_at           BIGINT NOT NULL DEFAULT 0,
    due_at             BIGINT,
    watched            INTEGER NOT NULL DEFAULT 0,

    claim_node         TEXT NOT NULL DEFAULT '',
    claim_epoch        BIGINT NOT NULL DEFAULT 0,
    claim_until        BIGINT NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX requests_one_open_per_resource ON requests (resource_id) WHERE is_open = 1;
CREATE UNIQUE INDEX requests_one_lane_per_root ON requests (root_id) WHERE has_lane = 1;
CREATE INDEX requests_open_by_root ON requests (root_id) WHERE is_open = 1;
CREATE INDEX requests_due ON requests (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX requests_watched ON requests (id) WHERE watched = 1;
CREATE INDEX requests_by_age ON requests (created_at, id);
CREATE INDEX requests_by_team ON requests (team, created_at, id);
CREATE INDEX requests_by_phase ON requests (phase, created_at, id);
CREATE INDEX requests_by_resource ON requests (resource_id, created_at, id);

CREATE TABLE events (
    request_id TEXT NOT NULL REFERENCES requests (id),
    seq        BIGINT NOT NULL,
    event      TEXT NOT NULL,
    PRIMARY KEY (request_id, seq)
);

-- A name is held by an open request, or, with request_id NULL, by a resource that exists.
CREATE TABLE unique_names (
    scope       TEXT NOT NULL,
    name        TEXT NOT NULL,
    resource_id TEXT NOT NULL,
    request_id  TEXT REFERENCES requests (id),
    PRIMARY KEY (scope, name)
);
CREATE INDEX unique_names_by_resource ON unique_names (resource_id);

CREATE TABLE resources (
    id    TEXT PRIMARY KEY,
    team  TEXT NOT NULL,
    facts TEXT NOT NULL
);
CREATE INDEX resources_by_team ON resources (team, id);

CREATE TABLE runs (
    id          TEXT PRIMARY KEY,
    request_id  TEXT NOT NULL REFERENCES requests (id),
    seq         BIGINT NOT NULL,
    revision    INTEGER NOT NULL,
    root_id     TEXT NOT NULL,
    purpose     TEXT NOT NULL,
    result      TEXT NOT NULL,
    started_at  BIGINT NOT NULL,
    ended_at    BIGINT NOT NULL DEFAULT 0,
    findings    TEXT NOT NULL DEFAULT '{}',
    UNIQUE (request_id, seq)
);

CREATE TABLE run_lines (
    run_id TEXT NOT NULL REFERENCES runs (id),
    seq    INTEGER NOT NULL,
    line   TEXT NOT NULL,
    PRIMARY KEY (run_id, seq)
);

-- What a credentials command printed for an open request, encrypted, so that a restarted server can
-- still scrub it from a log.
CREATE TABLE request_secrets (
    request_id TEXT NOT NULL REFERENCES requests (id),
    sealed     BYTEA NOT NULL
);
CREATE INDEX request_secrets_by_request ON request_secrets (request_id);

-- The embedded forge.
CREATE TABLE merge_requests (
    number       INTEGER PRIMARY KEY,
    branch       TEXT NOT NULL UNIQUE,
    title        TEXT NOT NULL,
    request_id   TEXT NOT NULL,
    state        TEXT NOT NULL,
    base         TEXT NOT NULL,
    head         TEXT NOT NULL,
    merge_commit TEXT NOT NULL DEFAULT '',
    report       TEXT NOT NULL DEFAULT '{}',
    opened_at    BIGINT NOT NULL
);

-- The built-in state backend. sealed is encrypted.
CREATE TABLE state_versions (
    root_id  TEXT NOT NULL,
    version  BIGINT NOT NULL,
    run_id   TEXT NOT NULL,
    saved_at BIGINT NOT NULL,
    sealed   BYTEA NOT NULL,
    PRIMARY KEY (root_id, version)
);

CREATE TABLE state_locks (
    root_id   TEXT PRIMARY KEY,
    lock_id   TEXT NOT NULL,
    info      TEXT NOT NULL,
    locked_at BIGINT NOT NULL
);
