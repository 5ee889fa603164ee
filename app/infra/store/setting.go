package store

import (
	"context"
)

const setSetting = `INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value`

// SetSetting replaces what is stored under name.
func (s *Store) SetSetting(ctx context.Context, name, value string) error {
	_, err := s.write.ExecContext(ctx, setSetting, name, value)
	return wrap(err, "save setting %s", name)
}

// ReadSetting returns what is stored under name, or "".
func (s *Store) ReadSetting(ctx context.Context, name string) (string, error) {
	value, err := scanOne[string](s.read.QueryRowContext(ctx, `SELECT COALESCE(MAX(value), '') FROM settings WHERE name = $1`, name))
	return value, wrap(err, "read setting %s", name)
}

// InitSetting stores value under name unless one is there, and returns the one that holds.
func (s *Store) InitSetting(ctx context.Context, name, value string) (string, error) {
	err := s.write.QueryRowContext(ctx, `
		INSERT INTO settings (name, value) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING value`, name, value).Scan(&value)
	return value, wrap(err, "read setting %s", name)
}

// MainSetting names the commit of main that a node has last come across. It only tells the others to fetch.
const MainSetting = "main"
