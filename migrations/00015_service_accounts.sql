-- +goose Up
-- facts has the account's description and rights. suspended_at is when Sutler found that sutler.hcl lacks its team, or 0.
CREATE TABLE service_accounts (
    id           TEXT PRIMARY KEY,
    team         TEXT NOT NULL,
    name         TEXT NOT NULL,
    facts        TEXT NOT NULL,
    suspended_at BIGINT NOT NULL DEFAULT 0,
    UNIQUE (team, name)
);

-- These are kept apart from api_tokens, where a token acts as its maker and ends with their access. hash is the SHA-256 of the secret.
-- warned is 1 once the team has been told that the token expires soon.
CREATE TABLE service_tokens (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    account_id TEXT NOT NULL REFERENCES service_accounts (id),
    maker_id   TEXT NOT NULL REFERENCES users (id),
    name       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    used_at    BIGINT NOT NULL DEFAULT 0,
    warned     INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX service_tokens_by_account ON service_tokens (account_id);

-- Stored JSON has a new field too, which a node of an earlier version would drop: who made the token with which a service account acted.
