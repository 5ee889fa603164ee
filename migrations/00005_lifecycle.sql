-- +goose Up

-- drift and health are the results of the last checks, as JSON. A due time of 0 has yet to be worked out.
-- drift_wanted is when someone asked for a check that has not been made since, or 0.
ALTER TABLE resources ADD COLUMN drift TEXT NOT NULL DEFAULT '{}';
ALTER TABLE resources ADD COLUMN drift_due BIGINT NOT NULL DEFAULT 0;
ALTER TABLE resources ADD COLUMN drift_wanted BIGINT NOT NULL DEFAULT 0;
ALTER TABLE resources ADD COLUMN health TEXT NOT NULL DEFAULT '{}';
ALTER TABLE resources ADD COLUMN health_due BIGINT NOT NULL DEFAULT 0;
CREATE INDEX resources_by_drift_due ON resources (drift_due);
CREATE INDEX resources_by_health_due ON resources (health_due);

-- root_id is '' where the whole environment is frozen.
CREATE TABLE freezes (
    id          TEXT PRIMARY KEY,
    environment TEXT NOT NULL,
    root_id     TEXT NOT NULL,
    ends_at     BIGINT NOT NULL,
    facts       TEXT NOT NULL
);

ALTER TABLE state_locks ADD COLUMN run_id TEXT NOT NULL DEFAULT '';

-- restored_from is the version that an admin restored, or 0 for one that a run saved.
ALTER TABLE state_versions ADD COLUMN restored_from BIGINT NOT NULL DEFAULT 0;
