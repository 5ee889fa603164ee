package store_test

import (
	"context"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/infra/store"
)

func TestWorkEndsWhenItsMutexCannotBeRenewed(t *testing.T) {
	for name, statement := range map[string]string{
		"another node has it":   `UPDATE mutexes SET holder = 'another'`,
		"the renewals all fail": `ALTER TABLE mutexes RENAME TO unreachable`,
	} {
		t.Run(name, func(t *testing.T) {
			f, db, _ := behind(t)
			if !f.IsPostgres() {
				t.Skip("only PostgreSQL has other nodes")
			}
			err := f.WithMutex(f.ctx, "merge", func(ctx context.Context) error {
				if _, err := db.ExecContext(ctx, statement); err != nil {
					return err
				}
				select {
				case <-ctx.Done():
					return ctx.Err()
				case <-time.After(3 * store.ClaimLife):
					return nil
				}
			})
			f.want(err, store.ErrMutexLost)
		})
	}
}
