-- +goose Up
CREATE INDEX requests_waiting ON requests (team, created_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX merge_requests_by_state ON merge_requests (state, number);
CREATE INDEX notices_by_team ON notices (team, topic, at);

-- The users in a notice's told, by which an index can find it.
CREATE TABLE notice_readers (
    user_id   TEXT NOT NULL,
    at        BIGINT NOT NULL,
    notice_id TEXT NOT NULL REFERENCES notices (id),
    PRIMARY KEY (user_id, at, notice_id)
);
INSERT INTO notice_readers (user_id, at, notice_id)
SELECT users.id, notices.at, notices.id FROM notices JOIN users ON notices.told LIKE '% ' || users.id || ' %';

CREATE INDEX notices_calling_by_topic ON notices (calling, topic) WHERE calling = 1;

-- A list reads only versions, and an inbox only these.
CREATE INDEX requests_open_by_phase ON requests (is_open, created_at, id, phase, version) WHERE is_open = 1;
CREATE INDEX requests_queued ON requests (is_open, root_id, has_lane DESC, needs_repair DESC, ready_at)
WHERE is_open = 1 AND (has_lane = 1 OR needs_repair = 1 OR next_step = 'take_lane');

DROP INDEX resources_by_drift_due;
CREATE INDEX resources_by_drift_due ON resources (drift_due, id);
CREATE INDEX resources_wanted ON resources (drift_due, id) WHERE drift_wanted > 0;
