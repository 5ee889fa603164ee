-- +goose Up
-- Both tables go by the root, which a resource keeps through a transfer. sealed is encrypted for that root and that name alone.

-- The secrets that requesters have given. A var file names one by its id, and a row never changes its value.
-- applied is 1 for those that the resource's last apply used. The others are needed only while a request is open.
CREATE TABLE field_secrets (
    root_id    TEXT NOT NULL,
    id         TEXT NOT NULL,
    field      TEXT NOT NULL,
    sealed     BYTEA NOT NULL,
    created_at BIGINT NOT NULL,
    applied    INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (root_id, id)
);

-- The secret outputs of each resource's last apply. They are kept apart from the published outputs, which feed the search.
CREATE TABLE secret_outputs (
    root_id TEXT NOT NULL,
    name    TEXT NOT NULL,
    sealed  BYTEA NOT NULL,
    PRIMARY KEY (root_id, name)
);
