-- +goose Up

-- Derived from facts. search is the text that a search goes through, in lower case.
ALTER TABLE requests ADD COLUMN search TEXT NOT NULL DEFAULT '';
ALTER TABLE requests ADD COLUMN asked_by TEXT NOT NULL DEFAULT '';
ALTER TABLE requests ADD COLUMN closed_at BIGINT NOT NULL DEFAULT 0;
UPDATE requests SET search = id || ' ' || resource_id;
CREATE INDEX requests_by_asker ON requests (asked_by, created_at, id);
CREATE INDEX requests_by_close ON requests (phase, closed_at);

ALTER TABLE resources ADD COLUMN search TEXT NOT NULL DEFAULT '';
UPDATE resources SET search = id;

-- Notices up to read_at count as read.
ALTER TABLE users ADD COLUMN read_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN wants_mail INTEGER NOT NULL DEFAULT 1;

-- When a user last opened a request's page. facts says which plans they have seen there.
CREATE TABLE looks (
    user_id    TEXT NOT NULL REFERENCES users (id),
    request_id TEXT NOT NULL REFERENCES requests (id),
    at         BIGINT NOT NULL,
    facts      TEXT NOT NULL,
    PRIMARY KEY (user_id, request_id)
);

-- A notice is written with its event, or with the result of a check, and then has no request.
-- told and spared hold user IDs, each between spaces. routed is 1
-- once its deliveries exist. calling is 1 while it asks people for something that has yet to be done.
CREATE TABLE notices (
    id          TEXT PRIMARY KEY,
    request_id  TEXT REFERENCES requests (id),
    resource_id TEXT NOT NULL,
    team        TEXT NOT NULL,
    topic       TEXT NOT NULL,
    at          BIGINT NOT NULL,
    told        TEXT NOT NULL,
    spared      TEXT NOT NULL,
    calling     INTEGER NOT NULL,
    routed      INTEGER NOT NULL DEFAULT 0,
    facts       TEXT NOT NULL
);
CREATE INDEX notices_by_age ON notices (at, id);
CREATE INDEX notices_by_topic ON notices (topic, at);
CREATE INDEX notices_calling ON notices (request_id) WHERE calling = 1;
CREATE INDEX notices_unrouted ON notices (at, id) WHERE routed = 0;

-- One notice on its way to one recipient of a target. due_at is NULL once nothing more will be tried.
CREATE TABLE deliveries (
    notice_id TEXT NOT NULL REFERENCES notices (id),
    target    TEXT NOT NULL,
    recipient TEXT NOT NULL,
    state     TEXT NOT NULL,
    attempts  INTEGER NOT NULL DEFAULT 0,
    due_at    BIGINT,
    tried_at  BIGINT NOT NULL DEFAULT 0,
    problem   TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (notice_id, target, recipient)
);
CREATE INDEX deliveries_due ON deliveries (target, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_by_target ON deliveries (target, tried_at);
