-- +goose Up
-- No table changes. Stored requests have new fields, such as the lease and the ticket in their seals.
-- A node of an earlier version would drop those fields, and this migration makes it stop instead.
SELECT 1;
