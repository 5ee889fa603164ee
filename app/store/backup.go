package store

import (
	"context"
	"time"
)

const lastBackup = "last_backup"

// LastBackup is the zero time until there has been one.
func (s *Store) LastBackup(ctx context.Context) (time.Time, error) {
	text, err := s.ReadSetting(ctx, lastBackup)
	if err != nil || text == "" {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339, text)
}
