-- +goose Up
-- A row says that a field of the resource user_id takes an output of the resource target_id. Git has the same in a comment.
-- request_id is the open request that asks for the link, or '' once it is applied. taken is the output as the user has it, in JSON,
-- or '' where that is not known. stale is 1 while the target has another.
CREATE TABLE links (
    user_id    TEXT NOT NULL,
    request_id TEXT NOT NULL,
    field      TEXT NOT NULL,
    target_id  TEXT NOT NULL,
    output     TEXT NOT NULL,
    taken      TEXT NOT NULL,
    stale      INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (user_id, request_id, field, target_id, output)
);
CREATE INDEX links_by_target ON links (target_id);
