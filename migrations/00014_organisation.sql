-- +goose Up
-- The roles that may see a request besides its team and its reviewers, such as those whom it asks for an approval.
CREATE TABLE request_audience (
    role       TEXT NOT NULL,
    request_id TEXT NOT NULL REFERENCES requests (id),
    PRIMARY KEY (role, request_id)
);

-- The addresses that a transferred resource has had. They lead to it, and no other resource can have them while it exists.
CREATE TABLE former_addresses (
    address     TEXT PRIMARY KEY,
    resource_id TEXT NOT NULL
);
CREATE INDEX former_addresses_by_resource ON former_addresses (resource_id);

-- destination is the address that a transfer leads to, or ''.
ALTER TABLE requests ADD COLUMN destination TEXT NOT NULL DEFAULT '';
CREATE INDEX requests_open_by_destination ON requests (destination) WHERE is_open = 1 AND destination <> '';

-- When an admin last revoked the user's access, or 0. The approvals that they gave before then no longer count.
ALTER TABLE users ADD COLUMN revoked_at BIGINT NOT NULL DEFAULT 0;

-- Stored JSON has new fields too, which a node of an earlier version would drop: a slot's target and original team, a revision's
-- demands, the roles of an approval, and a request's move and audience.
