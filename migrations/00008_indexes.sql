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
