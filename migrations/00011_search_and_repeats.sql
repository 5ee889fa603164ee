-- +goose Up

-- Searches now cover more, such as text values. A row whose search is '' gets its text when the store is opened.
UPDATE requests SET search = '';
UPDATE resources SET search = '';
CREATE INDEX requests_without_search ON requests (id) WHERE search = '';

-- The audit log is append-only, so what is derived for older entries too has a table of its own. There is one row
-- for each entry, under its ID. words is the text that a search goes through, and ticket is that of its request.
CREATE TABLE audit_search (
    id     BIGINT PRIMARY KEY,
    ticket TEXT NOT NULL,
    words  TEXT NOT NULL
);

-- What came of the forms that were sent a moment ago, so that a double click does not do a thing twice.
CREATE TABLE recent_posts (
    digest  TEXT PRIMARY KEY,
    at      BIGINT NOT NULL,
    outcome TEXT NOT NULL
);

-- When a user last opened a resource's page, which marks the notices that lead there as read.
CREATE TABLE resource_looks (
    user_id     TEXT NOT NULL REFERENCES users (id),
    resource_id TEXT NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (user_id, resource_id)
);

-- Stored JSON has new fields too, which a node of an earlier version would drop: an audit entry's ticket, a request's word
-- for its merge request and the waits that it has announced, the label and unit of a lease's raise, and a notice's role.
-- There are also new failure causes and notice topics.
